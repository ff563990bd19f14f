"""A scene's camera, lights and fog as its kernel takes them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pyglm import glm

from dreambox.jit import span_of
from dreambox.sdk.drawing.records import MAX_LAMPS, Lamp, View
from dreambox.sdk.errors import SdkError
from dreambox.sdk.lighting.lights import Fog, Light, PointLight
from dreambox.sdk.paint import rgba
from dreambox.sdk.space import Camera, apply, normalized, xyz

CHANGEABLE = list, bytearray, glm.vec3, glm.vec4, glm.dvec3, glm.ivec3


def make_view(camera: Camera, light: Light, fog: Fog | None, lights: Sequence[PointLight]) -> View:
    if fog and not fog.near < fog.far:
        raise SdkError(f"the fog's near must be less than its far: {fog}")
    if len(lights) > MAX_LAMPS or not all(isinstance(each, PointLight) for each in lights):
        raise SdkError(f"scene.lights is a list of up to {MAX_LAMPS} sdk.PointLight; the sun is scene.light")
    to_view = camera.view.to_list()
    lamps = (each.record(apply(to_view, *xyz(each.position), 1)[:3]) for each in lights)
    towards_light = (-part for part in apply(to_view, *normalized(light.direction), 0))
    return View(
        tuple(number for column in to_view for number in column),
        tuple(number for column in camera.projection.to_list() for number in column),
        (*towards_light, *rgba(light.color), *rgba(light.ambient)[:3], 1),
        *((rgba(fog.color)[:3], fog.near, fog.far) if fog else ((0, 0, 0), 0, 0)),
        camera.far,
        span_of((Lamp * len(lights))(*lamps)),
    )


class _Snapshot:
    """An array as it was, for `==`, which on arrays themselves gives no plain answer."""

    __array_ufunc__ = None

    def __init__(self, array: np.ndarray) -> None:
        self._values = array.tolist()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, np.ndarray) and other.tolist() == self._values


def snapshot(thing: object) -> dict[str, Any] | None:
    """Equal to its `__dict__` until one of its fields is changed, even in place."""
    if thing is None:
        return None
    return {name: _kept(value) for name, value in vars(thing).items()}


def _kept(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _Snapshot(value)
    # Not by copy.copy, which in PyGLM 2.8 leaks.
    remake: Any = type(value)
    return remake(value) if isinstance(value, CHANGEABLE) else value
