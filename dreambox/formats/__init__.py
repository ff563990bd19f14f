"""Images and animations in files: VBM, GIDF, KTX, DDS and Pillow's formats. docs/formats.md is the manual.

Readers take bytes and writers give bytes. What is wrong with either raises a `FormatError`.
"""

from dreambox.formats.errors import FormatError
from dreambox.formats.pictures.containers import describe, read_picture
from dreambox.formats.pictures.conversion import convert
from dreambox.formats.pictures.files.dds import read_dds, write_dds
from dreambox.formats.pictures.files.gidf import Bundle, read_gidf, write_gidf
from dreambox.formats.pictures.files.ktx import read_ktx, write_ktx
from dreambox.formats.pictures.files.vbm import read_vbm, write_vbm
from dreambox.formats.pictures.picture import DEFAULT_FPS, Picture
from dreambox.formats.pictures.pixels import PixelFormat

__all__ = [
    "DEFAULT_FPS",
    "Bundle",
    "FormatError",
    "Picture",
    "PixelFormat",
    "convert",
    "describe",
    "read_dds",
    "read_gidf",
    "read_ktx",
    "read_picture",
    "read_vbm",
    "write_dds",
    "write_gidf",
    "write_ktx",
    "write_vbm",
]
