import shutil

import pytest

from tools.compare_synth import DEFAULT_FONT, compare, controls, drums, instruments

pytestmark = pytest.mark.skipif(
    not (shutil.which("fluidsynth") and DEFAULT_FONT.exists()),
    reason="needs fluidsynth and timgm6mb-soundfont",
)


def test_pitch_timing_and_loudness():
    cases = [*instruments([0, 19, 24, 40, 56, 80]), *drums([36, 38, 45, 56]), *controls()]
    for each in compare(cases):
        # FluidSynth 2.3.1 bends by 127/128 of the range, which is 9.4 cents short of an octave.
        assert abs(each.cents) <= (10 if each.case.name.startswith("wide bend") else 2), each
        assert abs(each.milliseconds) <= 2, each
        assert abs(each.decibels) <= 1, each
        assert abs(each.release_decibels) <= 1.5, each
