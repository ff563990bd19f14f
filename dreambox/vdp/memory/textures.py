"""Texture memory: handles, the 8 MiB limit, and the images behind them."""

import ctypes
import heapq
from typing import Any

import numpy as np

from dreambox.jit import address_of, allocate, i64, span_of, u32
from dreambox.vdp.constants import (
    BITS_PER_TEXEL,
    MAX_HANDLES,
    MAX_SIDE,
    MAX_STORED_SIDE,
    TEXTURE_MEMORY,
    TextureFormat,
)
from dreambox.vdp.front.commands import VdpError
from dreambox.vdp.memory.decoders import OVERREAD, upload_size
from dreambox.vdp.memory.image import NATIVE, SCALED, SLACK, SUBTEXELS, Image, Level
from dreambox.vdp.memory.surface import TILE_HEIGHT, TILE_WIDTH, Surface, Tile

# Decoded, 8 MiB of DXT1 takes 64 MiB. Only thousands of slivers, which the console counts as free, take more.
MAX_HOST_BYTES = 192 << 20
RENDER_TEXEL_COST = 8
# Texels that a state leaves undecoded should cost nothing, but NumPy may zero a block of this size at once.
MAPPED_TEXELS = range(1 << 12, 1 << 20)


class AllocationError(VdpError):
    """A texture does not fit, or has a size that the VDP does not take."""


def level_sizes(width: int, height: int, mipmap: bool) -> list[tuple[int, int]]:
    """A side may be halved to 0 here."""
    return [
        (width >> level, height >> level) for level in range(max(width, height).bit_length() if mipmap else 1)
    ]


def cost_of(kind: TextureFormat, sizes: list[tuple[int, int]]) -> int:
    """A DXT level's area is rounded down to whole blocks, as on the original."""
    unit = 16 if kind in (TextureFormat.DXT1, TextureFormat.DXT3) else 1
    return sum(width * height // unit * unit * BITS_PER_TEXEL[kind] // 8 for width, height in sizes)


def tile_count(width: int, height: int) -> int:
    return -(-width // TILE_WIDTH) * -(-height // TILE_HEIGHT)


def _place_level(level: Level, start: int, width: int, height: int, scale: int = 1) -> int:
    """Returns where the next may start."""
    level.width, level.height, level.scale = width * scale, height * scale, scale
    level.start, level.pitch = start, level.width + 2
    level.subtexels[0], level.subtexels[1] = level.width * SUBTEXELS, level.height * SUBTEXELS
    return start + level.pitch * (level.height + 2)


class Texture:
    """A texture or a render texture. `Vdp.alloc_texture` and `Vdp.alloc_render_texture` make them."""

    def __init__(
        self, kind: TextureFormat, width: int, height: int, mipmap: bool, is_target: bool, scale: int = 1
    ) -> None:
        sizes = level_sizes(width, height, mipmap)
        self.format, self.width, self.height = kind, width, height
        self.levels, self.is_target = len(sizes), is_target
        self.cost = width * height * RENDER_TEXEL_COST if is_target else cost_of(kind, sizes)
        self.handle, self.released = -1, False
        self.image = image = Image(format=kind, level_count=len(sizes), last_sampled=-1)
        self._native_texels = encoded_size = 0
        for level, (across, down) in zip(image.levels, sizes, strict=False):
            self._native_texels = _place_level(level, self._native_texels, max(across, 1), max(down, 1))
            level.encoded_start = encoded_size
            encoded_size += upload_size(kind, level.width, level.height)
        image.levels[NATIVE] = image.levels[0]
        self.encoded = np.zeros(0 if kind == TextureFormat.RGBA8888 else encoded_size + OVERREAD, np.uint8)
        image.encoded = span_of(self.encoded)
        # As at 1x, so that the limit on it falls at the same allocation at every scale.
        self.host_bytes = 4 * (self._native_texels + SLACK) + ctypes.sizeof(Image)
        self.host_bytes += is_target * tile_count(width, height) * ctypes.sizeof(Tile)
        self.make_storage(scale)

    def make_storage(self, scale: int) -> None:
        """New and blank, so no job may be using the old."""
        image, end = self.image, self._native_texels
        scale = min(scale, MAX_STORED_SIDE // max(self.size)) if self.format == TextureFormat.RGBA8888 else 1
        image.levels[SCALED] = image.levels[NATIVE]
        if scale > 1:
            # Any such texture may be copied into. Until it is, these pages cost nothing.
            end = _place_level(image.levels[SCALED], end, *self.size, scale)
        if scale > 1 or (len(self.encoded) and end in MAPPED_TEXELS):
            self.texels = np.frombuffer(allocate(u32, end + SLACK), np.uint32)
        else:
            self.texels = np.zeros(end + SLACK, np.uint32)
        image.texels, image.levels[0] = (
            span_of(self.texels),
            image.levels[SCALED if self.is_target else NATIVE],
        )
        image.uploaded = image.intact = image.undecoded = 0
        image.surface_is_newer = image.texels_are_newer = 0
        self.saved: dict[int, Any] = {}
        """For `saving`: each plane as it was last saved or loaded."""
        if self.is_target:
            width, height = self.width * scale, self.height * scale
            self.tiles = allocate(Tile, tile_count(width, height))
            image.surface = Surface(span_of(self.tiles), -(-width // TILE_WIDTH), width, height, scale)

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    def __repr__(self) -> str:
        kind = "render texture" if self.is_target else f"{self.format.name} texture"
        return f"<{'released ' * self.released}{self.width}x{self.height} {kind} {self.handle}>"


def check_shape(kind: TextureFormat, width: int, height: int, mipmap: bool) -> None:
    if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
        raise AllocationError(f"a texture's sides are from 1 to {MAX_SIDE}, not {width}x{height}")
    if kind == TextureFormat.YUV420:
        if width % 2 or height % 2 or mipmap:
            raise AllocationError(f"a YUV420 texture has even sides and no mipmaps; this is {width}x{height}")
    elif width & width - 1 or height & height - 1:
        raise AllocationError(f"a texture's sides are powers of two, not {width}x{height}")


def check_room(count: int, usage: int, host_bytes: int, texture: Texture) -> None:
    """For one more texture, beside `count` that take so much."""
    if usage + texture.cost >= TEXTURE_MEMORY:
        free = TEXTURE_MEMORY - usage - 1
        raise AllocationError(
            f"out of texture memory: this takes {texture.cost:,} bytes, and {free:,} are free"
        )
    if count == MAX_HANDLES or host_bytes + texture.host_bytes > MAX_HOST_BYTES:
        raise AllocationError(f"too many textures: there are {count:,} already")


class TextureMemory:
    def __init__(self) -> None:
        self.table = allocate(i64, MAX_HANDLES)  # the front end's view: each handle's image
        self.textures: dict[int, Texture] = {}
        self.usage = self.host_bytes = self.handles_seen = 0
        self._free: list[int] = []

    def add(self, texture: Texture) -> None:
        check_room(len(self.textures), self.usage, self.host_bytes, texture)
        texture.handle = heapq.heappop(self._free) if self._free else self.handles_seen
        self.handles_seen = max(self.handles_seen, texture.handle + 1)
        self._enter(texture)

    def replace_all(self, textures: list[Texture], handles_seen: int) -> None:
        """Each keeps its handle. Those that were here and are not among them are released."""
        for texture in list(self.textures.values()):
            self.remove(texture)
        for texture in textures:
            self._enter(texture)
        self.handles_seen = handles_seen
        self._free = [handle for handle in range(handles_seen) if handle not in self.textures]

    def _enter(self, texture: Texture) -> None:
        self.textures[texture.handle], self.table[texture.handle] = texture, address_of(texture.image)
        texture.image.released = texture.released = False
        self.usage += texture.cost
        self.host_bytes += texture.host_bytes

    def remove(self, texture: Texture) -> None:
        del self.textures[texture.handle]
        self.table[texture.handle], texture.image.released, texture.released = 0, 1, True
        heapq.heappush(self._free, texture.handle)
        self.usage -= texture.cost
        self.host_bytes -= texture.host_bytes
