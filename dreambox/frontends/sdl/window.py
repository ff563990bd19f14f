"""A resizable window that letterboxes a picture above a bar, and reports the keyboard and the mouse."""

import ctypes
import os
from pathlib import Path
from typing import Any

from dreambox.devices.screen import HEIGHT, WIDTH
from dreambox.errors import DreamboxError
from dreambox.frontends import sdl
from dreambox.frontends.recording.pictures import Picture
from dreambox.frontends.sdl import sdl2
from dreambox.frontends.sdl.display import BAR_HEIGHT, lacks_gpu
from dreambox.frontends.sdl.window_input import WindowInput
from dreambox.input.controls import Event
from dreambox.plumbing import exported


class Window:
    """It needs `start_display` first. Only with `typing` do key events carry their characters."""

    def __init__(self, size: tuple[int, int], smooth: bool, typing: bool = False) -> None:
        self.smooth = smooth
        self.close_requested = self.bar_clicked = False
        self.needs_redraw = True
        self.dropped: Path | None = None
        centre, flags = sdl2.SDL_WINDOWPOS_CENTERED, sdl2.SDL_WINDOW_RESIZABLE | sdl2.SDL_WINDOW_ALLOW_HIGHDPI
        if lacks_gpu():
            # Emulated OpenGL takes three to four times the processor time of SDL's own scaler, and 90 MB.
            sdl2.SDL_SetHint(sdl2.SDL_HINT_RENDER_DRIVER, b"software")
            sdl2.SDL_SetHint(sdl2.SDL_HINT_FRAMEBUFFER_ACCELERATION, b"0")
        else:
            sdl2.SDL_SetHint(sdl2.SDL_HINT_RENDER_VSYNC, b"1")
        # Hidden until it has a renderer, for which SDL may have to make the window anew.
        title = exported.title().encode(errors="replace")
        self._window = _made(
            sdl2.SDL_CreateWindow(title, centre, centre, *size, flags | sdl2.SDL_WINDOW_HIDDEN)
        )
        if exported.IS_EXPORTED:
            self._set_icon(exported.contents() / exported.ICON)
        with sdl.quietly():
            renderer = sdl2.SDL_CreateRenderer(self._window, -1, 0)
        self._renderer = _made(renderer)
        sdl2.SDL_ShowWindow(self._window)
        self.set_typing(typing)
        self._picture, self._bar = _Pane(self._renderer), _Pane(self._renderer)
        self._input = WindowInput(self._locate)

    def close(self) -> None:
        sdl2.SDL_DestroyRenderer(self._renderer)
        sdl2.SDL_DestroyWindow(self._window)
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_VIDEO)

    @property
    def size(self) -> tuple[int, int]:
        """In real pixels, of which a dense screen has several to each of the mouse's."""
        return _pair(sdl2.SDL_GetRendererOutputSize, self._renderer)

    @property
    def magnification(self) -> float:
        """How many times the console's screen fits."""
        width, height = self.size
        return min(width / WIDTH, height / HEIGHT)

    @property
    def bar_size(self) -> tuple[int, int]:
        width, height = self.size
        return width, max(round(BAR_HEIGHT * min(width / WIDTH, height / (HEIGHT + BAR_HEIGHT))), 1)

    @property
    def is_fullscreen(self) -> bool:
        return bool(sdl2.SDL_GetWindowFlags(self._window) & sdl2.SDL_WINDOW_FULLSCREEN)

    def toggle_fullscreen(self) -> None:
        mode = 0 if self.is_fullscreen else sdl2.SDL_WINDOW_FULLSCREEN_DESKTOP
        sdl2.SDL_SetWindowFullscreen(self._window, mode)

    def set_title(self, title: str) -> None:
        sdl2.SDL_SetWindowTitle(self._window, title.encode(errors="replace"))

    def set_typing(self, on: bool) -> None:
        """While it is on, a held key may bring up an input method."""
        if on != bool(sdl2.SDL_IsTextInputActive()):
            (sdl2.SDL_StartTextInput if on else sdl2.SDL_StopTextInput)()

    def capture_mouse(self, on: bool) -> None:
        if on != bool(sdl2.SDL_GetRelativeMouseMode()):
            sdl2.SDL_SetRelativeMouseMode(on)

    def draw(self, picture: Picture, bar: Picture | None = None) -> None:
        """A bar, of `bar_size`, covers nothing: where there is no room for it, the picture shrinks."""
        (width, height), (rows, columns, _) = self.size, picture.shape
        bar_height = self.bar_size[1]
        with_bar = min(width / columns, (height - bar_height) / rows)
        zoom = min(width / columns, height / rows) if bar is None else with_bar
        across, down = max(round(columns * zoom), 1), max(round(rows * zoom), 1)
        # Where there is room, the picture keeps its place as the bar comes and goes.
        top = (height - down - bar_height * (zoom == with_bar)) // 2
        sdl2.SDL_RenderClear(self._renderer)
        self._picture.draw(picture, sdl2.SDL_Rect((width - across) // 2, top, across, down), self.smooth)
        self._bar.place = sdl2.SDL_Rect(0, top + down, width, bar_height)
        if bar is not None:
            self._bar.draw(bar, self._bar.place, smooth=False)
        sdl2.SDL_RenderPresent(self._renderer)
        self.needs_redraw = False

    def poll(self) -> list[Event]:
        """What has happened since the last call. Mouse positions are in the picture's pixels."""
        sdl2.SDL_PumpEvents()
        found: list[Event] = []
        for event in sdl.events(sdl2.SDL_FIRSTEVENT, sdl2.SDL_JOYAXISMOTION - 1):
            if event.type == sdl2.SDL_QUIT:
                self.close_requested = True
            elif event.type == sdl2.SDL_WINDOWEVENT:
                self.needs_redraw = True
            elif event.type == sdl2.SDL_MOUSEBUTTONDOWN and self._is_on_bar(event.button):
                self.bar_clicked = True
            else:
                self._input.translate(event, found)
        for event in sdl.events(sdl2.SDL_FINGERDOWN, sdl2.SDL_LASTEVENT):
            if event.type == sdl2.SDL_RENDER_DEVICE_RESET:
                self._picture.size = self._bar.size = (1, 1)
                self.needs_redraw = True
            elif event.type == sdl2.SDL_DROPFILE:
                self.dropped = Path(os.fsdecode(event.drop.file))
        return found

    def _set_icon(self, path: Path) -> None:
        from PIL import Image

        with Image.open(path) as image:
            pixels, layout = image.tobytes(), (*image.size, 32, 4 * image.width, sdl2.SDL_PIXELFORMAT_RGBA32)
        surface = sdl2.SDL_CreateRGBSurfaceWithFormatFrom(pixels, *layout)
        sdl2.SDL_SetWindowIcon(self._window, surface)
        sdl2.SDL_FreeSurface(surface)

    def _in_real_pixels(self, x: int, y: int) -> tuple[int, int]:
        (width, height), (across, down) = self.size, _pair(sdl2.SDL_GetWindowSize, self._window)
        return x * width // across, y * height // down

    def _is_on_bar(self, at: Any) -> bool:
        point = sdl2.SDL_Point(*self._in_real_pixels(at.x, at.y))
        return not sdl2.SDL_GetRelativeMouseMode() and bool(sdl2.SDL_PointInRect(point, self._bar.place))

    def _locate(self, x: int, y: int) -> tuple[int, int]:
        (x, y), (width, height), place = self._in_real_pixels(x, y), self._picture.size, self._picture.place
        x, y = (x - place.x) * width // place.w, (y - place.y) * height // place.h
        return max(0, min(x, width - 1)), max(0, min(y, height - 1))


class _Pane:
    """A texture, and where it was last drawn."""

    def __init__(self, renderer: Any) -> None:
        self.size = (1, 1)
        self.place = sdl2.SDL_Rect(-1, -1, 1, 1)
        self._renderer = renderer
        self._texture: Any = None

    def draw(self, picture: Picture, place: Any, smooth: bool) -> None:
        height, width, _ = picture.shape
        if not self._texture or (width, height) != self.size:
            sdl2.SDL_DestroyTexture(self._texture)
            kind = sdl2.SDL_PIXELFORMAT_RGB24, sdl2.SDL_TEXTUREACCESS_STREAMING
            self._texture = _made(sdl2.SDL_CreateTexture(self._renderer, *kind, width, height))
        self.size, self.place = (width, height), place
        mode = sdl2.SDL_ScaleModeLinear if smooth else sdl2.SDL_ScaleModeNearest
        sdl2.SDL_SetTextureScaleMode(self._texture, mode)
        sdl2.SDL_UpdateTexture(self._texture, None, picture.ctypes.data, picture.strides[0])
        sdl2.SDL_RenderCopy(self._renderer, self._texture, None, place)


def _pair(ask: Any, thing: Any) -> tuple[int, int]:
    first, second = ctypes.c_int(), ctypes.c_int()
    ask(thing, first, second)
    return max(first.value, 1), max(second.value, 1)


def _made(pointer: Any) -> Any:
    if not pointer:
        raise DreamboxError(f"the window cannot show the picture: {sdl.last_error()}")
    return pointer
