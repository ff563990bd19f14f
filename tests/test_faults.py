"""A host that is full, read-only or busy with other consoles."""

import stat
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from pathlib import Path

import pytest
from frontends.commands import invoke, posix_only, started, write_cart

from dreambox import Console


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def files_of_at_most(size):
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@posix_only
@pytest.mark.parametrize("words", ["new out", "pack demo -o out", "unpack demo -o out"])
def test_a_full_disk_is_one_line_and_leaves_nothing(words):
    with started(*words.split(), preexec_fn=files_of_at_most(4096)) as process:
        (line,) = process.stderr.read().decode().splitlines()
        assert process.wait() == 1 and line.endswith("File too large")
    assert not any(Path().iterdir())


def test_a_closed_standard_error_does_not_change_the_outcome(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    body = "__import__('sys').stdin.read()\nmachine.log('unheard')\nyield\nmachine.game.win()"
    with started("run", write_cart(Path("c.py"), body), "--headless", "--stats") as process:
        process.stderr.close()
        process.stdin.close()
        assert process.wait() == 77


def test_a_game_plays_with_a_home_that_cannot_be_written(monkeypatch):
    Path("home").touch()  # a mode would not stop root
    for name in ("DREAMBOX_CONFIG", "DREAMBOX_DATA"):
        monkeypatch.setenv(name, "home/dreambox")
    for name in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"):
        monkeypatch.setenv(name, "dummy")
    body = "from dreambox import sdk\nyield sdk.save(machine, 'best', 1)\nmachine.game.win()"
    with started("run", write_cart(Path("c.py"), body), "--frames", 5) as process:
        assert b"was not saved" in process.stderr.read() and process.wait() == 77


@posix_only
def test_new_works_from_a_read_only_installation(monkeypatch):
    Path("templates").mkdir()
    write_cart(Path("templates/python/main.py"), "yield").parent.chmod(0o555)
    write_text = Path.write_text

    def as_any_user(path, *arguments, **options):
        assert path.parent.stat().st_mode & stat.S_IWUSR  # root would get by without it
        return write_text(path, *arguments, **options)

    monkeypatch.setattr(Path, "write_text", as_any_user)
    monkeypatch.setattr(resources, "files", lambda _: Path.cwd())
    assert invoke("new", "game").exit_code == 0
    assert {path.name for path in Path("game").iterdir()} == {"cart.toml", "main.py"}


def test_consoles_in_threads_draw_and_sound_as_they_do_alone():
    def play(name):
        with Console(name) as console:
            console.step(10)
            return console.screen.tobytes(), console.sound.tobytes()

    names = ["demo", "mirror", "model"]
    alone = list(map(play, names))
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(play, names * 2)) == alone * 2
