"""Loads a cart's files."""

import posixpath
from typing import Unpack

from dreambox import vu
from dreambox.formats import read_gidf, read_picture
from dreambox.formats.errors import naming
from dreambox.formats.pictures.files import gidf
from dreambox.machine import Machine
from dreambox.sdk.errors import SdkError
from dreambox.sdk.images.animation import Animation, BundleAnimation
from dreambox.sdk.images.font import Font
from dreambox.sdk.images.image import Image, Options
from dreambox.sdk.models.loading import load_model
from dreambox.sdk.models.model import Model
from dreambox.sdk.sound import MidiMusic, Music, Sound, load_music, load_sound

MAX_FILE = 64 << 20


class Assets:
    """Paths start from `folder`, which by default is the top of the cart. Each call loads afresh."""

    def __init__(self, machine: Machine, folder: str = "") -> None:
        self._machine, self._folder = machine, posixpath.join("/cd/", folder)

    def read(self, path: str) -> bytes:
        with self._machine.files.open(self._locate(path)) as file:
            if file.size > MAX_FILE:
                raise SdkError(f"{path}: it is larger than the limit of {MAX_FILE >> 20} MiB")
            return file.read()

    def image(self, path: str, **options: Unpack[Options]) -> Image:
        """Of any format, size and mode. If the file has several frames, they play in a loop."""
        return self.animation(path, **options)

    def animation(
        self, path: str, *, fps: float | None = None, loop: bool = True, **options: Unpack[Options]
    ) -> Animation:
        """As `image`, with a say in how it plays."""
        data = self.read(path)
        options.setdefault("name", path)
        if not data.startswith(gidf.SIGNATURE):
            return Animation(self._machine, read_picture(data, path), fps=fps, loop=loop, **options)
        with naming(path):
            return BundleAnimation(self._machine, read_gidf(data), fps=fps, loop=loop, **options)

    def model(self, path: str) -> Model:
        """An OBJ or glTF file, with the materials and textures that it names."""
        beside = Assets(self._machine, posixpath.dirname(self._locate(path)))
        return load_model(self._machine, self.read(path), path, beside.read)

    def font(self, path: str, size: int = 20, *, outline: int = 0) -> Font:
        return Font(self._machine, size, outline=outline, ttf=self.read(path), name=path)

    def sound(self, path: str) -> Sound:
        """A WAV, OGG, MP3, FLAC or AIFF file, kept in the sample memory."""
        return load_sound(self._machine.audio, self.read(path), path)

    def music(self, path: str, *, soundfont: str | None = None) -> Music | MidiMusic:
        """A sound file of any length, or a MIDI file with the SoundFont that it plays on."""
        read = self._machine.files.read_bytes  # not held to MAX_FILE
        font = None if soundfont is None else read(self._locate(soundfont))
        return load_music(self._machine.audio, read(self._locate(path)), path, font)

    def program(self, path: str) -> vu.Program:
        """VU assembly."""
        return vu.assemble(self._machine.files.read_text(self._locate(path)), path)

    def _locate(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self._folder, path.replace("\\", "/")))
