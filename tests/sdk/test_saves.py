import pytest

from dreambox import sdk


def test_a_save_outlives_the_console(boot, tmp_path):
    value = {"best": 12, "names": ["Zoë"]}
    assert sdk.save(boot(data_dir=tmp_path).machine, "game", value)
    assert sdk.load(boot(data_dir=tmp_path).machine, "game") == value


def test_trouble_with_a_save_is_logged_and_loses_nothing(console):
    machine = console.machine
    assert sdk.load(machine, "game", 7) == 7 and not console.log_lines
    machine.files.write_text("/ma/other", "{broken")
    assert sdk.load(machine, "other", 7) == 7 and "other" in console.log_lines[-1]
    sdk.save(machine, "game", 1)
    assert not sdk.save(machine, "game", "x" * (20 << 20)) and "not saved" in console.log_lines[-1]
    with pytest.raises(sdk.SdkError, match="JSON"):
        sdk.save(machine, "game", {1, 2})
    assert sdk.load(machine, "game") == 1
