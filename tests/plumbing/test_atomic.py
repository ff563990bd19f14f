import os
import subprocess
import sys

import pytest

from dreambox.plumbing.atomic import open_shared, replacing

KILLED_WRITER = """
import os, pathlib, sys
from dreambox.plumbing.atomic import replacing
with replacing(pathlib.Path(sys.argv[1])) as file:
    file.write(b"half")
    os._exit(9)
"""


def write(path, data, **options):
    with replacing(path, **options) as file:
        file.write(data)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_next_write_removes_what_a_kill_left(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED_WRITER, tmp_path / "a"])
    (draft,) = tmp_path.iterdir()
    os.utime(draft, (1e9, 1e9))  # Windows waits a few seconds
    (tmp_path / ".download.part").write_text("not ours")
    write(tmp_path / "b", b"whole")
    assert names(tmp_path) == [".download.part", "b"]


def test_a_living_writer_keeps_its_draft_however_old(tmp_path):
    with replacing(tmp_path / "slow") as file:
        os.utime(file.name, (1e9, 1e9))
        write(tmp_path / "quick", b"1")
        file.write(b"2")
    assert (tmp_path / "slow").read_bytes() == b"2"


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    write(tmp_path / "a", b"old")
    with pytest.raises(TypeError):
        write(tmp_path / "a", "not bytes")
    assert names(tmp_path) == ["a"] and (tmp_path / "a").read_bytes() == b"old"


def test_a_shared_reader_goes_on_reading_the_old_file(tmp_path):
    write(tmp_path / "a", b"old")
    with open_shared(tmp_path / "a") as reader:
        write(tmp_path / "a", b"newer")
        assert reader.read() == b"old"
    assert names(tmp_path) == ["a"] and (tmp_path / "a").read_bytes() == b"newer"


def test_no_ordinary_reader_stops_a_file_of_fixed_size_from_being_written(tmp_path):
    write(tmp_path / "a", b"old")
    with (tmp_path / "a").open("rb"):
        write(tmp_path / "a", b"new", fixed_size=True)
    assert names(tmp_path) == ["a"] and (tmp_path / "a").read_bytes() == b"new"
