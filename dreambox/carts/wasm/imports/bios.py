"""`clock_*`, and the preferences of `bios_*`."""

import math
import struct
from datetime import datetime

from dreambox.carts.wasm.declarations import Ignored, imported
from dreambox.carts.wasm.imports import Imports
from dreambox.carts.wasm.memory import Pointer
from dreambox.errors import DreamboxError
from dreambox.jit import f32, i64
from dreambox.settings import MAX_LANGUAGE_BYTES, VideoOutput

DATETIME = struct.Struct("<H5B")


class BiosImports(Imports):
    @imported
    def clock_getTimestamp(self) -> i64:
        return self.machine.clock.timestamp

    @imported
    def clock_timestampToDatetime(self, timestamp: i64, local: Pointer) -> None:
        local.write(DATETIME.pack(*self.machine.clock.to_datetime(timestamp).timetuple()[:6]))

    @imported
    def clock_datetimeToTimestamp(self, local: Pointer) -> i64:
        fields = DATETIME.unpack(local.read(DATETIME.size))
        try:
            return self.machine.clock.to_timestamp(datetime(*fields))
        except ValueError, OverflowError, OSError:
            raise Ignored("{}-{:02}-{:02} {:02}:{:02}:{:02} is not a date and time".format(*fields)) from None

    @imported
    def bios_getPrefLang(self, code: Pointer) -> None:
        code.write(self.machine.preferences.language.encode() + b"\0")

    @imported
    def bios_setPrefLang(self, code: str) -> None:
        if not code.isprintable() or len(code.encode()) > MAX_LANGUAGE_BYTES:
            raise Ignored(f"a language code is text of at most {MAX_LANGUAGE_BYTES} bytes")
        self.machine.preferences.language = code

    @imported
    def bios_getPrefAudioVolume(self) -> f32:
        return self.machine.preferences.audio_volume

    @imported
    def bios_setPrefAudioVolume(self, volume: f32) -> None:
        if math.isnan(volume):
            raise Ignored("the volume is not a number")
        self.machine.preferences.audio_volume = min(max(volume, 0.0), 1.0)

    @imported
    def bios_getPrefVideoOutput(self) -> int:
        return self.machine.preferences.video_output

    @imported
    def bios_setPrefVideoOutput(self, mode: int) -> None:
        if not 0 <= mode < len(VideoOutput):
            raise Ignored(f"there is no video output {mode}")
        self.machine.preferences.video_output = VideoOutput(mode)

    @imported
    def bios_getPref24HrClock(self) -> bool:
        return self.machine.preferences.clock_24_hour

    @imported
    def bios_setPref24HrClock(self, on: bool) -> None:
        self.machine.preferences.clock_24_hour = on

    @imported
    def bios_savePrefs(self) -> None:
        try:
            self.machine.preferences.save()
        except (DreamboxError, OSError) as error:
            raise Ignored(str(error)) from None
