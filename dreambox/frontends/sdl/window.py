"""A resizable window that letterboxes a picture, and reports the keyboard and the mouse."""

import os
import sys
from pathlib import Path
from typing import Any

from dreambox.errors import DreamboxError
from dreambox.frontends import sdl
from dreambox.frontends.recording.pictures import Picture
from dreambox.frontends.sdl import sdl2
from dreambox.input.controls import Event, KeyEvent
from dreambox.input.mouse import MouseState

_UNSEEN_DRIVERS = (b"offscreen", b"dummy", b"evdev")
_GPU_DEVICES = ("/dev/dri", "/dev/nvidiactl", "/dev/dxg")
_CONTROL_CHARACTERS = (8, 9, 13, 27)


def start_display(required: bool) -> bool:
    """Whether there is one. SDL falls back to a driver that shows nothing, which counts only if asked for."""
    for desktop in ("X11", "WAYLAND"):  # or the task bar says "python"
        os.environ.setdefault(f"SDL_VIDEO_{desktop}_WMCLASS", "dreambox")
    if sdl.start(sdl2.SDL_INIT_VIDEO):
        if sdl2.SDL_GetCurrentVideoDriver() not in _UNSEEN_DRIVERS or os.environ.get("SDL_VIDEODRIVER"):
            return True
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_VIDEO)
    if required:
        raise DreamboxError(
            "there is no display for a window; use --headless, or --frames N --screenshot F.png for a picture"
        )
    return False


def _lacks_gpu() -> bool:
    driver = sdl2.SDL_GetCurrentVideoDriver()
    if driver == b"x11" and sys.platform == "linux":
        return not any(Path(device).exists() for device in _GPU_DEVICES)
    return driver in _UNSEEN_DRIVERS


class Window:
    """It needs `start_display` first. Only with `typing` do key events carry their characters."""

    def __init__(self, size: tuple[int, int], smooth: bool, typing: bool = False) -> None:
        self.close_requested = False
        self.needs_redraw = True
        centre, flags = sdl2.SDL_WINDOWPOS_CENTERED, sdl2.SDL_WINDOW_RESIZABLE | sdl2.SDL_WINDOW_ALLOW_HIGHDPI
        sdl2.SDL_SetHint(sdl2.SDL_HINT_RENDER_SCALE_QUALITY, b"linear" if smooth else b"nearest")
        if _lacks_gpu():
            # Emulated OpenGL takes three to four times the processor time of SDL's own scaler, and 90 MB.
            sdl2.SDL_SetHint(sdl2.SDL_HINT_RENDER_DRIVER, b"software")
            sdl2.SDL_SetHint(sdl2.SDL_HINT_FRAMEBUFFER_ACCELERATION, b"0")
        else:
            sdl2.SDL_SetHint(sdl2.SDL_HINT_RENDER_VSYNC, b"1")
        # Hidden until it has a renderer, for which SDL may have to make the window anew.
        self._window = _made(
            sdl2.SDL_CreateWindow(b"dreambox", centre, centre, *size, flags | sdl2.SDL_WINDOW_HIDDEN)
        )
        with sdl.quietly():
            renderer = sdl2.SDL_CreateRenderer(self._window, -1, 0)
        self._renderer = _made(renderer)
        sdl2.SDL_ShowWindow(self._window)
        if not typing:
            sdl2.SDL_StopTextInput()  # or a held key may bring up an input method
        self._texture: Any = None
        self._picture_size = (1, 1)
        self._mouse = MouseState()
        self._typed: dict[str, int] = {}

    def close(self) -> None:
        sdl2.SDL_DestroyRenderer(self._renderer)
        sdl2.SDL_DestroyWindow(self._window)
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_VIDEO)

    def set_title(self, title: str) -> None:
        sdl2.SDL_SetWindowTitle(self._window, title.encode(errors="replace"))

    def toggle_fullscreen(self) -> None:
        was_full = sdl2.SDL_GetWindowFlags(self._window) & sdl2.SDL_WINDOW_FULLSCREEN
        sdl2.SDL_SetWindowFullscreen(self._window, 0 if was_full else sdl2.SDL_WINDOW_FULLSCREEN_DESKTOP)

    def draw(self, picture: Picture) -> None:
        height, width, _ = picture.shape
        if not self._texture or (width, height) != self._picture_size:
            self._make_texture(width, height)
        sdl2.SDL_UpdateTexture(self._texture, None, picture.ctypes.data, picture.strides[0])
        sdl2.SDL_RenderClear(self._renderer)
        sdl2.SDL_RenderCopy(self._renderer, self._texture, None, None)
        sdl2.SDL_RenderPresent(self._renderer)
        self.needs_redraw = False

    def poll(self) -> list[Event]:
        """What has happened since the last call. Mouse positions are in the picture's pixels."""
        sdl2.SDL_PumpEvents()
        found: list[Event] = []
        for event in sdl.events(sdl2.SDL_FIRSTEVENT, sdl2.SDL_JOYAXISMOTION - 1):
            match event.type:
                case sdl2.SDL_QUIT:
                    self.close_requested = True
                case sdl2.SDL_WINDOWEVENT:
                    self.needs_redraw = True
                case sdl2.SDL_KEYDOWN | sdl2.SDL_KEYUP:
                    found.append(self._key(event.key))
                case sdl2.SDL_TEXTINPUT:
                    self._add_text(found, event.text.text.decode(errors="replace"))
                case sdl2.SDL_MOUSEMOTION:
                    found.append(self._point(event.motion, self._mouse.buttons))
                case sdl2.SDL_MOUSEBUTTONDOWN | sdl2.SDL_MOUSEBUTTONUP if event.button.button <= 3:
                    bit = 1 << (event.button.button - 1)
                    found.append(
                        self._point(event.button, self._mouse.buttons & ~bit | bit * event.button.state)
                    )
                case sdl2.SDL_MOUSEWHEEL if event.wheel.y:
                    found.append(self._mouse._replace(scroll=event.wheel.y))
        for event in sdl.events(sdl2.SDL_FINGERDOWN, sdl2.SDL_LASTEVENT):
            if event.type == sdl2.SDL_RENDER_DEVICE_RESET:
                self._make_texture(*self._picture_size)
        return found

    def _make_texture(self, width: int, height: int) -> None:
        sdl2.SDL_DestroyTexture(self._texture)
        kind = sdl2.SDL_PIXELFORMAT_RGB24, sdl2.SDL_TEXTUREACCESS_STREAMING
        self._texture = _made(sdl2.SDL_CreateTexture(self._renderer, *kind, width, height))
        self._picture_size = width, height
        sdl2.SDL_RenderSetLogicalSize(self._renderer, width, height)

    def _key(self, key: Any) -> KeyEvent:
        name = sdl2.SDL_GetScancodeName(key.keysym.scancode).decode().lower()
        character = key.keysym.sym if key.keysym.sym in _CONTROL_CHARACTERS else 0
        if not key.state:
            character = self._typed.pop(name, character)
        return KeyEvent(name, bool(key.state), character, bool(key.repeat))

    def _add_text(self, found: list[Event], text: str) -> None:
        """SDL reports what a key typed just after the key itself."""
        for character in map(ord, text):
            if found and isinstance(key := found[-1], KeyEvent) and key.down and not key.character:
                found[-1] = key._replace(character=character)
                self._typed[key.name] = character
            else:
                found += [KeyEvent("", True, character), KeyEvent("", False, character)]

    def _point(self, at: Any, buttons: int) -> MouseState:
        width, height = self._picture_size
        self._mouse = MouseState(max(0, min(at.x, width - 1)), max(0, min(at.y, height - 1)), buttons)
        return self._mouse


def _made(pointer: Any) -> Any:
    if not pointer:
        raise DreamboxError(f"the window cannot show the picture: {sdl.last_error()}")
    return pointer
