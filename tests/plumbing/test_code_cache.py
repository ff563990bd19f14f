import os

import pytest

from dreambox.plumbing import code_cache


def test_it_gives_back_what_it_kept_and_nothing_damaged(tmp_path):
    path = tmp_path / "new" / ("0" * 16)
    assert code_cache.read(path) is None
    code_cache.write(path, b"code")
    assert code_cache.read(path) == b"code"
    whole = path.read_bytes()
    for damaged in (b"", whole[:-1], whole + b"!", whole[:-1] + b"E"):
        path.write_bytes(damaged)
        assert code_cache.read(path) is None


@pytest.mark.parametrize(("limit", "value"), [("MAX_FILES", 3), ("MAX_BYTES", 3500)])
def test_what_has_gone_unused_for_longest_makes_room(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(code_cache, limit, value)
    users = tmp_path / "notes.txt"
    users.write_bytes(bytes(5000))
    os.utime(users, (1e9, 1e9))
    first, second, third, fourth = (tmp_path / f"some.module-{number:016x}" for number in range(4))
    for age, path in enumerate((first, second, third)):
        code_cache.write(path, bytes(1000))
        os.utime(path, (1e9 + age, 1e9 + age))
    code_cache.read(first)
    code_cache.write(fourth, bytes(1000))
    code_cache.write(fourth, bytes(1000))
    assert set(tmp_path.iterdir()) == {users, first, third, fourth}
