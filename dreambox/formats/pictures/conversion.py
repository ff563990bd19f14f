"""From one image file to another."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dreambox.formats.errors import FormatError, naming
from dreambox.formats.pictures import pixels
from dreambox.formats.pictures.containers import (
    GIDF,
    VBM,
    Container,
    container_for,
    holds,
    load,
    read_picture,
)
from dreambox.formats.pictures.layouts import Rgba
from dreambox.formats.pictures.losses import losses
from dreambox.formats.pictures.numbered import Numbered
from dreambox.formats.pictures.picture import LATER_LEVELS, Picture, Transparency, check_size
from dreambox.formats.pictures.pixels import LAYOUTS, PixelFormat
from dreambox.plumbing.file_kinds import FileKind, Protect
from dreambox.plumbing.outputs import Output, check_outputs, writing_output

MIN_FPS, MAX_FPS = 0.1, 1000


def convert(
    source: str | os.PathLike[str],
    target: str | os.PathLike[str],
    *,
    format: PixelFormat | None = None,
    mipmaps: bool | None = None,
    fps: float | None = None,
    frame: int | None = None,
    compress: bool = False,
    vbm_version: int | None = None,
) -> list[str]:
    """Write `target`, of the kind its extension names, and say what was lost: nothing, if it is exact.

    Either path may be a pattern for numbered frames. What is None stays as the source has it, if it can.
    """
    source, target = Path(source), Path(target)
    series = Numbered.parse(target)
    with naming(target):
        container = container_for(target)
        _check_options(container, series, format, mipmaps, fps)
        options = _writer_options(container, compress, vbm_version)
    inputs, picture = _read(source)
    with naming(source):
        picture = _edit(picture, frame, fps, mipmaps)
    with naming(target):
        if len(picture.frames) > 1 and not (series or container.animated):
            raise FormatError(
                f"{container.name} holds one frame, not {len(picture.frames)}: choose one with --frame, "
                f"or name the files like {target.stem}_%03d{target.suffix}"
            )
        fitted = _fit(picture, container, format, mipmaps)
        parts = _split(fitted) if series else [_at_one_rate(fitted) if container is VBM else fitted]
        files = [container.write(part, **options) for part in parts]
        del fitted, parts
        results = [container.read(file) for file in files]
        result = (
            replace(results[0], frames=[r.frames[0] for r in results], fps=None) if series else results[0]
        )
        lost = losses(picture, result)
        paths = [series.path(number) for number in range(len(files))] if series else [target]
        if series and (last := max(series.existing(), default=0)) >= len(paths):
            raise FormatError(
                f"{series.path(last).name} is there already, and would pass for one of the new frames"
            )
    outputs = dict(zip(paths, files, strict=True))
    _check_paths(inputs, outputs, container)
    for path, file in outputs.items():
        with writing_output(path) as output:
            output.write(file)
    return lost


def _check_options(
    container: Container,
    series: Numbered | None,
    format: PixelFormat | None,
    mipmaps: bool | None,
    fps: float | None,
) -> None:
    if format and format not in container.formats:
        choices = ", ".join(container.formats) or "no choice of"
        raise FormatError(f"{container.name} has {choices} pixel formats, so it cannot be {format}")
    if mipmaps and not container.mipmapped:
        raise FormatError(f"{container.name} has no mipmaps")
    if fps is not None and (series or not container.timed):
        raise FormatError(f"{'a numbered frame' if series else container.name} has no frame rate")
    if fps is not None and not MIN_FPS <= fps <= MAX_FPS:
        raise FormatError(f"a frame rate must be {MIN_FPS} to {MAX_FPS}, not {fps}")


def _writer_options(container: Container, compress: bool, vbm_version: int | None) -> dict[str, Any]:
    if compress and container is not GIDF:
        raise FormatError("--compress is for GIDF bundles only")
    if vbm_version and container is not VBM:
        raise FormatError("--vbm-version is for VBM files only")
    return {"compress": True} if compress else {"version": vbm_version} if vbm_version else {}


def _read(source: Path) -> tuple[list[Path], Picture]:
    series = Numbered.parse(source)
    if series is None:
        return [source], read_picture(load(source), source)
    paths = series.existing()
    if not paths:
        raise FormatError(f"{source}: no file has such a name")
    unread: list[str] = []

    def frames() -> Iterator[Rgba]:
        for number, (found, path) in enumerate(paths.items(), min(paths)):
            if found != number:
                raise FormatError(f"{series.path(number).name} is missing")
            picture = read_picture(load(path), path.name)
            if len(picture.frames) > 1:
                raise FormatError(f"{path.name} is an animation, not one frame")
            unread.extend(picture.unread)
            if picture.levels > 1:
                unread.append(LATER_LEVELS)
            yield picture.rgba()

    with naming(source):
        joined = Picture.from_rgba(frames())
    return list(paths.values()), replace(joined, unread=tuple(dict.fromkeys(unread)))


def _edit(picture: Picture, frame: int | None, fps: float | None, mipmaps: bool | None) -> Picture:
    """What the user asked to leave out or change does not count as lost."""
    if frame is not None:
        if frame not in range(len(picture.frames)):
            raise FormatError(f"it has frames 0 to {len(picture.frames) - 1}, and no frame {frame}")
        picture = _split(picture)[frame]
    if fps is not None:
        picture = replace(picture, fps=fps, delays=())
    return picture.without_mipmaps() if mipmaps is False else picture


def _split(picture: Picture) -> list[Picture]:
    return [replace(picture, frames=[frame], fps=None, delays=()) for frame in picture.frames]


def _fit(picture: Picture, container: Container, format: PixelFormat | None, mipmaps: bool | None) -> Picture:
    if not container.mipmapped:
        picture = picture.without_mipmaps()
    if container.formats:
        format = format or _best_format(picture, container.formats)
    if mipmaps:
        # Averaged before they are rounded, unless that would encode the first level a second time.
        picture = (picture if format is picture.format else picture.to(PixelFormat.RGBA8888)).with_mipmaps()
    return picture.to(format) if format else picture


def _best_format(picture: Picture, formats: tuple[PixelFormat, ...]) -> PixelFormat:
    """Its own, or else one that holds it exactly, or else the one that suits its transparency."""
    if picture.format in formats:
        return picture.format
    plain = [format for format in formats if format in LAYOUTS]
    if len(plain) == 1 or plain[0] is PixelFormat.RGBA8888:
        return plain[0]
    suited = {
        Transparency.OPAQUE: PixelFormat.RGB565,
        Transparency.CUT_OUT: PixelFormat.RGBA5551,
        Transparency.TRANSLUCENT: PixelFormat.RGBA4444,
    }[picture.transparency()]
    return next((format for format in (suited, *plain) if _holds_exactly(format, picture)), suited)


def _holds_exactly(format: PixelFormat, picture: Picture) -> bool:
    return all(
        np.array_equal(
            rgba, pixels.decode(pixels.encode(rgba, format), format, picture.width, picture.height)
        )
        for rgba in map(picture.rgba, range(len(picture.frames)))
    )


def _at_one_rate(picture: Picture) -> Picture:
    """A frame that shows for longer than the shortest is repeated."""
    if not picture.delays:
        return picture
    repeats = [round(delay / min(picture.delays)) for delay in picture.delays]
    with naming("with its longer frames repeated (--fps avoids that)"):
        check_size(picture.width, picture.height, sum(repeats))
    frames = [frame for frame, count in zip(picture.frames, repeats, strict=True) for _ in range(count)]
    return replace(picture, frames=frames, fps=len(frames) / sum(picture.delays), delays=())


def _check_paths(inputs: list[Path], outputs: dict[Path, bytes], container: Container) -> None:
    """A file that already holds the new bytes has nothing to lose, so a build can be run again anywhere."""

    def kind(path: Path, new: bytes) -> FileKind:
        same = path.is_file() and path.stat().st_size == len(new) and path.read_bytes() == new
        protect = Protect.NEVER if same else Protect.IN_A_CART
        return FileKind(f"in {container.name} format", partial(holds, container=container), protect)

    check_outputs([Output("convert", path, kind(path, new)) for path, new in outputs.items()], inputs)
