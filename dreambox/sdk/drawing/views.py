"""A scene's camera, lights and fog as its kernel takes them."""

from contextlib import suppress
from itertools import chain, zip_longest
from typing import Any, NamedTuple

import numpy as np
from pyglm import glm

from dreambox.jit import span_of
from dreambox.sdk.drawing.records import MAX_LAMPS, Lamp, View
from dreambox.sdk.errors import SdkError, check_kind
from dreambox.sdk.lighting.lights import Fog, Light, PointLight
from dreambox.sdk.meshes.vertices import along
from dreambox.sdk.paint import rgba
from dreambox.sdk.space import Camera, Floats3, apply, normalized, xyz

LAMP = np.dtype(Lamp)
CHANGEABLE = list, bytearray, glm.vec3, glm.vec4, glm.dvec3, glm.ivec3


class _Packed(NamedTuple):
    """A point light as it was when its lamp was made."""

    fields: dict[str, Any] | None
    lamp: bytes
    position: Floats3


class Views:
    """Makes a view again only when something in it has changed, and each lamp only when its light has."""

    def __init__(self) -> None:
        self._view = View()
        self._made_from: tuple[Any, ...] = ()
        self._fields_of_lights: list[dict[str, Any]] = []
        self._packed: list[_Packed] = []
        self._lamps, self._positions = np.zeros(0, LAMP), np.zeros((0, 3))

    def current(self, camera: Camera, light: Light, fog: Fog | None, lights: list[PointLight]) -> View:
        now = camera.__dict__, light.__dict__, fog and fog.__dict__, lights, self._fields_of_lights
        try:
            if self._made_from == now:
                return self._view
            known_lights = self._made_from[3:] if self._made_from[3:] == now[3:] else ()
        except ValueError:  # a field has become an array
            known_lights = ()
        self._made_from = ()  # in case what follows fails
        known_lights = known_lights or self._take_lights(lights)
        self._view = self._make(camera, light, fog)
        self._made_from = *map(_snapshot, (camera, light, fog)), *known_lights
        return self._view

    def _take_lights(self, lights: list[PointLight]) -> tuple[Any, ...]:
        if len(lights) > MAX_LAMPS or not all(isinstance(each, PointLight) for each in lights):
            raise SdkError(
                f"scene.lights is a list of up to {MAX_LAMPS} sdk.PointLight; the sun is scene.light"
            )
        self._packed = [_pack(*pair) for pair in zip_longest(lights, self._packed[: len(lights)])]
        self._lamps = np.frombuffer(b"".join(each.lamp for each in self._packed), LAMP)
        self._positions = np.reshape([each.position for each in self._packed], (-1, 3))
        self._fields_of_lights = [*map(vars, lights)]
        return lights[:], [each.fields for each in self._packed]

    def _make(self, camera: Camera, light: Light, fog: Fog | None) -> View:
        check_kind(light, Light, "point lights go in scene.lights, and scene.light")
        if fog and not fog.near < fog.far:
            raise SdkError(f"the fog's near must be less than its far: {fog}")
        to_view, lamps = camera.view.to_list(), self._lamps.copy()
        if len(lamps):
            axes = np.array(to_view)[:, :3]
            lamps["position"] = along(axes, self._positions) + axes[3]
        towards_light = (-part for part in apply(to_view, *normalized(light.direction), 0))
        return View(
            tuple(chain(*to_view)),
            tuple(chain(*camera.projection.to_list())),
            (*towards_light, *rgba(light.color), *rgba(light.ambient)[:3], 1),
            *((rgba(fog.color)[:3], fog.near, fog.far) if fog else ((0, 0, 0), 0, 0)),
            camera.far,
            span_of(lamps),
        )


def _pack(light: PointLight, before: _Packed | None) -> _Packed:
    with suppress(ValueError):  # a field has become an array
        if before and before.fields == vars(light):
            return before
    return _Packed(_snapshot(light), bytes(light.record()), xyz(light.position))


class _KeptArray:
    """An array as it was, for `==`, which on arrays themselves gives no plain answer."""

    __array_ufunc__ = None

    def __init__(self, array: np.ndarray) -> None:
        self._values = array.tolist()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, np.ndarray) and other.tolist() == self._values


def _snapshot(thing: object) -> dict[str, Any] | None:
    """Equal to its `__dict__` until one of its fields is changed, even in place."""
    if thing is None:
        return None
    return {name: _kept(value) for name, value in vars(thing).items()}


def _kept(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _KeptArray(value)
    # Not by copy.copy, which in PyGLM 2.8 leaks.
    remake: Any = type(value)
    return remake(value) if isinstance(value, CHANGEABLE) else value
