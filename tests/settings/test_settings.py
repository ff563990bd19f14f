import tomllib
from pathlib import Path

import pytest

from dreambox.settings import Preferences, Settings, SettingsError, VideoOutput, offer_template

EDITED = '# mine\n[keyboard]\na = ["Z", "Left Alt"]  # jump\nb = []\n[preferences]\nlanguage = "fr"\n'


@pytest.fixture
def path(tmp_path):
    return tmp_path / "settings.toml"


def test_the_template_holds_the_defaults(path):
    offer_template(path)
    assert "[keyboard]" in path.read_text()
    assert Settings.load(path) == Settings.load()
    assert Settings.load().preferences == Preferences()


@pytest.mark.parametrize("text", [EDITED, "\ufeff" + EDITED.replace("\n", "\r\n")])
def test_a_file_changes_only_what_it_names_and_saving_keeps_its_comments(path, text):
    path.write_bytes(text.encode())
    offer_template(path)
    settings = Settings.load(path)
    assert [settings["keyboard", name] for name in "abx"] == [("z", "left alt"), (), ("k",)]
    settings.preferences.video_output = VideoOutput.S_VIDEO
    settings.preferences.save()
    assert Settings.load(path) == settings
    assert settings.preferences == Preferences("fr", video_output=VideoOutput.S_VIDEO)
    assert "# mine" in path.read_text() and "# jump" in path.read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"[keybord]", "did you mean 'keyboard'"),
        (b'[keyboard]\na = "left shfit"', "keyboard.a cannot be 'left shfit'; did you mean 'left shift'"),
        (b'[controller]\njump = "a"', r"\[controller\] cannot be 'jump'"),
        (b"[picture]\nscale = 5", "the choices are auto, 1, 2, 3, 4"),
        (b'[keyboard3]\njump = "a"', r"\[keyboard3\] cannot be 'jump'"),
        (b"keyboard = 3", "must be a section"),
        (b"[preferences]\naudio_volume = nan", "from 0 to 1"),
        (b'[window]\nsmooth = "no"', "true or false"),
        (b"[window", "line 1|end of document"),
        (b"# caf\xe9", "not UTF-8"),
        (b"a = " + b"[" * 20_000, "nested"),
        (b"#" * 70_000, "64 KiB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_named_and_its_file_is_never_overwritten(path, text, message):
    path.write_bytes(text)
    with pytest.raises(SettingsError, match=f"settings.toml: .*({message})"):
        Preferences("de", path=path).save()
    assert path.read_bytes() == text


def test_a_cart_cannot_save_preferences_that_would_not_load(path):
    preferences = Preferences(path=path)
    preferences.audio_volume = 7
    with pytest.raises(SettingsError, match="audio_volume"):
        preferences.save()
    assert not path.exists()


def test_a_game_saves_only_what_it_changed_over_a_file_that_was_edited_meanwhile(path):
    offer_template(path)
    running = Settings.load(path).preferences
    for volume, language in ((0.5, "fr"), (0.25, "de")):
        path.write_text(f'[preferences]\nlanguage = "{language}"\n')
        running.audio_volume = volume
        running.save()
        assert Settings.load(path).preferences == Preferences(language, volume)


def test_the_first_releases_file_keeps_its_lines_and_gains_the_new_settings(path):
    old = Path(__file__).with_name("first_template.toml").read_text().replace('a = "l"', 'a = "tab"  # mine')
    path.write_text(old)
    before = Settings.load(path)
    offer_template(path)
    assert set(old.splitlines()) < set(path.read_text().splitlines()) and Settings.load(path) == before
    assert tomllib.loads(path.read_text())["hotkeys"]["save_state"] == "f5"
    layout = before.layout()
    assert (layout.hotkeys["menu"], layout.hotkeys["fast_forward"]) == (("escape",), ())


def test_the_players_bindings_override_a_carts_which_override_the_defaults(path):
    path.write_text('[keyboard]\nb = "z"\n')
    settings = Settings.load(path)
    suggested = {"keyboard": {"a": ("space", "z"), "b": ("x",), "y": ("escape",)}}
    layout = settings.layout(suggested)
    assert [layout.keyboards[0][name] for name in ("a", "b", "select", "x")] == [
        ("space",),
        ("z",),
        (),
        ("k",),
    ]
    assert layout.hotkeys["menu"] == ("escape",)
    settings.change("play", {"suggested_controls": False})
    assert Settings.load(path).layout(suggested) == settings.layout()


def test_the_players_hotkey_overrides_a_default_one(path):
    path.write_text('[hotkeys]\nrecord = "f8"\n')
    hotkeys = Settings.load(path).layout().hotkeys
    assert (hotkeys["record"], hotkeys["load_state"]) == (("f8",), ())


def test_the_first_players_defaults_give_way_to_another_players_keys_but_not_to_their_own(path):
    path.write_text('[keyboard1]\nleft = ["left", "a"]\n[keyboard2]\nup = "w"\n')
    first, second, *_ = Settings.load(path).layout().keyboards
    assert (second["up"], first["left_stick_up"], first["left_stick_left"]) == (("w",), (), ("a",))


@pytest.mark.parametrize(("text", "quit"), [("", ()), ('menu = "m"', ("escape",)), ('quit = "z"', ("z",))])
def test_a_key_quits_only_if_it_is_not_the_menus(path, text, quit):
    path.write_text(f"[hotkeys]\n{text}")
    assert Settings.load(path).layout().hotkeys["quit"] == quit


def test_a_default_key_that_the_player_chose_overrides_a_carts_until_it_is_restored(path):
    settings, suggested = Settings.load(path), {"keyboard": {"a": ("space",)}}
    settings.change("keyboard1", {"a": "l"})
    assert Settings.load(path).layout(suggested).keyboards[0]["a"] == ("l",)
    settings.restore("keyboard1")
    assert Settings.load(path).layout(suggested).keyboards[0]["a"] == ("space",)
