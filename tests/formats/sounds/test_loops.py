import pytest
from audio.sounds import TONES

from dreambox.formats.sounds.loops import read_loop


@pytest.mark.parametrize(
    ("text", "start"),
    [("4410", 4410), (" 4410\x1e", 4410), ("1.5\x1c", 1500), ("0:02 ", 2000), ("soon", 0), ("4 410", 0)],
)
def test_a_tag_is_frames_or_a_time_with_any_space_around_it(text, start):
    frame = b"\0LOOPSTART\0" + text.encode()
    frame = b"TXXX" + len(frame).to_bytes(4) + bytes(2) + frame
    tag = b"ID3\3\0\0" + len(frame).to_bytes(4) + frame
    untagged = TONES["mp3"][TONES["mp3"].index(b"\xff") :]
    assert read_loop(tag + untagged, 1000) == (start, 0)
