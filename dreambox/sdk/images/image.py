"""Pictures of any size, on a VDP whose textures have sides that are powers of two.

A mesh needs the picture stretched over a whole texture, so that it can tile. A sprite needs it in a
corner of one, so that its pixels stay exact. Each form is uploaded when it is first drawn, unless the
pool has it already, and again whenever the pool has had to let it go.
"""

from collections.abc import Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dreambox.formats import Picture
from dreambox.formats.errors import naming
from dreambox.formats.pictures.picture import Transparency
from dreambox.machine import Machine
from dreambox.sdk.drawing.records import UNSET, Binding
from dreambox.sdk.errors import SdkError
from dreambox.sdk.images.texture_pool import TexturePool
from dreambox.sdk.shared import shared
from dreambox.vdp import AllocationError, Filter, Texture, TextureFormat, Wrap

if TYPE_CHECKING:
    import PIL.Image

type Pixels = Picture | PIL.Image.Image | ArrayLike
MAX_BYTES = 4 << 20  # half of texture memory: a larger picture is reduced
MAX_SIDE = 4096


class Sheet(NamedTuple):
    """A texture, and the fractions of its width and height that a picture covers."""

    texture: Texture
    u: float
    v: float
    binding: bytes  # all that, and how to sample it, for the scene kernel


class Options(TypedDict, total=False):
    """The keywords of `Image`, for those who pass them on."""

    smooth: bool
    wrap: Wrap | tuple[Wrap, Wrap]
    mipmap: bool
    name: str
    max_bytes: int


def power_of_two(side: int) -> int:
    return 1 << (side - 1).bit_length()


def as_picture(pixels: Pixels) -> Picture:
    if isinstance(pixels, Picture):
        return pixels
    if hasattr(pixels, "getbands"):
        image: Any = pixels
        deep = image.mode.startswith("I")  # Pillow would clip 16 bits, not scale them
        pixels = np.asarray(image) / 65535 if deep else image.convert("RGBA")
    given = np.asarray(pixels)
    array = np.atleast_3d(given)
    if given.ndim not in (2, 3) or given.dtype.kind not in "biuf" or not 1 <= array.shape[2] <= 4:
        raise SdkError(
            f"pixels are numbers of shape (height, width), with 1 to 4 channels, not {given.dtype} of shape "
            f"{given.shape}; load a file with Assets.image"
        )
    levels = np.rint(np.nan_to_num(array) * 255) if array.dtype.kind in "fb" else array
    channels = [*np.moveaxis(levels.clip(0, 255).astype(np.uint8), 2, 0)]
    if len(channels) % 2:
        channels.append(np.full_like(channels[0], 255))
    return Picture.from_rgba([np.dstack(channels if len(channels) == 4 else [channels[0]] * 2 + channels)])


class Image:
    """A picture for meshes and sprites, from a Pillow image or an array. `Assets.image` loads a file.

    `smooth=False` keeps pixels square. `wrap` is what a mesh shows beyond the edges, or a pair for u and v.
    """

    def __init__(
        self,
        machine: Machine,
        pixels: Pixels,
        *,
        smooth: bool = True,
        wrap: Wrap | tuple[Wrap, Wrap] = Wrap.REPEAT,
        mipmap: bool = True,
        name: str = "an image",
        max_bytes: int = MAX_BYTES,
    ) -> None:
        self._vdp, self._picture, self._mipmap = machine.vdp, as_picture(pixels), mipmap
        self._pool, self._max_bytes = shared(machine, TexturePool), max(16, min(max_bytes, MAX_BYTES))
        self.width, self.height, self.name = self._picture.width, self._picture.height, name
        self.filter, self.wrap = Filter.LINEAR if smooth else Filter.NEAREST, wrap
        self._forms: dict[bool, Sheet] = {}
        self._pictures: dict[bool, Picture] = {}  # as each form was uploaded
        self._lent: Texture | None = None

    @cached_property
    def transparency(self) -> Transparency:
        return self._picture.transparency()

    @property
    def transparent(self) -> bool:
        return self.transparency is not Transparency.OPAQUE

    @cached_property
    def content(self) -> Hashable:
        """Equal for images that will always show the same pixels."""
        picture = self._picture
        return picture.width, picture.height, picture.format, picture.palette, *picture.frames[0]

    @property
    def texture(self) -> Texture:
        """For a cart's own VDP calls. It is this image's alone, and stays in memory until `release`."""
        texture = self.sheet(for_mesh=True).texture
        if texture is not self._lent:
            self._pool.release(texture)  # others may be sharing it
            self._forms.pop(True)
            self._forms[True] = self._make_form(True)
            self._lent = self._forms[True].texture
            self._pool.withdraw(self._lent)
        return self.sheet(for_mesh=True).texture

    def sheet(self, for_mesh: bool) -> Sheet:
        sheet = self._forms.get(for_mesh)
        if sheet is None or sheet.texture.released:
            sheet = self._forms[for_mesh] = self._make_form(for_mesh)
        if sheet.texture is not self._lent:
            self._pool.touch(sheet.texture)
        return sheet

    def release(self) -> None:
        """Give back its texture memory, until it is next drawn."""
        for sheet in self._forms.values():
            self._pool.release(sheet.texture)
        self._forms.clear()

    def form_key(self, for_mesh: bool) -> Hashable:
        """Equal for images that can share a texture."""
        size, covered = self._sizes(for_mesh)
        resampling = covered != (self.width, self.height) and self.filter
        return self.content, size, covered, for_mesh and self._mipmap, resampling

    @property
    def cost(self) -> int:
        """About how many bytes of texture memory it takes on a mesh."""
        size = self._sizes(for_mesh=True)[0]
        exact = size == (self.width, self.height) and self._picture.format.name in TextureFormat.__members__
        top = self._picture.format.byte_count(*size) if exact else 4 * size[0] * size[1]
        return top * 4 // 3 if self._mipmap else top

    def _make_form(self, for_mesh: bool) -> Sheet:
        mipmap, (size, covered) = for_mesh and self._mipmap, self._sizes(for_mesh)
        content = self.form_key(for_mesh)
        texture = self._pool.find(content)
        if texture is None:
            if for_mesh not in self._pictures:
                with naming(self.name):
                    picture = self._fitted(size, covered)
                    self._pictures[for_mesh] = picture.with_mipmaps() if mipmap else picture.without_mipmaps()
            picture = self._pictures[for_mesh]
            texture = self._allocate(*size, picture.format.name, picture.levels > 1)
            self._pool.add(texture, content)
            self._upload(texture, picture.frames[0])
        return self._sheet_on(texture, covered)

    def _sheet_on(self, texture: Texture, covered: tuple[int, int]) -> Sheet:
        u, v = covered[0] / texture.width, covered[1] / texture.height
        wraps = self.wrap if isinstance(self.wrap, tuple) else (self.wrap, self.wrap)
        alpha = list(Transparency).index(self.transparency)
        return Sheet(texture, u, v, bytes(Binding(texture.handle, self.filter, *wraps, u, v, alpha)))

    def _upload(self, texture: Texture, levels: list[bytes]) -> None:
        with self._pool.uploading():
            for level, data in enumerate(levels):
                self._vdp.set_texture_data(texture, data, level)

    def _allocate(self, width: int, height: int, format: str, mipmap: bool) -> Texture:
        try:
            return self._vdp.alloc_texture(width, height, TextureFormat[format], mipmap=mipmap)
        except AllocationError as error:
            raise AllocationError(f"{self.name}: {error}") from None

    def _sizes(self, for_mesh: bool) -> tuple[tuple[int, int], tuple[int, int]]:
        """Of the texture, and of the part that the picture covers."""
        budget = self._max_bytes * 3 // 4 if for_mesh and self._mipmap else self._max_bytes
        # Stretching may go to the nearest power of two, and not the next, if the picture is smooth.
        slack = 3 if for_mesh and self.filter is Filter.LINEAR else 4
        width, height = (power_of_two(-(-side * slack // 4)) for side in (self.width, self.height))
        covered, format = (self.width, self.height), self._picture.format
        as_it_is = (width, height) == covered and format.name in TextureFormat.__members__
        if not (as_it_is and format.byte_count(*covered) <= budget and max(covered) <= MAX_SIDE):
            while 4 * width * height > budget or max(width, height) > MAX_SIDE:
                covered = width, height = max(1, width // 2), max(1, height // 2)
        return (width, height), (width, height) if for_mesh else covered

    def _fitted(self, size: tuple[int, int], covered: tuple[int, int]) -> Picture:
        picture = self._picture.for_vdp()
        if size == (self.width, self.height):
            return picture
        padding = (0, size[1] - covered[1]), (0, size[0] - covered[0]), (0, 0)
        frames = (self._resized(picture.rgba(frame), covered) for frame in range(len(picture.frames)))
        return Picture.from_rgba(np.pad(frame, padding, "edge") for frame in frames)

    def _resized(self, pixels: NDArray[np.uint8], size: tuple[int, int]) -> NDArray[np.uint8]:
        from PIL import Image as pillow

        blocky = self.filter is Filter.NEAREST
        method = pillow.Resampling.NEAREST if blocky else pillow.Resampling.BICUBIC
        return np.asarray(pillow.fromarray(pixels).resize(size, method))


Paintable = Image | Texture | None


NO_TEXTURE = bytes(Binding(UNSET, u=1, v=1))


def sheet_of(image: Paintable, for_mesh: bool) -> tuple[Texture | None, float, float]:
    if isinstance(image, Image):
        return image.sheet(for_mesh)[:3]
    if image is None or isinstance(image, Texture):
        return image, 1, 1
    raise SdkError(f"expected an sdk.Image or a VDP texture, not {image!r}: load a file with Assets.image")


class Clamped(NamedTuple):
    """An image that shows its edge beyond its edges, whatever its `wrap`."""

    image: Paintable


def binding_of(image: Paintable | Clamped) -> bytes:
    """For a mesh."""
    if isinstance(image, Image):
        return image.sheet(True).binding
    if isinstance(image, Clamped):
        binding = Binding.from_buffer_copy(binding_of(image.image))
        binding.wrap_u = binding.wrap_v = Wrap.CLAMP
        return bytes(binding)
    texture = sheet_of(image, for_mesh=True)[0]
    if texture is None or texture.released:
        return NO_TEXTURE
    wrap = Wrap.CLAMP if texture.is_target else Wrap.REPEAT
    return bytes(Binding(texture.handle, Filter.LINEAR, wrap, wrap, 1, 1))


def bindings_of(first: Paintable, second: Paintable) -> tuple[bytes, bytes]:
    """For both units at once."""
    sheet = second.sheet(True) if isinstance(second, Image) else None
    binding = binding_of(first)
    if sheet and sheet.texture.released:  # to make room for the first
        raise AllocationError("out of texture memory: a draw's two textures do not fit together")
    return binding, sheet.binding if sheet else binding_of(second)


def content_of(image: object) -> object:
    """Equal for things that look the same on a mesh."""
    return (image.content, image.filter, image.wrap) if isinstance(image, Image) else image
