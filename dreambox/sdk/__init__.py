"""What cart authors share: a thin layer on the machine's public calls. docs/api.md is the manual.

Every draw sets all the VDP state that it needs, so a cart may mix them with calls of its own.
"""

from dreambox.sdk.animation import Animation
from dreambox.sdk.assets import Assets, Sound
from dreambox.sdk.canvas import Canvas
from dreambox.sdk.controls import Controls
from dreambox.sdk.errors import SdkError
from dreambox.sdk.font import Font
from dreambox.sdk.image import Image, Paintable
from dreambox.sdk.mesh import Mesh, Model
from dreambox.sdk.paint import Blend, Color
from dreambox.sdk.programs import ENVIRONMENT, FOG, LIT, MORPH, UNLIT
from dreambox.sdk.saves import load, save
from dreambox.sdk.scene import Fog, Light, Scene
from dreambox.sdk.shapes import box, cone, cylinder, lathe, plane, sphere, surface, torus
from dreambox.sdk.space import Camera, Vector, transform

__all__ = [
    "ENVIRONMENT",
    "FOG",
    "LIT",
    "MORPH",
    "UNLIT",
    "Animation",
    "Assets",
    "Blend",
    "Camera",
    "Canvas",
    "Color",
    "Controls",
    "Fog",
    "Font",
    "Image",
    "Light",
    "Mesh",
    "Model",
    "Paintable",
    "Scene",
    "SdkError",
    "Sound",
    "Vector",
    "box",
    "cone",
    "cylinder",
    "lathe",
    "load",
    "plane",
    "save",
    "sphere",
    "surface",
    "torus",
    "transform",
]
