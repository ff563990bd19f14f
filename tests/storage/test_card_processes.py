import os
import subprocess
import sys

import pytest
from storage import savers

from dreambox.storage import Files


@pytest.mark.skipif(not hasattr(os, "fork"), reason="200 fresh interpreters would be slow")
def test_a_kill_during_a_save_loses_nothing_200_times_over(tmp_path):
    command = [sys.executable, savers.__file__, "kill", tmp_path, "200"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) > 0, "no kill landed inside a write"
    Files(None, tmp_path).write_text("/ma/after", "the lock is free, and the drafts are swept up")
    assert not [draft for draft in tmp_path.glob("*.part") if draft.stat().st_size]


def test_consoles_that_save_at_once_lose_nothing(tmp_path):
    folder = tmp_path / "not yet made"
    command = [sys.executable, savers.__file__, "fill", folder]
    consoles = [subprocess.Popen([*command, name], stdin=subprocess.PIPE) for name in "abc"]
    for console in consoles:
        console.stdin.close()
    assert [console.wait(60) for console in consoles] == [0, 0, 0]
    files = Files(None, folder)
    saves = {entry.name: files.read_text(f"/ma/{entry.name}") for entry in files.entries("/ma/")}
    assert saves == {f"{name}{number}": f"{name}{number}" for name in "abc" for number in range(12)}
