"""A sound file of each kind that dreambox reads, and what to do with a damaged one."""

import io
import random
import tomllib
import zipfile
from functools import partial

import numpy as np
import PIL.ImageFont
import tomlkit
from audio.sounds import build_wav
from carts.cart_makers import MANIFEST, PUPPET, python_cart
from debug.scenes import corner, record
from fuzzing import sound_files
from fuzzing.audio_calls import wild_font, wild_song
from fuzzing.mutator import mutate
from storage.discs import build_iso

from dreambox import Console, DreamboxError, sdk, settings, vu
from dreambox.audio import Audio
from dreambox.carts.bundled import FOLDER
from dreambox.carts.cart import open_cart
from dreambox.debug.frame import read_frame, write_frame
from dreambox.debug.history import pixel_histories
from dreambox.debug.page import Page
from dreambox.formats import Picture, PixelFormat, describe, read_picture
from dreambox.formats.pictures.containers import container_for
from dreambox.plumbing.terminal import printable
from dreambox.quilt import packets
from dreambox.replay import Replay
from dreambox.settings.schema import TEMPLATE
from dreambox.storage import Files, open_volume
from dreambox.vu.files import as_array, read_program

TREE = {"main.wasm": b"\0asm" * 50, "content/a long name.txt": b"text", "content/deeper/b": b"b"}
FONT, SONG = wild_font(random.Random(0)), wild_song(random.Random(0))
PROGRAM = vu.assemble_file(FOLDER.parent / "vu" / "lighting.vu")
SETTINGS = TEMPLATE.read_text(encoding="utf-8")
SCRIPT = b"""dreambox-input 1
difficulty 8
launcher 800 600
clock 2001-03-31T18:30:00+09:00
preference language "ja"
preference audio_volume 0.5
card ma blank
1 tap start
1 pad 1 tilt left 0.5 -1
2 pad 1 unplug
2 mouse 320 240 left scroll 2 push 1 -1
2 key press w "left shift"
2 type "text"
2 answer "read /ma/a" 0 a1
data a1 eAGzBQAAPgA+
2 scale 2 antialias
2 preference clock_24_hour true
3 back 1
3 end
"""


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


def read_volume(path):
    with open_volume(path) as volume:
        for name, entry in volume.walk():
            assert ".." not in name.split("/")
            assert entry.is_dir or len(volume.read_bytes(name)) == entry.size


def use_card(path):
    """Saving to a card that passes for sound must leave its other saves as they were."""
    files = Files(warn=lambda message: None)
    files.restore_cards({"ma": path.read_bytes()})
    before = {entry.name: files.read_bytes(f"/ma/{entry.name}") for entry in files.entries("/ma/")}
    files.write_text("/ma/new", "new" * 200)
    files.restore_cards(files.snapshot_cards())
    assert files.has_device("ma")
    assert {name: files.read_bytes(f"/ma/{name}") for name in before} == before


def read_image(path):
    describe(path)
    picture = read_picture(path.read_bytes()).for_vdp()
    for level in range(picture.levels):
        assert picture.rgba(-1, level).shape == (*picture.size_of(level)[::-1], 4)


def play(*, font=FONT, song=SONG, wav=None):
    audio = Audio()
    audio.init_synth(font)
    audio.play_midi(song, True)
    if wav is not None:
        audio.play(audio.alloc_wav(wav), loop=True, reverb=True)
    audio.mix_frame()
    audio.mix_frame()


def run_module(path):
    with Console(path, threads=1) as console:
        console.step(2)


def read_manifest(path):
    with open_cart(python_cart(path.parent, files={path.name: path.read_bytes()})) as cart:
        manifest = cart.manifest
        assert all(text == printable(text) for text in (manifest.title, manifest.version, manifest.author))


def run_program(path):
    vu.run(read_program(path), vertices=bytes(64))


def replay(path):
    script = Replay.load(path)
    with script.boot(None, threads=1) as console:
        script.play(console, 3)


def frame_line(pixel_format):
    pixels = np.arange(48, dtype=np.uint8).reshape(4, 4, 3)
    return bytes(packets.encode_frame(pixels if pixel_format else pixels[..., 0], pixel_format, pixels[0]))


def page(_):
    def draw(vdp):
        sdk.Scene(console.machine).draw(sdk.box(), texture=sdk.Image(console.machine, np.ones((2, 2))))
        vdp.draw_geometry_packed(2, corner(0, 0, 8))

    with Console(threads=1) as console:
        write_frame(file := io.BytesIO(), record(console, draw))
    return file.getvalue()


def inspect(path):
    frame = read_frame(path)
    Page(frame, pixel_histories(frame.capture, [(1, 1)])).write(path.with_name("again.html"))


def show(path):
    """Load a font as a cart would, and draw with it."""
    with Console(python_cart(path.parent), threads=1) as console:
        with sdk.Canvas(console.machine) as canvas:
            canvas.text("Hog 1", 0, 0, font=sdk.Assets(console.machine).font(path.name, outline=1))
        console.machine.vdp.finish()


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
    "font.sf2": (lambda _: FONT, lambda path: play(font=path.read_bytes())),
    "song.mid": (lambda _: SONG, lambda path: play(song=path.read_bytes())),
    "16-bit.wav": (lambda _: build_wav(bytes(range(96)), 16, 2), lambda path: play(wav=path.read_bytes())),
    "24-bit.wav": (
        lambda _: build_wav(bytes(range(96)), 24, 1, 1, True),
        lambda path: play(wav=path.read_bytes()),
    ),
    "main.wasm": (lambda _: PUPPET, run_module),
    "cart.toml": (lambda _: MANIFEST.encode(), read_manifest),
    "settings.toml": (lambda _: tomlkit.dumps(tomllib.loads(SETTINGS)).encode(), settings.Settings.load),
    "source.vu": (lambda _: vu.disassemble(PROGRAM).encode(), run_program),
    "program.bin": (lambda _: bytes(PROGRAM), run_program),
    "program.h": (lambda _: as_array(PROGRAM, "c", "lit").encode(), run_program),
    "script.txt": (lambda _: SCRIPT, replay),
    "indexed.packet": (lambda _: frame_line(0), lambda path: packets.decode_frame(path.read_bytes())),
    "rgb565.packet": (lambda _: frame_line(1), lambda path: packets.decode_frame(path.read_bytes())),
    "input.packet": (
        lambda _: bytes(packets.encode_input(packets.InputPacket(65, 97))),
        lambda path: packets.decode_input(path.read_bytes()),
    ),
    "page.html": (page, inspect),
    "font.ttf": (lambda _: PIL.ImageFont.load_default(10).font_bytes, show),
    **sound_files.TARGETS,
}


class Mutants:
    def __init__(self, name):
        self._name, self._sound = name, None

    def __call__(self, chance, folder):
        path, (make, use) = folder / self._name, TARGETS[self._name]
        if not self._sound:
            self._sound = make(path)
            path.write_bytes(self._sound)
            use(path)  # or else every mutant might be refused for the same reason
        path.write_bytes(mutate(self._sound, chance))
        try:
            use(path)
            yield b""
        except DreamboxError as error:
            yield error
