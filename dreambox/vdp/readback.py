"""A texture's contents as arrays, for captures. No other Python code knows how a surface is laid out."""

import ctypes
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from dreambox.jit import address_of
from dreambox.vdp.core import Core
from dreambox.vdp.front import dispatch
from dreambox.vdp.memory.surface import BLOCK, BLOCKS_ACROSS, DEPTH, TILE_HEIGHT, TILE_WIDTH, Tile
from dreambox.vdp.memory.textures import Texture

Texels = NDArray[np.uint32]  # (height, width), red in the low byte
Depths = NDArray[np.float32]
Region = tuple[slice, slice]  # rows, then columns
WHOLE: Region = slice(None), slice(None)

_TILE_WORDS = ctypes.sizeof(Tile) // 4
_DEPTHS, _VALUE, _DUE = Tile.depths.offset // 4, Tile.clear_values.offset // 4, Tile.clears_due.offset // 4


def view_texels(core: Core, texture: Texture, level: int = 0) -> Texels:
    """The level itself, with all that was submitted drawn. It holds until the next call to the VDP."""
    core.check(dispatch.finish(core.registers, address_of(texture.image)))
    place = texture.image.levels[level]
    bordered = texture.texels[place.start : place.start + place.pitch * (place.height + 2)]
    return bordered.reshape(-1, place.pitch)[1:-1, 1 : place.width + 1]


def read_depths(core: Core, target: Texture, region: Region = WHOLE) -> Depths:
    return _settled_words(core, target)[_depth_places(*target.size)[region]]


def write_depths(core: Core, target: Texture, depths: Depths, region: Region = WHOLE) -> None:
    _settled_words(core, target)[_depth_places(*target.size)[region]] = depths


def _settled_words(core: Core, target: Texture) -> Depths:
    core.finish()
    tiles = np.frombuffer(memoryview(target.tiles), np.int32).reshape(-1, _TILE_WORDS)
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
