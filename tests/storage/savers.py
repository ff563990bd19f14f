"""Consoles that do nothing but save, each a process of its own: `python savers.py ROLE FOLDER ARGUMENT`."""

import itertools
import os
import random
import signal
import sys
import time

from dreambox.storage import Files

WORDS = 1024


def fill(folder, name):
    files = Files(None, folder)
    sys.stdin.read()  # so that all start together
    for number in range(12):
        with files.create(f"/ma/{name}{number}", 512) as file:
            file.write(f"{name}{number}".encode())


def count_up(folder, start, pipe):
    """Save ever higher numbers, and report each once it is flushed."""
    file = Files(None, folder).open("/ma/count", "wb")
    for number in itertools.count(start):
        file.seek(0)
        for _ in range(2):
            file.write(number.to_bytes(4, "little") * (WORDS // 2))
        file.flush()
        os.write(pipe, number.to_bytes(4, "little"))


def kill(folder, rounds):
    """Fork a saver and kill it mid-save, again and again. Prints how many kills left a half-written draft."""
    files = Files(None, folder)
    files.write_text("/ma/bystander", "untouched")
    started = time.perf_counter()
    files.write_bytes("/ma/count", bytes(4 * WORDS))
    one_save = time.perf_counter() - started
    chance, saved, drafts = random.Random(0), 0, set()
    for _ in range(int(rounds)):
        reader, writer = os.pipe()
        if not (child := os.fork()):
            try:
                count_up(folder, saved + 1, writer)
            finally:
                os._exit(1)
        os.close(writer)
        with os.fdopen(reader, "rb") as pipe:
            reports = pipe.read(4)
            time.sleep(chance.uniform(0, min(one_save, 0.03)))
            os.kill(child, signal.SIGKILL)
            reports += pipe.read()
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        flushed = int.from_bytes(reports[-4:], "little")
        files = Files(None, folder)
        data = files.read_bytes("/ma/count")
        saved = int.from_bytes(data[:4], "little")
        assert data == data[:4] * WORDS, "the save is torn"
        assert saved in (flushed, flushed + 1), f"{flushed} was flushed, and the card has {saved}"
        assert files.read_text("/ma/bystander") == "untouched"
        drafts |= {name for name in os.listdir(folder) if name.endswith(".part")}  # noqa: PTH208
    print(len(drafts))


if __name__ == "__main__":
    {"fill": fill, "kill": kill}[sys.argv[1]](*sys.argv[2:])
