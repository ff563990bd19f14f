"""The kinds of file: how to tell them apart, what each can hold, and who reads and writes it."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from dreambox.formats.errors import FormatError, naming
from dreambox.formats.pictures.files import dds, gidf, ktx, pillow, vbm
from dreambox.formats.pictures.picture import Picture
from dreambox.formats.pictures.pixels import PixelFormat

MAX_FILE = 256 << 20


@dataclass(frozen=True)
class Container:
    name: str
    read: Callable[[bytes], Picture]
    write: Callable[..., bytes]  # takes a picture, and keywords of its own
    signature: bytes = b""
    suffixes: tuple[str, ...] = ()
    formats: tuple[PixelFormat, ...] = ()  # none, if it takes any
    animated: bool = False
    timed: bool = False
    mipmapped: bool = False


def _read_bundle(data: bytes) -> Picture:
    return gidf.read_gidf(data).to_picture()


def _write_bundle(picture: Picture, compress: bool = False) -> bytes:
    return gidf.write_gidf(gidf.Bundle.from_picture(picture), compress)


VBM = Container(
    "VBM",
    vbm.read_vbm,
    vbm.write_vbm,
    vbm.SIGNATURE,
    (".vbm",),
    vbm.FORMATS,
    animated=True,
    timed=True,
    mipmapped=True,
)
GIDF = Container(
    "GIDF", _read_bundle, _write_bundle, gidf.SIGNATURE, (".bundle", ".gidf"), gidf.FORMATS, animated=True
)
KTX = Container("KTX", ktx.read_ktx, ktx.write_ktx, ktx.SIGNATURE, (".ktx",), ktx.FORMATS, mipmapped=True)
DDS = Container("DDS", dds.read_dds, dds.write_dds, dds.SIGNATURE, (".dds",), dds.FORMATS, mipmapped=True)
_OWN = (VBM, GIDF, KTX, DDS)


def container_for(path: Path) -> Container:
    """The kind of file that a name asks for."""
    suffix = path.suffix.lower()
    for container in _OWN:
        if suffix in container.suffixes:
            return container
    kind = pillow.kind_for(suffix)
    if kind is None:
        raise FormatError("its extension is not .vbm, .bundle, .gidf, .ktx, .dds or an image's, such as .png")
    write = partial(pillow.write_image, kind=kind)
    return Container(
        kind, pillow.read_image, write, animated=kind in pillow.ANIMATED, timed=kind in pillow.TIMED
    )


def _container_of(data: bytes) -> Container | None:
    return next((container for container in _OWN if data.startswith(container.signature)), None)


def read_picture(data: bytes, name: object = "the image") -> Picture:
    """A file of any supported kind, known by its contents. `name` is for error messages."""
    with naming(name):
        return _read(data)


def _read(data: bytes) -> Picture:
    container = _container_of(data)
    return container.read(data) if container else pillow.read_image(data)


def holds(path: Path, container: Container) -> bool:
    """Whether a file's contents are of that kind."""
    try:
        return _name_of(load(path)) == container.name
    except FormatError:
        return False


def _name_of(data: bytes) -> str:
    container = _container_of(data)
    return container.name if container else pillow.kind_of(data)


def load(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE:
        raise FormatError(f"{path}: it is larger than the limit of {MAX_FILE >> 20} MiB")
    with path.open("rb") as file:
        return file.read(MAX_FILE)


def describe(path: str | os.PathLike[str]) -> str:
    """Lines that say what an image file is. It is read whole, so any damage is found."""
    data = load(Path(path))
    with naming(path):
        return as_lines(picture_facts(data))


def as_lines(facts: dict[str, str]) -> str:
    width = max(9, 2 + max(map(len, facts)))
    return "\n".join(f"{label + ':':<{width}}{fact}" for label, fact in facts.items())


def picture_facts(data: bytes) -> dict[str, str]:
    picture, container = _read(data), _container_of(data)
    facts = {"Format": _name_of(data)}
    facts["Size"] = f"{picture.width}x{picture.height}"
    if container:
        facts["Pixels"] = picture.format
    if picture.palette:
        facts["Pixels"] += f", {len(picture.palette) // 2} colours"
    facts["Alpha"] = picture.transparency()
    facts["Frames"] = str(len(picture.frames))
    if len(picture.frames) > 1 and picture.fps:
        facts["Frames"] += f", {picture.fps:.4g} a second" + (" on average" if picture.delays else "")
    if container and container.mipmapped:
        facts["Levels"] = str(picture.levels)
    if container is VBM:
        facts["Format"] += f", version {vbm.version_of(data)}"
    if container is GIDF:
        facts["Format"] += ", compressed" if gidf.is_compressed(data) else ""
        changes = [len(diff) for diff in gidf.read_gidf(data).diffs]
        facts["Changes"] = f"{min(changes):,} to {max(changes):,} pixels a frame"
    return facts
