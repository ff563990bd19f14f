import errno
import os
import random
import struct

import pytest
from filelock import FileLock
from PIL import Image

from dreambox.storage import Errno, FileError, Files, Icon, Save
from dreambox.storage.card_image import CardImage, blank_card


def code_of(function, *arguments):
    with pytest.raises(FileError) as caught:
        function(*arguments)
    return caught.value.code


def card_of(sectors):
    return b"".join(sectors.get(number, b"").ljust(512, b"\0") for number in range(8192))


def inode(name, start, sectors, created=0, written=0, icon=b""):
    return struct.pack("<QQ28sHH", created, written, name, start, sectors) + icon


def words(*numbers):
    return struct.pack(f"<{len(numbers)}H", *numbers)


@pytest.fixture
def card(tmp_path):
    return tmp_path / "memcard_a.sav"


@pytest.fixture
def heard():
    return []


@pytest.fixture
def files(tmp_path, heard):
    files = Files(None, tmp_path, now=lambda: 1000, warn=heard.append)
    yield files
    files.close()


def test_a_blank_card_has_the_originals_bytes():
    assert blank_card() == card_of({0: b"DBMC" + words(2, 1), 2: words(0, 8190)})


def test_a_save_has_the_originals_bytes(files, card):
    icon = Icon(bytes(range(128)), bytes(range(32)))
    with files.create("/ma/SAVE", 1024, icon) as file:
        file.write(b"hello")
    expected = {
        0: b"DBMC" + words(5, 1),
        1: words(0, 4),
        2: b"hello",
        4: inode(b"SAVE", 2, 2, 1000, 1000, icon.pixels + icon.palette),
        5: words(0, 8187),
    }
    assert card.read_bytes() == card_of(expected)
    assert not card.with_name("memcard_b.sav").exists()


def test_a_worn_card_of_the_originals_is_read_and_filled_first_fit(files, card):
    # Two tables, a gap in one, a hole, a leaked sector, a full-length name and an empty file.
    name = "é" * 14
    worn = {
        0: b"DBMC" + words(2, 1),
        1: words(7, 0, 5),
        2: words(10, 2),
        4: b"data",
        5: inode(name.encode(), 4, 1, 11, 22),
        7: words(0, 8),
        8: inode(b"empty", 8, 0),
        10: words(0, 8182),
    }
    card.write_bytes(card_of(worn))
    listing = [(entry.name, entry.size, entry.created, entry.modified) for entry in files.entries("/ma/")]
    assert listing == [(name, 512, 11, 22), ("empty", 0, 0, 0)]
    assert files.read_text(f"/ma/{name}") == "data"
    files.write_bytes("/ma/new", b"n" * 1536)
    changed = {0: b"DBMC" + words(3, 1), 1: words(7, 2, 5), 2: inode(b"new", 10, 3, 1000, 1000)}
    changed |= {3: words(13, 1), 10: b"n" * 512, 11: b"n" * 512, 12: b"n" * 512, 13: words(0, 8179)}
    assert card.read_bytes() == card_of(worn | changed)


def test_random_edits_match_a_dictionary_and_leak_nothing():
    chance, image, model = random.Random(1), CardImage(blank_card()), {}
    for step in range(1500):
        name = str(chance.randrange(400))
        if name in model and chance.random() < 0.3:
            image.delete(name)
            del model[name]
        else:
            model[name] = chance.randbytes(512 * chance.randrange(6))
            image.put(Save(name, model[name]))
        if step % 100 == 99:
            image = CardImage(image.to_bytes())
            assert {save.name: save.data for save in image} == model
    assert len(model) > 255
    for name in model:
        image.delete(name)
    assert image.free_bytes == (8192 - 3) * 512  # less the header and two tables


def test_a_card_fills_to_its_last_sector(files):
    assert code_of(files.create, "/ma/all", 8190 * 512) == Errno.ENOSPC
    files.create("/ma/all", 8189 * 512)
    assert code_of(files.create, "/ma/more", 0) == Errno.ENOSPC
    files.delete("/ma/all")
    assert files.create("/ma/again", 8189 * 512).size == 8189 * 512


def test_a_replacement_that_does_not_fit_keeps_the_old_save(files):
    files.write_text("/ma/a", "old")
    assert code_of(files.write_bytes, "/ma/a", bytes(5 << 20)) == Errno.ENOSPC
    assert files.read_text("/ma/a") == "old"


def test_failures_carry_the_consoles_codes(files, heard):
    writer = files.create("/ma/a", 512)
    reader = files.open("/ma/a")
    for expected, function, *arguments in [
        (Errno.ENODEV, files.open, "a"),
        (Errno.ENODEV, files.open, "cd/a"),
        (Errno.ENODEV, files.entries, "/mc/"),
        (Errno.ENODEV, files.create, "/cd/a", 512),
        (Errno.ENOENT, files.open, "/ma/A"),
        (Errno.ENOENT, files.open, "/mb/a", "wb"),
        (Errno.ENOENT, files.entries, "/ma/a"),
        (Errno.ENOENT, files.delete, "/ma/b"),
        (Errno.EROFS, files.open, "/cd/a", "wb"),
        (Errno.EEXIST, files.create, "/ma/a", 512),
        (Errno.ENOSPC, files.create, "/ma/b", 1 << 40),
        (Errno.ENOSPC, files.create, "/ma/b", -512),
        (Errno.ENAMETOOLONG, files.create, "/ma/" + "é" * 15, 512),
        (Errno.EINVAL, files.create, "/ma/", 512),
        (Errno.EINVAL, files.open, "/ma/a", "a"),
        (Errno.EINVAL, reader.seek, 0, 3),
        (Errno.ENOTTY, files.eject, "ma"),
        (Errno.ENODEV, files.eject, "xx"),
        (Errno.EACCES, writer.read, 1),
        (Errno.EACCES, reader.write, b"x"),
        (Errno.EFBIG, writer.write, b"x" * 513),
        (Errno.ESPIPE, reader.seek, 513),
        (Errno.ESPIPE, writer.seek, -1, os.SEEK_CUR),
    ]:
        assert code_of(function, *arguments) == expected, (function, arguments)
    writer.close()
    assert code_of(writer.write, b"x") == Errno.EBADF
    assert files.read_bytes("/ma/a") == bytes(512)
    assert [entry.name for entry in files.entries("/ma")] == ["a"]
    assert heard == []


def test_an_ejected_disc_is_gone(files):
    assert files.entries("/cd/") == []
    files.eject("cd")
    assert [files.has_device(name) for name in ("cd", "ma", "mb", "mc")] == [False, True, True, False]
    assert code_of(files.entries, "/cd/") == Errno.ENODEV


@pytest.mark.parametrize("finish", [Files.flush, Files.close, lambda files: files.open("/ma/a")])
def test_an_abandoned_file_is_still_saved(files, tmp_path, finish):
    files.create("/ma/a", 10).write(b"kept")
    assert Files(None, tmp_path).read_text("/ma/a") == ""
    finish(files)
    assert Files(None, tmp_path).read_text("/ma/a") == "kept"


def test_an_icon_keeps_a_picture_of_sixteen_colours():
    stripes = Image.new("RGB", (16, 16))
    stripes.putdata([(8 * x, 0, 0) for _ in range(16) for x in range(16)])
    icon = Icon.from_image(stripes)
    palette = struct.unpack("<16H", icon.palette)
    assert [palette[int(digit, 16)] >> 11 for digit in icon.pixels.hex()] == [*range(16)] * 16


def test_rewriting_keeps_the_icon_and_the_creation_time():
    times = iter([1, 2])
    files = Files(now=lambda: next(times))
    icon = Icon.from_image(Image.new("RGB", (40, 30), "red"))
    assert (icon.pixels, icon.palette[:2]) == (bytes(128), words(0xF800))
    files.write_text("/mb/a", "short", icon)
    files.write_text("/mb/a", "long" * 200)
    save = CardImage(files.snapshot_cards()["mb"]).get("a")
    assert (len(save.data), save.created, save.modified, save.icon) == (1024, 1, 2, icon)


def test_text_reads_the_same_however_it_was_saved(files):
    files.write_bytes("/ma/a", "\ufeffé\r\nb".encode())
    assert files.read_text("/ma/a") == "é\nb"
    files.write_bytes("/ma/a", b"\xff")
    assert code_of(files.read_text, "/ma/a") == Errno.EINVAL


def test_throwaway_cards_are_blank_and_apart():
    Files().write_text("/ma/a", "x")
    assert not Files().exists("/ma/a")


def test_reading_creates_nothing(tmp_path):
    assert Files(None, tmp_path / "none").entries("/ma/") == []
    assert list(tmp_path.iterdir()) == []


def test_two_consoles_keep_each_others_writes_to_one_save(files, tmp_path):
    other = Files(None, tmp_path)
    first, second = files.create("/ma/slots", 512), other.open("/ma/slots", "wb")
    first.write(b"one")
    second.seek(3)
    second.write(b"two")
    second.close()
    other.write_text("/ma/other", "other")
    first.close()
    assert (other.read_text("/ma/slots"), files.read_text("/ma/other")) == ("onetwo", "other")


def resize(files):
    files.write_text("/ma/a", "newer" * 200)


def delete(files):
    files.delete("/ma/a")


def remake(files):
    delete(files)
    files.write_text("/ma/a", "newer")


@pytest.mark.parametrize("change", [resize, delete, remake])
def test_an_open_save_never_undoes_another_consoles_change(tmp_path, change):
    warnings = []
    files, other = Files(None, tmp_path, now=lambda: 1, warn=warnings.append), Files(None, tmp_path)
    with files.create("/ma/a", 512) as file:
        change(other)
        card = (tmp_path / "memcard_a.sav").read_bytes()
        file.write(b"stale")
    assert (tmp_path / "memcard_a.sav").read_bytes() == card
    assert len(warnings) == 1 and "while it was open" in warnings[0]


def test_a_save_lands_while_another_program_reads_the_card(files, tmp_path):
    files.write_text("/ma/a", "old")
    with (tmp_path / "memcard_a.sav").open("rb"):
        files.write_text("/ma/a", "new")
    assert Files(None, tmp_path).read_text("/ma/a") == "new"


HEADER = {0: b"DBMC" + words(0, 1)}
DAMAGE = {
    "empty": lambda: b"",
    "cut": lambda: blank_card()[:-1],
    "long": lambda: blank_card() + b"x",
    "unformatted": lambda: card_of({}),
    "cyclic tables": lambda: card_of(HEADER | {1: words(2), 2: words(1)}),
    "cyclic free list": lambda: card_of({0: b"DBMC" + words(2, 1), 2: words(2, 0)}),
    "wild inode": lambda: card_of(HEADER | {1: words(0, 9000)}),
    "data past the end": lambda: card_of(HEADER | {1: words(0, 2), 2: inode(b"a", 8191, 2)}),
    "data in free space": lambda: card_of(
        {0: b"DBMC" + words(3, 1), 1: words(0, 2), 2: inode(b"a", 4, 1), 3: words(0, 9)}
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_card_is_absent_and_untouched(files, card, heard, damage):
    card.write_bytes(before := DAMAGE[damage]())
    assert not files.has_device("ma")
    assert not files.exists("/ma/a")
    assert code_of(files.create, "/ma/b", 512) == Errno.ENODEV
    assert code_of(files.write_bytes, "/ma/b", b"") == Errno.ENODEV
    files.write_text("/mb/b", "the other card works")
    assert card.read_bytes() == before
    (message,) = heard
    assert "memcard_a.sav is damaged" in message


def test_a_full_disk_loses_nothing(files, card, heard, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = files.create("/ma/a", 512)
    file.write(b"new")
    before = card.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert code_of(file.flush) == Errno.EIO
        assert code_of(files.create, "/ma/b", 512) == Errno.ENOSPC
    assert card.read_bytes() == before
    assert heard == [f"cannot save to the memory card {card}: No space left on device"]
    file.close()
    assert (files.read_text("/ma/a"), files.exists("/ma/b")) == ("new", False)


def test_a_read_only_card_can_still_be_read(files, card, heard, monkeypatch):
    files.write_text("/ma/a", "old")
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # modes do not stop root
    assert code_of(files.open, "/ma/a", "wb") == Errno.EROFS
    assert code_of(files.create, "/ma/b", 512) == Errno.ENOSPC
    assert files.read_text("/ma/a") == "old"
    assert "read-only" in heard[0]


def test_a_console_that_never_lets_go_is_an_error_not_a_hang(files, tmp_path, heard, monkeypatch):
    monkeypatch.setattr("dreambox.storage.card.LOCK_SECONDS", 0.01)
    with FileLock(tmp_path / ".memcard.lock"):
        assert code_of(files.write_text, "/ma/a", "x") == Errno.ENOSPC
    assert "lock" in heard[0]


def test_a_restored_snapshot_never_touches_the_real_cards(files, tmp_path):
    files.write_text("/ma/a", "start")
    snapshot = files.snapshot_cards()
    assert list(snapshot) == ["ma"]
    files.write_text("/ma/a", "later")
    files.write_text("/mb/b", "later")
    files.restore_cards(snapshot)
    assert (files.read_text("/ma/a"), files.exists("/mb/b")) == ("start", False)
    files.write_text("/ma/a", "replayed")
    assert Files(None, tmp_path).read_text("/ma/a") == "later"
