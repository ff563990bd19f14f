"""Pictures of any size, on a VDP whose textures have sides that are powers of two.

A mesh needs the picture stretched over a whole texture, so that it can tile. A sprite needs it in a
corner of one, so that its pixels stay exact. Each form is uploaded when it is first drawn.
"""

from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dreambox.formats import Picture
from dreambox.formats.errors import naming
from dreambox.formats.picture import Transparency
from dreambox.machine import Machine
from dreambox.sdk.errors import SdkError
from dreambox.vdp import AllocationError, Filter, Texture, TextureFormat, Vdp, Wrap

if TYPE_CHECKING:
    import PIL.Image

Pixels: TypeAlias = "Picture | PIL.Image.Image | ArrayLike"
MAX_BYTES = 4 << 20  # half of texture memory: a larger picture is reduced
MAX_SIDE = 4096


class Sheet(NamedTuple):
    """A texture, and the fractions of its width and height that a picture covers."""

    texture: Texture
    u: float = 1
    v: float = 1


class Options(TypedDict, total=False):
    """The keywords of `Image`, for those who pass them on."""

    smooth: bool
    wrap: Wrap
    mipmap: bool
    name: str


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

    `smooth=False` keeps pixels square. `wrap` is what a mesh shows beyond the edges.
    """

    def __init__(
        self,
        machine: Machine,
        pixels: Pixels,
        *,
        smooth: bool = True,
        wrap: Wrap = Wrap.REPEAT,
        mipmap: bool = True,
        name: str = "an image",
    ) -> None:
        self._vdp, self._picture, self._mipmap = machine.vdp, as_picture(pixels), mipmap
        self.width, self.height, self.name = self._picture.width, self._picture.height, name
        self.filter, self.wrap = Filter.LINEAR if smooth else Filter.NEAREST, wrap
        self._forms: dict[bool, Sheet] = {}

    @cached_property
    def transparent(self) -> bool:
        return self._picture.transparency() is not Transparency.OPAQUE

    @property
    def texture(self) -> Texture:
        """For a cart's own VDP calls."""
        return self.sheet(for_mesh=True).texture

    def sheet(self, for_mesh: bool) -> Sheet:
        if for_mesh not in self._forms:
            self._forms[for_mesh] = self._make_form(for_mesh)
        return self._forms[for_mesh]

    def release(self) -> None:
        """Give back its texture memory, until it is next drawn."""
        for sheet in set(self._forms.values()):
            self._vdp.release_texture(sheet.texture)
        self._forms.clear()

    def _make_form(self, for_mesh: bool) -> Sheet:
        with naming(self.name):
            picture, u, v = self._fitted(for_mesh)
        texture = self._allocate(picture.width, picture.height, picture.format.name, picture.levels > 1)
        self._fill(texture, picture)
        return Sheet(texture, u, v)

    def _fill(self, texture: Texture, picture: Picture) -> None:
        self._upload(texture, picture.frames[0])

    def _upload(self, texture: Texture, levels: list[bytes]) -> None:
        for level, data in enumerate(levels):
            self._vdp.set_texture_data(texture, data, level)

    def _allocate(self, width: int, height: int, format: str, mipmap: bool) -> Texture:
        try:
            return self._vdp.alloc_texture(width, height, TextureFormat[format], mipmap=mipmap)
        except AllocationError as error:
            raise AllocationError(f"{self.name}: {error}") from None

    def _fitted(self, for_mesh: bool) -> tuple[Picture, float, float]:
        """The picture as a texture takes it, and how much of that it covers."""
        picture, mipmap = self._picture.for_vdp(), for_mesh and self._mipmap
        # Stretching may go to the nearest power of two, and not the next, if the picture is smooth.
        slack = 3 if for_mesh and self.filter is Filter.LINEAR else 4
        width, height = (power_of_two(-(-side * slack // 4)) for side in (self.width, self.height))
        budget = MAX_BYTES * 3 // 4 if mipmap else MAX_BYTES
        u = v = 1.0
        if (
            (width, height) != (self.width, self.height)
            or picture.format.byte_count(width, height) > budget
            or max(width, height) > MAX_SIDE
        ):
            size = self.width, self.height
            while 4 * width * height > budget or max(width, height) > MAX_SIDE:
                size = width, height = max(1, width // 2), max(1, height // 2)
            size = (width, height) if for_mesh else size
            padding = (0, height - size[1]), (0, width - size[0]), (0, 0)
            frames = (self._resized(picture.rgba(frame), size) for frame in range(len(picture.frames)))
            picture = Picture.from_rgba(np.pad(frame, padding, "edge") for frame in frames)
            u, v = size[0] / width, size[1] / height
        return picture.with_mipmaps() if mipmap else picture.without_mipmaps(), u, v

    def _resized(self, pixels: NDArray[np.uint8], size: tuple[int, int]) -> NDArray[np.uint8]:
        from PIL import Image as pillow

        blocky = self.filter is Filter.NEAREST
        method = pillow.Resampling.NEAREST if blocky else pillow.Resampling.BICUBIC
        return np.asarray(pillow.fromarray(pixels).resize(size, method))


Paintable = Image | Texture | None


def sheet_of(image: Paintable, for_mesh: bool) -> tuple[Texture | None, float, float]:
    if isinstance(image, Image):
        return image.sheet(for_mesh)
    if image is None or isinstance(image, Texture):
        return image, 1, 1
    raise SdkError(f"expected an sdk.Image or a VDP texture, not {image!r}: load a file with Assets.image")


def bind(vdp: Vdp, unit: int, image: Paintable) -> tuple[float, float]:
    """For a mesh. It gives the scale for texture coordinates."""
    texture, u, v = sheet_of(image, for_mesh=True)
    vdp.bind_texture_slot(unit, texture)
    if isinstance(image, Image):
        vdp.set_sample_params_slot(unit, image.filter, image.wrap, image.wrap)
    elif image is not None:
        wrap = Wrap.CLAMP if image.is_target else Wrap.REPEAT
        vdp.set_sample_params_slot(unit, Filter.LINEAR, wrap, wrap)
    return u, v
