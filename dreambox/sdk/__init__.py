"""What cart authors share: a thin layer on the machine's public calls. docs/api.md starts the manual.

Every draw sets all the VDP state that it needs, so a cart may mix them with calls of its own.
"""

from dreambox.sdk.assets import Assets
from dreambox.sdk.canvas import Canvas
from dreambox.sdk.collision import Character, FollowCamera, Hit, Piece, Solid
from dreambox.sdk.controls import Controls
from dreambox.sdk.errors import SdkError
from dreambox.sdk.images.animation import Animation
from dreambox.sdk.images.font import Font
from dreambox.sdk.images.image import Image, Paintable
from dreambox.sdk.lighting.lights import Fog, Light, PointLight
from dreambox.sdk.meshes.mesh import Mesh
from dreambox.sdk.meshes.shapes import box, cone, cylinder, lathe, plane, sphere, surface, torus
from dreambox.sdk.models.animator import Animator
from dreambox.sdk.models.model import Model
from dreambox.sdk.models.rig import Pose
from dreambox.sdk.paint import Blend, Color
from dreambox.sdk.programs import ENVIRONMENT, FOG, LIT, MORPH, UNLIT
from dreambox.sdk.saves import load, save
from dreambox.sdk.scene import Scene
from dreambox.sdk.sound import Listener, Music, Sound
from dreambox.sdk.space import Camera, Vector, compose, locate, transform

__all__ = [
    "ENVIRONMENT",
    "FOG",
    "LIT",
    "MORPH",
    "UNLIT",
    "Animation",
    "Animator",
    "Assets",
    "Blend",
    "Camera",
    "Canvas",
    "Character",
    "Color",
    "Controls",
    "Fog",
    "FollowCamera",
    "Font",
    "Hit",
    "Image",
    "Light",
    "Listener",
    "Mesh",
    "Model",
    "Music",
    "Paintable",
    "Piece",
    "PointLight",
    "Pose",
    "Scene",
    "SdkError",
    "Solid",
    "Sound",
    "Vector",
    "box",
    "compose",
    "cone",
    "cylinder",
    "lathe",
    "load",
    "locate",
    "plane",
    "save",
    "sphere",
    "surface",
    "torus",
    "transform",
]
