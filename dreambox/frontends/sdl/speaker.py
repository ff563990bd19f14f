"""Live sound. With no device, or one that has gone away, it plays to nobody."""

import numpy as np

from dreambox.audio import SAMPLE_RATE
from dreambox.frontends import sdl
from dreambox.frontends.sdl import sdl2
from dreambox.frontends.sdl.drift import DEVICE_BUFFER, DriftCorrector, Sound

_SAMPLE_BYTES = 4


def _would_wait() -> bool:
    """On Windows with no device, SDL gives one eight seconds to appear. Other drivers may list too few."""
    return bool(sdl2.SDL_GetCurrentAudioDriver() == b"wasapi" and sdl2.SDL_GetNumAudioDevices(0) == 0)


class Speaker:
    def __init__(self) -> None:
        self._corrector = DriftCorrector()
        self._device = 0
        if sdl.start(sdl2.SDL_INIT_AUDIO) and not _would_wait():
            wanted = sdl2.SDL_AudioSpec(SAMPLE_RATE, sdl2.AUDIO_S16SYS, 2, DEVICE_BUFFER)
            with sdl.quietly():
                self._device = sdl2.SDL_OpenAudioDevice(None, 0, wanted, None, 0)
            sdl2.SDL_PauseAudioDevice(self._device, 0)

    def close(self) -> None:
        device, self._device = self._device, 0
        sdl2.SDL_CloseAudioDevice(device)
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_AUDIO)

    @property
    def queued(self) -> int:
        """Samples that the device has yet to take."""
        return int(sdl2.SDL_GetQueuedAudioSize(self._device)) // _SAMPLE_BYTES

    def play(self, sound: Sound, volume: float = 1) -> None:
        if self._device and sdl2.SDL_GetAudioDeviceStatus(self._device) == sdl2.SDL_AUDIO_PLAYING:
            fitted = self._corrector.fit((sound * volume).astype(np.int16), self.queued)
            sdl2.SDL_QueueAudio(self._device, fitted.tobytes(), fitted.nbytes)
