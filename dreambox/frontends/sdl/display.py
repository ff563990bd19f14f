"""The screen that windows open on, if there is one."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from dreambox.devices.screen import HEIGHT, WIDTH
from dreambox.errors import DreamboxError
from dreambox.frontends import sdl
from dreambox.frontends.sdl import sdl2
from dreambox.plumbing import exported

BAR_HEIGHT = 22  # of the strip under the picture, when that is HEIGHT high
_MOST_OF_THE_SCREEN = 0.95  # a title bar needs the rest
_UNSEEN_DRIVERS = (b"offscreen", b"dummy", b"evdev")
_GPU_DEVICES = ("/dev/dri", "/dev/nvidiactl", "/dev/dxg")
_INPUT_DEVICES = Path("/proc/bus/input/devices")
_DEVICE_CLASSES = {"mouse": 1, "kbd": 2}  # SDL's, by the kernel's handler


def start_display(required: bool) -> bool:
    """Whether there is one. SDL falls back to a driver that shows nothing, which counts only if asked for."""
    for desktop in ("X11", "WAYLAND"):  # or the task bar says "python"
        os.environ.setdefault(f"SDL_VIDEO_{desktop}_WMCLASS", exported.title())
    with suppress(OSError):  # it is not Linux
        os.environ.setdefault("SDL_EVDEV_DEVICES", evdev_devices(_INPUT_DEVICES.read_text(errors="replace")))
    if sdl.start(sdl2.SDL_INIT_VIDEO):
        if sdl2.SDL_GetCurrentVideoDriver() not in _UNSEEN_DRIVERS or os.environ.get("SDL_VIDEODRIVER"):
            return True
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_VIDEO)
    if required:
        raise DreamboxError(
            "there is no display for a window; use --headless, or --frames N --screenshot F.png for a picture"
        )
    return False


def evdev_devices(listing: str) -> str:
    """With no desktop, SDL reads keyboards and mice itself. Ours has no udev, and must be told of them."""
    devices = []
    for handlers in re.findall(r"^H: Handlers=(.*)", listing, re.MULTILINE):
        if kind := sum(number for handler, number in _DEVICE_CLASSES.items() if handler in handlers):
            devices += [f"{kind}:/dev/input/{name}" for name in re.findall(r"event\d+", handlers)]
    return ",".join(devices)


def lacks_gpu() -> bool:
    driver = sdl2.SDL_GetCurrentVideoDriver()
    if driver == b"x11" and sys.platform == "linux":
        return not any(Path(device).exists() for device in _GPU_DEVICES)
    return driver in _UNSEEN_DRIVERS


def suitable_size() -> tuple[int, int]:
    """The largest window that fits, in steps of half the console's screen."""
    room = sdl2.SDL_Rect()
    sdl2.SDL_GetDisplayUsableBounds(0, room)
    fit = min(room.w / WIDTH, room.h * _MOST_OF_THE_SCREEN / (HEIGHT + BAR_HEIGHT))
    halves = max(int(2 * fit), 2)
    return WIDTH * halves // 2, (HEIGHT + BAR_HEIGHT) * halves // 2
