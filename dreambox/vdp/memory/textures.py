"""Texture memory: handles, the 8 MiB limit, and the images behind them."""

import ctypes
import heapq

import numpy as np

from dreambox.jit import address_of, allocate, i64, span_of
from dreambox.vdp.constants import BITS_PER_TEXEL, MAX_HANDLES, MAX_SIDE, TEXTURE_MEMORY, TextureFormat
from dreambox.vdp.front.commands import VdpError
from dreambox.vdp.memory.image import SLACK, SUBTEXELS, Image
from dreambox.vdp.memory.surface import TILE_HEIGHT, TILE_WIDTH, Tile

# Decoded, 8 MiB of DXT1 takes 64 MiB. Only thousands of slivers, which the console counts as free, take more.
MAX_HOST_BYTES = 192 << 20
RENDER_TEXEL_COST = 8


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


class Texture:
    """A texture or a render texture. `Vdp.alloc_texture` and `Vdp.alloc_render_texture` make them."""

    def __init__(self, kind: TextureFormat, width: int, height: int, mipmap: bool, is_target: bool) -> None:
        sizes = level_sizes(width, height, mipmap)
        self.format, self.width, self.height, self.levels, self.is_target = (
            kind,
            width,
            height,
            len(sizes),
            is_target,
        )
        self.cost = width * height * RENDER_TEXEL_COST if is_target else cost_of(kind, sizes)
        self.handle, self.released = -1, False
        self.image = image = Image(format=kind, level_count=len(sizes), last_sampled=-1)
        end = 0
        for level, size in zip(image.levels, sizes, strict=False):
            level.width, level.height = max(size[0], 1), max(size[1], 1)
            level.start, level.pitch = end, level.width + 2
            level.scales[0], level.scales[1] = level.width * SUBTEXELS, level.height * SUBTEXELS
            end += level.pitch * (level.height + 2)
        self.texels = np.zeros(end + SLACK, np.uint32)
        image.texels = span_of(self.texels)
        self.host_bytes = self.texels.nbytes + ctypes.sizeof(Image)
        if is_target:
            surface = image.surface
            surface.width, surface.height, surface.tiles_across = width, height, -(-width // TILE_WIDTH)
            self.tiles = allocate(Tile, surface.tiles_across * -(-height // TILE_HEIGHT))
            surface.tiles = span_of(self.tiles)
            self.host_bytes += ctypes.sizeof(self.tiles)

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


class TextureMemory:
    def __init__(self) -> None:
        self.table = allocate(i64, MAX_HANDLES)  # the front end's view: each handle's image
        self.textures: dict[int, Texture] = {}
        self.usage = self.host_bytes = self.handles_seen = 0
        self._free: list[int] = []

    def add(self, texture: Texture) -> None:
        if self.usage + texture.cost >= TEXTURE_MEMORY:
            free = TEXTURE_MEMORY - self.usage - 1
            raise AllocationError(
                f"out of texture memory: this takes {texture.cost:,} bytes, and {free:,} are free"
            )
        if len(self.textures) == MAX_HANDLES or self.host_bytes + texture.host_bytes > MAX_HOST_BYTES:
            raise AllocationError(f"too many textures: there are {len(self.textures):,} already")
        texture.handle = heapq.heappop(self._free) if self._free else self.handles_seen
        self.handles_seen = max(self.handles_seen, texture.handle + 1)
        self.textures[texture.handle], self.table[texture.handle] = texture, address_of(texture.image)
        self.usage += texture.cost
        self.host_bytes += texture.host_bytes

    def remove(self, texture: Texture) -> None:
        del self.textures[texture.handle]
        self.table[texture.handle], texture.image.released, texture.released = 0, 1, True
        heapq.heappush(self._free, texture.handle)
        self.usage -= texture.cost
        self.host_bytes -= texture.host_bytes
