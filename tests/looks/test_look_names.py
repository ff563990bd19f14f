import itertools
import subprocess
import sys

import pytest

from dreambox.looks import NAMES, SIGNALS, TUBES, Look, LookError
from dreambox.settings import VideoOutput


def test_every_look_has_a_name():
    for parts in itertools.product((None, *SIGNALS), (False, True), (None, *TUBES)):
        assert Look.parse(str(Look(*parts))) == Look(*parts)
    assert Look.parse("CRT-flat + interlace+S-Video") == Look("s-video", True, "crt")


@pytest.mark.parametrize("text", ["sepia", "", "crt+", "vga+sepia", "crt curved"])
def test_an_unknown_name_is_refused_with_the_choices(text):
    with pytest.raises(LookError, match=", ".join(NAMES)):
        Look.parse(text)


def test_parts_that_do_not_fit_are_refused():
    with pytest.raises(LookError, match=r"one signal.*vga and composite"):
        Look.parse("vga+composite")
    with pytest.raises(LookError, match="no look called 'flat'"):
        Look(tube="flat")


def test_the_preference_chooses_only_a_signal_that_is_not_named():
    chosen = {output.name: str(Look.parse("crt").preferring(output)) for output in VideoOutput}
    assert chosen == {
        "DEFAULT": "none+crt",
        "VGA": "vga+crt",
        "COMPOSITE": "composite+crt",
        "S_VIDEO": "s-video+crt",
    }
    assert Look.parse("vga").preferring(VideoOutput.COMPOSITE).signal == "vga"
    assert Look.parse("none").preferring(VideoOutput.COMPOSITE).is_plain


def test_names_need_no_numpy_and_a_plain_look_no_kernels():
    code = """
import sys
from dreambox.looks import Look
look = Look.parse("default")
assert "numpy" not in sys.modules
from dreambox.jit import cache
from dreambox.looks.television import Television
cache.load = cache.address = None
picture = object()
assert Television(look).show(picture, 0) is picture
"""
    subprocess.run([sys.executable, "-c", code], check=True)
