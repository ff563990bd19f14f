"""Pictures and depths as arrays. No other Python code knows how a surface is laid out."""

import ctypes
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.jit import address_of, span_of
from dreambox.jit.entries import Entry
from dreambox.vdp.core import Core
from dreambox.vdp.front import dispatch
from dreambox.vdp.memory.surface import BLOCK, BLOCKS_ACROSS, COLOR, DEPTH, TILE_HEIGHT, TILE_WIDTH, Tile
from dreambox.vdp.memory.textures import Texture
from dreambox.vdp.pixels import transfers

Texels = NDArray[np.uint32]  # (height, width), red in the low byte
Depths = NDArray[np.float32]
Region = tuple[slice, slice]  # rows, then columns
WHOLE: Region = slice(None), slice(None)

_TILE_WORDS = ctypes.sizeof(Tile) // 4
_DEPTHS, _VALUE, _DUE = Tile.depths.offset // 4, Tile.clear_values.offset // 4, Tile.clears_due.offset // 4


def view_texels(core: Core, texture: Texture, level: int = 0) -> Texels:
    """The level itself, with all that was submitted drawn. It holds until the next call to the VDP."""
    core.check(dispatch.finish(core.registers, address_of(texture.image)))
    return bordered_texels(texture, level)[1:-1, 1:-1]


def bordered_texels(texture: Texture, level: int) -> Texels:
    """A view that waits for nothing."""
    place = texture.image.levels[level]
    return texture.texels[place.start : place.start + place.pitch * (place.height + 2)].reshape(
        -1, place.pitch
    )


def read_rgb(core: Core, reduction: int) -> NDArray[np.uint8]:
    """The screen, each square of `reduction` stored pixels averaged."""
    surface = core.screen.image.surface
    out = np.empty((surface.height // reduction, surface.width // reduction, 3), np.uint8)
    _move_plane(core, transfers.read_plane, core.screen, COLOR, out, reduction)
    core.finish()
    return out


def read_plane(core: Core, target: Texture, plane: int, reduction: int = 1) -> NDArray[np.uint32]:
    """Its colours, or the bits of its depths."""
    surface = target.image.surface
    out = np.empty((surface.height // reduction, surface.width // reduction), np.uint32)
    _move_plane(core, transfers.read_plane, target, plane, out, reduction)
    return out


def cleared_to(target: Texture, plane: int) -> int | None:
    """The word that fills a plane, if that is known without reading it. No job may be running."""
    if not target.image.changes[plane]:
        return 0
    tiles = _tile_words(target)
    if tiles[:, _DUE + plane].all() and not (plane == COLOR and target.image.texels_are_newer):
        return int(tiles[0, _VALUE + plane]) & 0xFFFFFFFF
    return None


def write_plane(core: Core, target: Texture, plane: int, words: NDArray[np.uint32]) -> None:
    """`words` is contiguous and has the stored size, or is one word for all."""
    if words.size == 1:
        job = transfers.Transfer(address_of(target.image), plane=plane, value=words.item())
        dispatch.transfer_now(core.registers, transfers.clear.address, job, 1)
    else:
        _move_plane(core, transfers.write_plane, target, plane, words)
    target.image.changes[plane] += 1
    target.image.surface_is_newer |= plane == COLOR


def _move_plane(
    core: Core, job: Entry[int], target: Texture, plane: int, rows: NDArray[Any], reduction: int = 1
) -> None:
    data = span_of(rows.view(np.uint8))
    transfer = transfers.Transfer(
        address_of(target.image), data=data, plane=plane, pitch=rows[0].nbytes, reduction=reduction
    )
    dispatch.transfer_now(core.registers, job.address, transfer, len(rows))


def read_depths(core: Core, target: Texture, region: Region = WHOLE) -> Depths:
    return _cleared_words(core, target)[_depth_places(*_stored_size(target))[region]]


def write_depths(core: Core, target: Texture, depths: Depths, region: Region = WHOLE) -> None:
    _cleared_words(core, target)[_depth_places(*_stored_size(target))[region]] = depths
    target.image.changes[DEPTH] += 1


def _stored_size(target: Texture) -> tuple[int, int]:
    return target.image.surface.width, target.image.surface.height


def _tile_words(target: Texture) -> NDArray[np.int32]:
    return np.frombuffer(memoryview(target.tiles), np.int32).reshape(-1, _TILE_WORDS)


def _cleared_words(core: Core, target: Texture) -> Depths:
    core.finish()
    tiles = _tile_words(target)
    if len(due := np.flatnonzero(tiles[:, _DUE + DEPTH])):
        tiles[due, _DEPTHS : _DEPTHS + TILE_WIDTH * TILE_HEIGHT] = tiles[due, _VALUE + DEPTH, None]
        tiles[due, _DUE + DEPTH] = 0
    return tiles.reshape(-1).view(np.float32)


@lru_cache(maxsize=8)
def _depth_places(width: int, height: int) -> NDArray[np.intp]:
    """For each pixel, which word of the tiles holds its depth."""
    y, x = np.arange(height)[:, None], np.arange(width)
    tile = y // TILE_HEIGHT * -(-width // TILE_WIDTH) + x // TILE_WIDTH
    block = y % TILE_HEIGHT // BLOCK * BLOCKS_ACROSS + x % TILE_WIDTH // BLOCK
    return np.asarray(tile * _TILE_WORDS + _DEPTHS + (block * BLOCK + y % BLOCK) * BLOCK + x % BLOCK)
