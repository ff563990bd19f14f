"""`fs_*`, from a WebAssembly module."""

import random
import struct

import pytest
from carts.cart_makers import FREED, HEAP, PAGE, module, write_files

from dreambox import Console
from dreambox.carts.errors import CartCrash
from dreambox.storage import Files

LEVEL = random.Random(1).randbytes(70_000)
LONG_NAME = "a_name_that_is_longer_than_the_rust_sdk_expects.txt"
ICON, PALETTE = bytes(range(128)), bytes(range(32))


@pytest.fixture
def puppet(make_puppet, tmp_path):
    files = {"content/Level.bin": LEVEL, f"content/{LONG_NAME}": b"abc", "content/art/empty": b""}
    return make_puppet(files, data_dir=tmp_path / "cards")


def test_any_mix_of_reads_and_seeks_gives_the_files_bytes(puppet):
    chance, position = random.Random(2), 0
    file, buffer = puppet.fs_open("/cd/CONTENT/level.BIN", 0), puppet.put(bytes(40_000))
    for _ in range(400):
        if chance.random() < 0.3:
            whence, target = (
                chance.randrange(3),
                chance.choice([chance.randrange(len(LEVEL)), position // 2, len(LEVEL)]),
            )
            assert puppet.fs_seek(file, target - (0, position, len(LEVEL))[whence], whence) == target
            position = target
        else:
            length = chance.choice([0, 1, 4, 4, 4, 5000, 16384, 16385, 40_000])
            expected = LEVEL[position : position + length]
            assert puppet.get(buffer, puppet.fs_read(file, buffer, length)) == expected
            position += len(expected)
        assert puppet.errno == 0
        assert (puppet.fs_tell(file), puppet.fs_eof(file)) == (position, position == len(LEVEL))


def test_a_reused_handle_does_not_see_the_last_files_bytes(puppet):
    buffer = puppet.put(bytes(4))
    puppet.fs_read(puppet.fs_open("/cd/content/Level.bin", 0), buffer, 4)
    puppet.fs_close(1)
    assert (puppet.fs_read(1, buffer, 4), puppet.errno) == (0, 8)
    assert puppet.fs_open(f"/cd/content/{LONG_NAME}", 0) == 1
    assert puppet.get(buffer, puppet.fs_read(1, buffer, 4)) == b"abc"


@pytest.mark.parametrize(
    ("name", "arguments", "errno"),
    [
        ("fs_open", ("/cd/missing", 0), 44),
        ("fs_open", ("/cd/../puppet0/main.wasm", 0), 44),
        ("fs_open", ("main.wasm", 0), 43),
        ("fs_open", ("/cd/main.wasm", 1), 69),
        ("fs_open", ("/cd/main.wasm", 2), 28),
        ("fs_open", ("/mb/save", 0), 44),
        ("fs_openDir", ("/cd/missing",), 44),
        ("fs_openDir", ("/zz/",), 43),
        ("fs_allocMemoryCard", ("/ma/save", ICON, PALETTE, 1), 20),
        ("fs_allocMemoryCard", ("/cd/save", ICON, PALETTE, 1), 43),
        ("fs_allocMemoryCard", ("/ma/huge", ICON, PALETTE, 2**31 - 1), 51),
        ("fs_fileExists", ("nowhere",), 0),
        ("fs_deviceExists", ("mc",), 43),
        ("fs_deviceEject", ("ma",), 59),
        ("fs_read", (2, 9000, 4), 2),
        ("fs_read", (2, 9000, 0), 2),
        ("fs_write", (1, 9000, 4), 2),
        ("fs_write", (2, 9000, 513), 22),
        ("fs_flush", (1,), 2),
        ("fs_seek", (1, -1, 0), 70),
        ("fs_seek", (2, 1, 2), 70),
        ("fs_seek", (1, 2**31 - 1, 2), 70),
        ("fs_seek", (1, 0, 3), 28),
        ("fs_seek", (33, 0, 0), 8),
        ("fs_tell", (0,), 8),
        ("fs_eof", (-1,), 8),
        ("fs_close", (3,), 8),
        ("fs_readDir", (1,), 8),
        ("fs_rewindDir", (1,), 8),
        ("fs_closeDir", (1,), 8),
    ],
)
def test_a_failure_returns_zero_and_sets_errno(make_puppet, name, arguments, errno):
    puppet = make_puppet()
    assert (puppet.fs_open("/cd/main.wasm", 0), puppet.fs_allocMemoryCard("/ma/save", ICON, PALETTE, 1)) == (
        1,
        2,
    )
    assert not puppet.call(name, *arguments)
    assert puppet.errno == errno


def test_32_files_and_32_directories(puppet):
    assert [puppet.fs_open("/cd/main.wasm", 0) for _ in range(33)] == [*range(1, 33), 0]
    assert (puppet.fs_allocMemoryCard("/ma/save", ICON, PALETTE, 1), puppet.errno) == (0, 41)
    assert puppet.fs_fileExists("/ma/save") == 0
    assert [puppet.fs_openDir("/cd/") for _ in range(33)] == [*range(1, 33), 0]


def test_a_buffered_read_still_checks_its_target(puppet):
    file = puppet.fs_open("/cd/content/Level.bin", 0)
    puppet.fs_read(file, PAGE - 4, 4)
    with pytest.raises(CartCrash, match="fs_read: `target`"):
        puppet.fs_read(file, PAGE - 3, 4)


def test_a_save_is_on_the_card_once_flushed_and_after_a_crash(puppet, tmp_path):
    file = puppet.fs_allocMemoryCard("/mb/save", ICON, PALETTE, 2)
    assert puppet.fs_write(file, b"hello", 5) == 5
    puppet.fs_flush(file)
    assert Files(data_dir=tmp_path / "cards").read_bytes("/mb/save") == b"hello".ljust(1024, b"\0")
    assert ICON + PALETTE in (tmp_path / "cards/memcard_b.sav").read_bytes()
    puppet.fs_close(file)
    assert puppet.fs_fileExists("/mb/save") == 1

    file = puppet.fs_open("/mb/save", 1)
    puppet.fs_seek(file, 3, 0)
    puppet.fs_write(file, b"p!", 2)
    assert puppet.fs_tell(file) == 5
    with pytest.raises(CartCrash):
        puppet.db_log(-1)
    assert Files(data_dir=tmp_path / "cards").read_text("/mb/save") == "help!"


def test_directory_entries_suit_both_sdks(puppet):
    folder, entries = puppet.fs_openDir("/cd/content"), []
    while address := puppet.fs_readDir(folder):
        assert address == HEAP + 4
        entries.append(puppet.get(address, 152))
    assert puppet.errno == 0
    listed = [(entry.split(b"\0")[0].decode(), *struct.unpack_from("<II", entry, 144)) for entry in entries]
    assert listed == [(LONG_NAME, 3, 0), ("Level.bin", len(LEVEL), 0), ("art", 0, 1)]
    assert entries[0][:128] == LONG_NAME.encode().ljust(128, b"\0")
    assert entries[1][:56] == b"Level.bin".ljust(32, b"\0") + entries[1][128:]

    assert puppet.fs_readDir(puppet.fs_openDir("/cd/")) > HEAP + 152
    puppet.fs_rewindDir(folder)
    assert puppet.get(puppet.fs_readDir(folder), 152) == entries[0]
    puppet.fs_closeDir(folder)
    assert puppet.get(FREED, 4) == struct.pack("<i", HEAP)


def test_ejecting_the_disc(puppet):
    assert [puppet.fs_deviceExists(name) for name in ("cd", "ma", "mb")] == [1, 1, 1]
    puppet.fs_deviceEject("cd")
    assert puppet.fs_deviceExists("cd") == 0


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (None, "must export `__errno_location"),
        ("(i32.const -2)", "`errno`.*outside"),
        ("(unreachable)", "unreachable"),
        ("(call $fs_tell (i32.const 1))", "called on the console's behalf"),
    ],
)
def test_a_missing_or_unruly_errno(tmp_path, body, message):
    runtime = f'(func (export "__errno_location") (result i32) {body})' if body else ""
    write_files(tmp_path, {"main.wasm": module("(drop (call $fs_tell (i32.const 1)))", runtime=runtime)})
    with Console(tmp_path) as console, pytest.raises(CartCrash, match=message):
        console.step()


def test_a_seek_may_pass_the_end_of_a_discs_file(make_puppet):
    puppet = make_puppet({"ten": b"0123456789"})
    handle = puppet.fs_open("/cd/ten", 0)
    assert puppet.fs_read(handle, 9000, 4) == 4
    assert (puppet.fs_seek(handle, 20, 0), puppet.errno) == (20, 0)
    for _ in range(2):
        assert (puppet.fs_read(handle, 9000, 4), puppet.fs_tell(handle), puppet.fs_eof(handle)) == (0, 20, 1)
    assert (puppet.fs_seek(handle, -12, 1), puppet.fs_read(handle, 9000, 4), puppet.get(9000, 2)) == (
        8,
        2,
        b"89",
    )


def test_a_save_to_a_bad_path_is_logged_once_and_a_look_for_one_is_not(puppet):
    puppet.fs_open("/ma/none", 1)
    puppet.fs_open("missing.cfg", 0)
    for _ in range(2):
        puppet.fs_open("./game.sav", 1)
    puppet.fs_allocMemoryCard("/ma/" + "x" * 29, ICON, PALETTE, 1)
    no_device, too_long = puppet.console.log_lines
    assert "could not save to './game.sav'" in no_device and "longer than" in too_long
