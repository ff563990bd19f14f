"""Seeded damage to each kind of disc, archive, card and image. tools/fuzz_files.py runs more of it."""

import io
import random
import re
import zipfile
from functools import partial

import numpy as np
from storage.discs import build_iso

from dreambox import DreamboxError
from dreambox.formats import Picture, PixelFormat, describe, read_picture
from dreambox.formats.containers import container_for
from dreambox.storage import Files, open_volume

TREE = {"main.wasm": b"\0asm" * 50, "content/a long name.txt": b"text", "content/deeper/b": b"b"}
EXTREMES = [0, 1, 2, 19, 0x7F, 0xFF, 0x100, 8191, 8192, 60_000, 0xFFFF, 2**31 - 1, 2**31, 2**32 - 1]


def mutate(data, places, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 4])):
        at = chance.choice(places)
        kind = chance.random()
        if kind < 0.4:
            data[at : at + 1] = chance.randbytes(1)
        elif kind < 0.85:
            size = chance.choice([1, 2, 4])
            data[at : at + size] = chance.choice(EXTREMES).to_bytes(4, "little")[:size]
        elif kind < 0.95:
            source = chance.choice(places)
            piece = data[source : source + chance.randrange(1, 40)]
            data[at : at + len(piece)] = piece
        else:
            del data[at:]
    return bytes(data)


def archive(_):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as zipped:
        for name, data in TREE.items():
            zipped.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def card(_):
    files = Files(now=lambda: 1)
    for name in "abcd":
        files.write_text(f"/ma/{name}", name)
    files.delete("/ma/b")
    return files.snapshot_cards()["ma"]


def image(path, format=PixelFormat.RGBA8888, frames=1, **options):
    container = container_for(path)
    pixels = np.random.default_rng(0).integers(0, 2, (frames, 4, 8, 4), np.uint8) * 255
    picture = Picture.from_rgba(pixels, 10).to(format)
    return container.write(picture.with_mipmaps() if container.mipmapped else picture, **options)


def read_volume(path, data):
    path.write_bytes(data)
    with open_volume(path) as volume:
        for name, entry in volume.walk():
            assert ".." not in name.split("/")
            assert entry.is_dir or len(volume.read_bytes(name)) == entry.size


def use_card(_, data):
    """Saving to a card that passes for sound must leave its other saves as they were."""
    files = Files(warn=lambda message: None)
    files.restore_cards({"ma": data})
    before = {entry.name: files.read_bytes(f"/ma/{entry.name}") for entry in files.entries("/ma/")}
    files.write_text("/ma/new", "new" * 200)
    files.restore_cards(files.snapshot_cards())
    assert files.has_device("ma")
    assert {name: files.read_bytes(f"/ma/{name}") for name in before} == before


def read_image(path, data):
    path.write_bytes(data)
    describe(path)
    picture = read_picture(data).for_vdp()
    for level in range(picture.levels):
        assert picture.rgba(-1, level).shape == (*picture.size_of(level)[::-1], 4)


# By file name: what makes a sound one, and what uses it.
TARGETS = {
    "cart.dbx": (archive, read_volume),
    "sdk.iso": (lambda _: build_iso(TREE), read_volume),
    "joliet.iso": (lambda _: build_iso(TREE, "joliet"), read_volume),
    "card.sav": (card, use_card),
    "animated.vbm": (partial(image, format=PixelFormat.RGBA5551, frames=2), read_image),
    "16-bit.gidf": (partial(image, format=PixelFormat.RGBA5551, frames=2), read_image),
    "8-bit.gidf": (partial(image, format=PixelFormat.INDEXED8, frames=2, compress=True), read_image),
    "plain.ktx": (partial(image, format=PixelFormat.RGB565), read_image),
    "dxt.ktx": (partial(image, format=PixelFormat.DXT1), read_image),
    "plain.dds": (partial(image, format=PixelFormat.RGBA4444), read_image),
    "dxt.dds": (partial(image, format=PixelFormat.DXT3), read_image),
    "animated.gif": (partial(image, frames=2), read_image),
    "animated.png": (partial(image, frames=2), read_image),
}


def outcomes(name, folder, seeds):
    """For each seed's mutant, "result" or "error" (a clear one). Anything else is raised."""
    make, use = TARGETS[name]
    sound = make(folder / name)
    # Discs and cards are mostly padding: aim at the bytes in and beside their structures.
    places = sorted({found.start() + step for found in re.finditer(b"[^\0]", sound) for step in range(4)})
    for seed in seeds:
        try:
            use(folder / name, mutate(sound, places, random.Random(seed)))
            yield "result"
        except DreamboxError:
            yield "error"
        except Exception as error:
            error.add_note(f"{name}, seed {seed}")
            raise
