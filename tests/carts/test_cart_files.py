"""Opening carts, trust, and `pack`, `unpack` and `info`."""

import io
import os
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from carts.cart_makers import MANIFEST, WINNER, dreambox, module, python_cart, write_files
from frontends.commands import posix_only
from PIL import Image
from storage.discs import build_iso

from dreambox import Console, DreamboxError, Outcome
from dreambox.carts import bundled, trust
from dreambox.carts.cart import open_cart
from dreambox.carts.errors import UntrustedCart


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return path


def tree(folder):
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


def outcome(cart, **options):
    with Console(cart, **options) as console:
        console.step(5)
        return console.outcome


@pytest.fixture
def stranger(tmp_path):
    main = f"open({str(tmp_path / 'ran')!r}, 'w').close()\n{WINNER}"
    return zipped(tmp_path / "it's new.dbx", {"cart.toml": MANIFEST, "main.py": main})


def test_pack_is_repeatable_says_what_it_left_out_and_unpacks(tmp_path):
    folder = python_cart(tmp_path / "game", files={"art/é.bin": bytes(range(256))})
    (folder / "empty").mkdir()
    clean = tree(folder)
    write_files(folder, {".env": "secret", "art/__pycache__/a.pyc": "", "env/pyvenv.cfg": "", "old.DBX": ""})
    (folder / "dreambox-20010331-183000.gif").touch()
    result = dreambox("pack", folder, "-o", folder / "game.dbx")
    left_out = [line.split()[2] for line in result.output.splitlines() if line.startswith("left out")]
    assert left_out == [".env:", "art/__pycache__:", "dreambox-20010331-183000.gif:", "env:", "old.DBX:"]

    first = (folder / "game.dbx").read_bytes()
    os.utime(folder / "main.py", (0, 0))
    (folder / "main.py").chmod(0o700)
    dreambox("pack", folder, "-o", folder / "game.dbx")
    assert (folder / "game.dbx").read_bytes() == first
    assert zipfile.ZipFile(folder / "game.dbx").testzip() is None

    assert dreambox("unpack", folder / "game.dbx", "-o", tmp_path / "out").exit_code == 0
    assert tree(tmp_path / "out") == clean
    with open_cart(folder / "game.dbx") as packed, open_cart(tmp_path / "out") as unpacked:
        assert packed.content_hash == unpacked.content_hash


@posix_only
def test_pack_leaves_out_a_link_to_the_outside(tmp_path):
    folder = python_cart(write_files(tmp_path, {"diary": "private"}) / "game")
    (folder / "link").symlink_to(tmp_path / "diary")
    assert "left out link" in dreambox("pack", folder, "-o", tmp_path / "a.dbx").output
    assert zipfile.ZipFile(tmp_path / "a.dbx").namelist() == ["cart.toml", "main.py"]


@posix_only
def test_a_packed_cart_is_a_program_for_a_launcher(tmp_path):
    main = (
        "def main(m):\n    yield\n    assert (m.game.difficulty, m.game.width) == (4, 800)\n    m.game.win()"
    )
    dreambox("pack", python_cart(tmp_path / "game", main), "-o", tmp_path / "game.dbx")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = [tmp_path / "game.dbx", "-indiequilt", "4", "800", "600", "-iqframebuffer"]
    elsewhere = os.environ | {"PATH": path, "DREAMBOX_CONFIG": str(tmp_path / "someone else")}
    done = subprocess.run(command, env=elsewhere, stdin=subprocess.DEVNULL, capture_output=True)
    assert (done.returncode, done.stdout[:16]) == (77, b"IQFRAMEBUFFER1\n\n")


def test_nothing_is_written_over(tmp_path, stranger):
    folder = python_cart(tmp_path / "game")
    before = tree(tmp_path)
    for arguments in [
        ("pack", folder, "-o", folder / "main.py"),
        ("pack", folder, "-o", folder),
        ("pack", stranger, "-o", tmp_path / "laundered.dbx"),
        ("unpack", stranger, "-o", folder),
        ("unpack", stranger, "-o", stranger),
    ]:
        assert dreambox(*arguments).exit_code == 1
    assert tree(tmp_path) == before


def test_a_failed_unpack_leaves_nothing(tmp_path):
    escaping = zipped(tmp_path / "a.dbx", {"main.py": "", "../escaped": ""})
    damaged = zipped(tmp_path / "b.dbx", {"a": "fine", "b/c": "fine", "b/z": bytes(range(256))})
    damaged.write_bytes(damaged.read_bytes().replace(b"b/z", b"b/y", 1))
    for cart, cause in [(escaping, "leads outside"), (damaged, "b/z")]:
        result = dreambox("unpack", cart, "-o", tmp_path / "out")
        assert (result.exit_code, cause in result.stderr) == (1, True)
    assert sorted(tree(tmp_path)) == ["a.dbx", "b.dbx"]


def test_a_stranger_runs_only_once_trusted_and_until_it_changes(stranger, tmp_path):
    assert "not trusted" in dreambox("info", stranger).output
    assert dreambox("unpack", stranger, "-o", tmp_path / "out").exit_code == 0
    with pytest.raises(UntrustedCart) as caught:
        Console(stranger)
    if os.name == "posix":
        assert shlex.split(str(caught.value).splitlines()[1]) == ["dreambox", "run", str(stranger), "--trust"]
    assert not (tmp_path / "ran").exists()

    assert outcome(stranger, trust=True) is Outcome.WIN
    assert outcome(stranger.rename(tmp_path / "moved.dbx")) is Outcome.WIN
    with zipfile.ZipFile(tmp_path / "moved.dbx", "a") as archive:
        archive.writestr("random.py", "")
    with pytest.raises(UntrustedCart):
        Console(tmp_path / "moved.dbx")


@pytest.mark.parametrize(
    "name", ["game.iso", "game.WASM", "game.dbx", "game.zip", "game.i\u200bso", "a.iso.py"]
)
def test_a_folder_or_script_named_like_a_safe_cart_needs_trust(tmp_path, name):
    cart = tmp_path / name
    write_files(tmp_path, {name: WINNER}) if name.endswith(".py") else python_cart(cart)
    dreambox("pack", cart, "-o", tmp_path / "laundered.dbx")  # which must not count as a yes
    with pytest.raises(UntrustedCart):
        Console(cart)
    assert outcome(cart, trust=True) is Outcome.WIN


def test_a_file_named_like_the_option_is_no_consent(stranger, tmp_path):
    (tmp_path / "--trust").touch()
    star = sorted(path.name for path in tmp_path.iterdir())
    command = [sys.executable, "-m", "dreambox", "run", "--headless", *star]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "a file named --trust" in done.stderr and not (tmp_path / "ran").exists()


def test_a_disc_with_only_short_names_is_explained(tmp_path):
    write_files(tmp_path, {"a.iso": build_iso({"MAIN.WAS": module()}, names="plain")})
    assert (
        "only 8.3 names, which would cut main.wasm to MAIN.WAS" in dreambox("info", tmp_path / "a.iso").stderr
    )
    write_files(tmp_path, {"b.iso": build_iso({"other": b""})})
    assert "8.3" not in dreambox("info", tmp_path / "b.iso").stderr


def test_a_python_disc_needs_trust_and_a_webassembly_cart_does_not(tmp_path):
    write_files(tmp_path, {"game.iso": build_iso({"main.py": WINNER.encode()})})
    with pytest.raises(UntrustedCart):
        Console(tmp_path / "game.iso")
    cart = zipped(tmp_path / "a.dbx", {"cart.toml": MANIFEST, "main.wasm": module("(call $game_win)")})
    assert outcome(cart) is Outcome.WIN


@pytest.mark.parametrize(
    ("terminal", "answer", "runs"), [(True, "Y\n", True), (True, "\n", False), (False, "y\n", False)]
)
def test_the_question(stranger, monkeypatch, terminal, answer, runs):
    stream = type("Stream", (io.StringIO,), {"isatty": lambda _: terminal})
    monkeypatch.setattr(sys, "stdin", stream(answer))
    monkeypatch.setattr(sys, "stderr", stream())
    with open_cart(stranger) as cart:
        assert trust.ask(cart) == runs
    assert ("[y/N]" in sys.stderr.getvalue()) == terminal


def test_a_cart_zipped_by_hand(tmp_path):
    manifest = "\ufeff" + MANIFEST.replace("\n", "\r\n")
    files = {"My Game/Cart.TOML": manifest, "My Game/Main.py": WINNER, "__MACOSX/My Game/._main.py": "\0"}
    assert outcome(zipped(tmp_path / "GAME.ZIP", files), trust=True) is Outcome.WIN


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"cart.toml": None}, "cart.toml"),
        ({"main.py": None}, "no main.py or main.wasm"),
        ({"main.wasm": ""}, "both"),
        ({"cart.toml": "title = 'a'"}, "format = 1"),
        ({"cart.toml": "format = true"}, "format = 1"),
        ({"cart.toml": "format = 2"}, "has format 2"),
        ({"cart.toml": "format = 1\nversion = 1.10"}, "`version` must be text"),
        ({"cart.toml": "format = 1\ntitle ="}, "not valid TOML"),
        ({"cart.toml": MANIFEST.encode("utf-16")}, "not UTF-8"),
        ({"cart.toml": "a = " + "[" * 5000}, "nested"),
        ({"cart.toml": "#" * 70_000}, "larger than 64 KiB"),
    ],
)
def test_a_bad_cart(tmp_path, files, message):
    files = {"cart.toml": MANIFEST, "main.py": WINNER} | files
    cart = zipped(tmp_path / "a.dbx", {name: data for name, data in files.items() if data is not None})
    result = dreambox("info", cart)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr
    assert "a.dbx" in result.stderr


def test_a_missing_cut_or_oversized_cart(tmp_path, stranger):
    stranger.write_bytes(stranger.read_bytes()[:-30])
    with (tmp_path / "huge.wasm").open("wb") as file:
        file.truncate(33 << 20)
    for cart, message in [
        ("gone", "no such file"),
        (stranger, "zip file"),
        (tmp_path / "huge.wasm", "32 MiB"),
    ]:
        with pytest.raises(DreamboxError, match=message):
            Console(cart)


def test_info_keeps_a_carts_text_as_text(tmp_path):
    manifest = 'format = 1\ntitle = "a\\u001b[2J\\nprogram: safe"'
    cart = zipped(tmp_path / "a.dbx", {"cart.toml": manifest, "main.py": "12345", "b\x9bc": ""})
    lines = [" ".join(line.split()) for line in dreambox("info", cart).output.splitlines()]
    assert {"title: a\\x1b[2J\\nprogram: safe", "5 main.py", "0 b\\x9bc"} <= set(lines)


def test_info_and_unpack_read_discs_and_info_reads_assets(tmp_path):
    write_files(tmp_path, {"game.ISO": build_iso({"main.wasm": module(), "content/a_long_name.txt": b"abc"})})
    assert "content/a_long_name.txt" in dreambox("info", tmp_path / "game.ISO").output
    dreambox("unpack", tmp_path / "game.ISO", "-o", tmp_path / "out")
    assert (tmp_path / "out/content/a_long_name.txt").read_text() == "abc"
    Image.new("RGB", (12, 34)).save(tmp_path / "a.png")
    assert "12x34" in dreambox("info", tmp_path / "a.png").output


def test_a_bundled_cart_goes_by_its_name(tmp_path, monkeypatch):
    monkeypatch.setattr(bundled, "FOLDER", python_cart(tmp_path / "carts/sample").parent)
    monkeypatch.chdir(tmp_path)
    assert outcome("sample") is Outcome.WIN
    assert dreambox("pack", "sample").exit_code == 0
    assert outcome("sample.dbx") is Outcome.WIN


def test_a_launcher_gets_the_bundled_game_whatever_the_current_folder_holds(tmp_path):
    python_cart(tmp_path / "demo", "raise ValueError")
    command = [sys.executable, "-m", "dreambox", "-indiequilt", "42", "640", "480", "-iqframebuffer"]
    assert subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL).returncode == 77


def test_help_and_version_need_no_numpy():
    script = "import sys; from dreambox.cli import main; main(standalone_mode=False); print(*sys.modules)"
    for option, expected in [("--help", "unpack"), ("--version", "dreambox 0.")]:
        output = subprocess.run([sys.executable, "-c", script, option], capture_output=True, text=True).stdout
        assert expected in output
        assert "numpy" not in output
