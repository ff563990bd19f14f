import pytest
from audio.sounds import LEVEL, SINE, build_font, build_song, mix, zone

from dreambox.audio import Audio

FONT = build_font(
    [zone(sample=SINE)],
    [zone(sample=LEVEL)],
    presets={(0, 0): [zone(instrument=0)], (128, 0): [zone(instrument=1)]},
)


def exclusive(text):
    body = bytes.fromhex(text + "f7")
    return 0, 0xF0, len(body), *body


GS_RESET, XG_ON, GM2_ON = exclusive("417f421240007f0041"), exclusive("43104c00007e00"), exclusive("7e7f0903")


def heard(channel, *events):
    audio = Audio()
    audio.init_synth(FONT)
    audio.play_midi(build_song(*events, (10, 0x90 + channel, 69, 127)))
    return mix(audio, 3)[800:, 0]


def bank(channel, number):
    return (0, 0xB0 + channel, 0, number), (0, 0xC0 + channel, 0)


@pytest.mark.parametrize(
    ("channel", "events", "drums"),
    [
        (0, [exclusive("41104212 401115 01 19")], True),
        (10, [exclusive("41104212 401a15 02 0f"), *bank(10, 0)], True),
        (9, [exclusive("41104212 401015 00 1b")], False),
        (0, [exclusive("41104212 401115 01 19"), (5, *GS_RESET[1:])], False),
        (0, [exclusive("41104212 401115 01 19"), GS_RESET], True),
        (3, [exclusive("43104c 080307 02")], True),
        (3, [XG_ON, *bank(3, 127)], True),
        (3, [XG_ON, *bank(3, 127), *bank(3, 0)], False),
        (9, [XG_ON, *bank(9, 0)], True),
        (3, [GS_RESET, *bank(3, 127)], False),
        (10, [GM2_ON, *bank(10, 120)], True),
        (9, [GM2_ON, *bank(9, 121)], False),
    ],
)
def test_which_channels_are_drums(channel, events, drums):
    assert (heard(channel, *events) == heard(9 if drums else 0)).all()
    assert (heard(9) != heard(0)).any()


@pytest.mark.parametrize("message", ["7f7f0401 0040", "41104212 400004 40 7c", "43104c 000004 40"])
def test_master_volume(message):
    assert heard(9, exclusive(message))[0] == pytest.approx(heard(9)[0] * (64 / 127) ** 2, abs=1)
