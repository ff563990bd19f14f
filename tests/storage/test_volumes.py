import os
import shutil
import struct
import subprocess
import tracemalloc
import zipfile

import pytest
from storage.discs import BLOCK, ROOT_BLOCK, build_iso

from dreambox.storage import Errno, FileError, Files, open_volume

TREE = {
    "main.wasm": b"\0asm",
    "README": b"no extension",
    "content/level_one_map.txt": b"first",
    "content/level_one_music.txt": b"second",
    "content/empty.bin": b"",
    "content/Deeper_Folder/Big.DAT": bytes(range(256)) * 40,
    **{f"many/file_{number:03}.txt": b"%d" % number for number in range(80)},
}


def as_folder(place, files):
    for name, data in files.items():
        path = place / "my cart é" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return place / "my cart é"


def as_zip(place, files, method=zipfile.ZIP_DEFLATED):
    path = place / "cart.DBX"
    with path.open("wb") as file:
        file.write(b"#!/usr/bin/env dreambox\n")
        with zipfile.ZipFile(file, "w", method) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
    return path


def as_finder_zip(place, files):
    clutter = {"Game/": b"", "Game/.DS_Store": b"x", "__MACOSX/Game/._main.wasm": b"x"}
    return as_zip(place, clutter | {f"Game/{name}": data for name, data in files.items()})


def as_windows_zip(place, files):
    return as_zip(place, {name.replace("/", "\\"): data for name, data in files.items()}, zipfile.ZIP_STORED)


def as_disc(place, files, names="sdk"):
    (place / "disc.ISO").write_bytes(build_iso(files, names))
    return place / "disc.ISO"


def master(folder, *command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    image = folder.with_name("made.img")
    subprocess.run([*command, "-quiet", "-o", image, folder], check=True, capture_output=True)
    return image


def made_by(*command):
    return lambda place, files: master(as_folder(place, files), *command)


KINDS = {
    "folder": as_folder,
    "zip": as_zip,
    "finder zip": as_finder_zip,
    "windows zip": as_windows_zip,
    "sdk disc": as_disc,
    "joliet disc": lambda place, files: as_disc(place, files, "joliet"),
    "plain disc": lambda place, files: as_disc(place, files, "plain"),
    "xorriso rock ridge": made_by("xorrisofs", "-R", "-J"),
    "xorriso joliet": made_by("xorrisofs", "--norock", "-J"),
    "xorriso plain": made_by("xorrisofs", "--norock", "-l"),
    "genisoimage rock ridge": made_by("genisoimage", "-R"),
    "genisoimage joliet": made_by("genisoimage", "-J"),
    "genisoimage plain": made_by("genisoimage", "-l"),
}
ROCK_RIDGE_MAKERS = ["xorrisofs", "genisoimage"]


def contents(path):
    with open_volume(path) as volume:
        return {name: volume.read_bytes(name) for name, entry in volume.walk() if not entry.is_dir}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_looks_the_same(tmp_path, kind):
    path = KINDS[kind](tmp_path, TREE)
    spelled = str.upper if "plain" in kind else str
    assert contents(path) == {spelled(name): data for name, data in TREE.items()}
    with open_volume(path) as volume:
        files = Files(volume)
        listing = [(entry.name, entry.size, entry.is_dir) for entry in files.entries("/cd")]
        expected = [("main.wasm", 4, False), ("README", 12, False), ("content", 0, True), ("many", 0, True)]
        assert listing == [(spelled(name), size, is_dir) for name, size, is_dir in expected]
        assert files.read_bytes("/cd/CONTENT/Level_One_Music.txt;1") == b"second"
        assert files.read_bytes("/cd//content/./../readme") == b"no extension"
        with files.open("/cd/content/deeper_folder/big.dat") as file:
            assert (file.seek(-2, os.SEEK_END), file.read(9), file.read(9)) == (10238, b"\xfe\xff", b"")
            assert (file.seek(3), file.read(2)) == (3, b"\3\4")
        for missing in ("../my cart é/README", "content", "README/x", "nothing", "a\0b", "a/" * 9999):
            assert not files.exists("/cd/" + missing)
            with pytest.raises(FileNotFoundError):
                files.open("/cd/" + missing)


@pytest.mark.parametrize("kind", ["folder", "zip", "sdk disc", "joliet disc"])
def test_accents_match_however_they_are_spelled(tmp_path, kind):
    with open_volume(KINDS[kind](tmp_path, {"cafe\u0301 au lait.txt": b"x"})) as volume:
        assert volume.read_bytes("CAF\u00c9 AU LAIT.TXT") == b"x"


def test_an_exact_name_wins_over_one_in_another_case(tmp_path):
    with open_volume(as_zip(tmp_path, {"a.txt": b"lower", "A.txt": b"upper"})) as volume:
        assert [volume.read_bytes(name) for name in ("a.txt", "A.txt")] == [b"lower", b"upper"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_zip_names_that_do_not_say_their_encoding(tmp_path, encoding):
    name = "é.txt".encode(encoding)
    stand_in = b"Q" * len(name)
    path = as_zip(tmp_path, {stand_in.decode(): b"x"})
    path.write_bytes(path.read_bytes().replace(stand_in, name))
    assert contents(path) == {"é.txt": b"x"}


def test_a_folder_hides_private_files(tmp_path):
    files = {"main.py": b"", ".env": b"secret", ".git/config": b"", "__pycache__/main.pyc": b""}
    assert contents(as_folder(tmp_path, files)) == {"main.py": b""}


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
@pytest.mark.parametrize("kind", ["folder", "zip", *ROCK_RIDGE_MAKERS])
def test_links_work_inside_and_never_lead_outside(tmp_path, kind):
    (tmp_path / "secret").write_bytes(b"secret")
    links = {"alias": "art/a", "art/up": "..", "loop": "loop", "out": "../secret", "far": str(tmp_path)}
    path = as_folder(tmp_path, {"art/a": b"a"})
    for name, target in links.items():
        (path / name).symlink_to(target)
    if kind == "zip":
        members = {zipfile.ZipInfo(name): target for name, target in links.items()}
        for info in members:
            info.external_attr = 0o120777 << 16
        path = as_zip(tmp_path, {"art/a": b"a"} | members)
    elif kind != "folder":
        path = master(path, kind, "-R")
    assert contents(path) == {"alias": b"a", "art/a": b"a"}
    with open_volume(path) as volume:
        assert volume.read_bytes("art/up/alias") == b"a"
        for name in ("out", "far/secret", "art/up/../secret"):
            with pytest.raises(FileNotFoundError, match="leads outside"):
                volume.open(name)


@pytest.mark.parametrize("maker", ROCK_RIDGE_MAKERS)
def test_deep_folders_and_long_names_on_a_disc(tmp_path, maker):
    files = {"1/2/3/4/5/6/7/8/9/10/deep": b"deep", "long" * 50: b"long"}
    with open_volume(path := master(as_folder(tmp_path, files), maker, "-R")) as volume:
        assert [entry.name for entry in volume.entries()] == ["long" * 50, "1"]
    assert contents(path) == files


def test_a_discs_times_are_unix_seconds(tmp_path):
    assert open_volume(as_disc(tmp_path, {"a": b""})).entries()[0].modified == 936874800


def test_a_700_mb_disc_is_not_read_whole(tmp_path):
    size = 700 << 20
    image = bytearray(build_iso({"main.wasm": b"\0asm", "movie.bin": b"m"}))
    struct.pack_into("<I", image, image.index(b"movie.bin;1") - 23, size)
    with (tmp_path / "big.iso").open("wb") as file:
        file.write(image)
        file.truncate(len(image) + size)
    tracemalloc.start()
    volume = open_volume(tmp_path / "big.iso")
    with volume.open("movie.bin") as movie:
        found = volume.read_bytes("main.wasm"), movie.read_at(size - 2, 9)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == (b"\0asm", b"\0\0")
    assert peak < 200_000
    with pytest.raises(FileError, match="too large to read at once"):
        volume.read_bytes("movie.bin")


@pytest.mark.parametrize("blocks", [0, 16, 17, ROOT_BLOCK, ROOT_BLOCK + 1, -1])
def test_a_cut_disc_says_so(tmp_path, blocks):
    (tmp_path / "cut.iso").write_bytes(build_iso(TREE)[: blocks * BLOCK])
    with pytest.raises(FileError, match=r"cut\.iso is cut short"):
        contents(tmp_path / "cut.iso")


def test_a_looping_disc_says_so_even_if_the_game_does_not(tmp_path):
    image = bytearray(build_iso({"main.wasm": b"m", "folder/a": b"a"}))
    struct.pack_into("<I", image, image.index(b"folder") - 31, ROOT_BLOCK)
    (tmp_path / "loop.iso").write_bytes(image)
    with pytest.raises(FileError, match="'folder' loops"):
        contents(tmp_path / "loop.iso")
    heard = []
    files = Files(open_volume(tmp_path / "loop.iso"), warn=heard.append)
    assert [files.exists(f"/cd/{name}") for name in ("folder/a", "folder/b", "main.wasm")] == [0, 0, 1]
    assert len(heard) == 1


def test_a_rock_ridge_record_that_continues_in_itself(tmp_path):
    image = build_iso({"n" * 23: b""})
    at = image.index(b"NM")
    loop = b"CE\x1c\1" + struct.pack("<I4xI4xI4x", 0, at, 28)
    (tmp_path / "loop.iso").write_bytes(image[:at] + loop + image[at + 28 :])
    with pytest.raises(FileError, match="record loops"):
        contents(tmp_path / "loop.iso")


@pytest.mark.parametrize("name", [b"../x", b"..\\x", b"/etc"])
def test_a_disc_name_cannot_be_a_path(tmp_path, name):
    (tmp_path / "bad.iso").write_bytes(build_iso({"QQQQ": b""}).replace(b"QQQQ", name))
    with pytest.raises(FileError, match="no file can have"):
        contents(tmp_path / "bad.iso")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("../x", "outside"),
        ("a/../../x", "outside"),
        ("/x", "outside"),
        ("..\\x", "outside"),
        ("a/" * 99, "deep"),
    ],
)
def test_bad_zip_names_are_refused(tmp_path, name, message):
    with pytest.raises(FileError, match=message):
        open_volume(as_zip(tmp_path, {name: b""}))


def test_a_large_zipped_file_can_be_open_many_times(tmp_path):
    with open_volume(as_zip(tmp_path, {"a": b"start" + bytes(5 << 20) + b"end"})) as volume:
        first, second = volume.open("a"), volume.open("a")
        first.seek(-3, os.SEEK_END)
        assert (second.read(5), first.read()) == (b"start", b"end")
        first.close()
        assert (second.read(1), volume.read_bytes("a")[-4:]) == (b"\0", b"\0end")
        second.close()


def claiming(path, size):
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"PK\1\2") + 24, size)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(("size", "message"), [(300 << 20, "zip bomb"), (3 << 30, "2 GiB")])
def test_a_zip_bomb_is_refused_unread(tmp_path, size, message):
    with pytest.raises(FileError, match=message) as caught:
        open_volume(claiming(as_zip(tmp_path, {"a": bytes(9999)}), size))
    assert caught.value.code == Errno.EFBIG


@pytest.mark.parametrize(("size", "message"), [(10, "CRC"), (99999, "shorter")])
def test_a_zip_that_lies_about_a_size(tmp_path, size, message):
    with pytest.raises(FileError, match=message):
        contents(claiming(as_zip(tmp_path, {"a": bytes(9999)}), size))


def test_a_zip_whose_names_imply_too_many_folders(tmp_path):
    with pytest.raises(FileError, match="more than 65,536"):
        open_volume(as_zip(tmp_path, {f"{number}{'/a' * 60}": b"" for number in range(1100)}))


def test_a_zip_with_a_huge_index(tmp_path):
    size = 17 << 20
    (tmp_path / "a.dbx").write_bytes(bytes(size) + struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 1, 1, size, 0, 0))
    with pytest.raises(FileError, match="index is over"):
        open_volume(tmp_path / "a.dbx")


def test_unbounded_compression_methods_are_refused(tmp_path):
    with pytest.raises(FileError, match="not with Deflate"):
        contents(as_zip(tmp_path, {"a": b"a"}, zipfile.ZIP_BZIP2))


@pytest.mark.parametrize(("name", "message"), [("a.iso", "not an ISO 9660"), ("a.dbx", "not a zip")])
def test_other_files_are_named_for_what_they_are_not(tmp_path, name, message):
    (tmp_path / name).write_bytes(b"text" * 20000)
    with pytest.raises(FileError, match=message):
        open_volume(tmp_path / name)
