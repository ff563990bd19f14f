"""A windowless OpenGL context on Mesa's software driver, through ctypes."""

import ctypes
import os
from collections.abc import Callable
from contextlib import closing
from functools import cache
from typing import Any

from dreambox.errors import DreamboxError

EGL_PLATFORM_SURFACELESS, EGL_OPENGL_API, EGL_NONE = 0x31DD, 0x30A2, 0x3038
EGL_MAJOR_VERSION, EGL_MINOR_VERSION, EGL_PROFILE_MASK, EGL_CORE_PROFILE = 0x3098, 0x30FB, 0x30FD, 1

RENDERER, VERSION = 0x1F01, 0x1F02
VERTEX_SHADER, FRAGMENT_SHADER, LINK_STATUS = 0x8B31, 0x8B30, 0x8B82
BYTE, UNSIGNED_BYTE, FLOAT = 0x1400, 0x1401, 0x1406
LINES, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP = 1, 3, 4, 5
TEXTURE_2D, RGBA, RGBA8, DEPTH_COMPONENT32F = 0x0DE1, 0x1908, 0x8058, 0x8CAC
MAG_FILTER, MIN_FILTER, WRAP_S, WRAP_T, MAX_LEVEL = 0x2800, 0x2801, 0x2802, 0x2803, 0x813D
NEAREST, LINEAR, REPEAT = 0x2600, 0x2601, 0x2901
MIPMAP_NEAREST = 0x100  # added to a filter
FRAMEBUFFER, COLOR_ATTACHMENT0, DEPTH_ATTACHMENT = 0x8D40, 0x8CE0, 0x8D00
COLOR, DEPTH, COLOR_BUFFER_BIT = 0x1800, 0x1801, 0x4000
CULL_FACE, DEPTH_TEST, BLEND, SCISSOR_TEST, DEPTH_CLAMP = 0xB44, 0xB71, 0xBE2, 0xC11, 0x864F
ZERO, ONE, FUNC_ADD, ALWAYS, CCW = 0, 1, 0x8006, 0x207, 0x901
LOWER_LEFT, ZERO_TO_ONE = 0x8CA1, 0x935F
SYNC_GPU_COMMANDS_COMPLETE = 0x9117

Pointer = ctypes.c_void_p


class MesaMissing(DreamboxError):
    def __init__(self, cause: object) -> None:
        super().__init__(
            f"Mesa is missing ({cause}); on Debian, install libegl1 libegl-mesa0 libgl1-mesa-dri"
        )


@cache
def _egl() -> ctypes.CDLL:
    # The cache would only shorten the warm-up, and it lies in the user's home.
    os.environ.update(LIBGL_ALWAYS_SOFTWARE="1", MESA_SHADER_CACHE_DISABLE="true")
    try:
        egl = ctypes.CDLL("libEGL.so.1")
    except OSError as error:
        raise MesaMissing(error) from None
    for name in ("eglGetPlatformDisplay", "eglCreateContext", "eglGetProcAddress"):
        getattr(egl, name).restype = Pointer
    return egl


class Context:
    """It is current from when it is made."""

    def __init__(self) -> None:
        egl = _egl()
        self._display = Pointer(egl.eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS, None, None))
        egl.eglInitialize(self._display, None, None)
        egl.eglBindAPI(EGL_OPENGL_API)
        wanted = EGL_MAJOR_VERSION, 4, EGL_MINOR_VERSION, 5, EGL_PROFILE_MASK, EGL_CORE_PROFILE, EGL_NONE
        self._context = Pointer(egl.eglCreateContext(self._display, None, None, (ctypes.c_int * 7)(*wanted)))
        if not self._context or not egl.eglMakeCurrent(self._display, None, None, self._context):
            raise MesaMissing("EGL gives no OpenGL 4.5 context")

    def close(self) -> None:
        _egl().eglMakeCurrent(self._display, None, None, None)
        _egl().eglDestroyContext(self._display, self._context)


@cache
def function(name: str, returns: Any = None) -> Callable[..., Any]:
    return ctypes.CFUNCTYPE(returns)(_egl().eglGetProcAddress(b"gl" + name.encode()))


def create(kind: str, *target: int) -> int:
    name = ctypes.c_uint()
    function("Create" + kind)(*target, 1, ctypes.byref(name))
    return name.value


def link(vertex: str, fragment: str) -> int:
    program: int = function("CreateProgram", ctypes.c_uint)()
    for stage, source in ((VERTEX_SHADER, vertex), (FRAGMENT_SHADER, fragment)):
        shader = function("CreateShader", ctypes.c_uint)(stage)
        function("ShaderSource")(shader, 1, ctypes.byref(ctypes.c_char_p(source.encode())), None)
        function("CompileShader")(shader)
        function("AttachShader")(program, shader)
    function("LinkProgram")(program)
    linked = ctypes.c_int()
    function("GetProgramiv")(program, LINK_STATUS, ctypes.byref(linked))
    if not linked:
        raise RuntimeError(f"shaders did not link:\n{vertex}\n{fragment}")
    return program


def describe() -> str:
    """The driver and its version. Raises `MesaMissing`."""
    with closing(Context()):
        return ", ".join(
            function("GetString", ctypes.c_char_p)(name).decode() for name in (RENDERER, VERSION)
        )
