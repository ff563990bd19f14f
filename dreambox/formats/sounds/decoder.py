"""Decodes a sound file a piece at a time, from any place in it.

This uses miniaudio's C functions, as its package exposes them. The package's Python wrappers cannot seek in
memory or keep a file's own rate, and importing them takes longer than loading a cart's sounds.
"""

import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.formats.errors import FormatError
from dreambox.formats.sounds.kinds import VORBIS, WAV, playable_kind
from dreambox.formats.sounds.ogg import check_vorbis_headers
from dreambox.formats.sounds.wav import FLOATS, INTEGERS, tidy_wav, wav_encoding

MAX_RATE = 384_000
_BLOCK = 1 << 14  # frames
_AS_STORED = 0


def from_floats(values: NDArray[Any]) -> NDArray[np.int16]:
    """From -1 to 1."""
    return np.asarray(np.rint(np.clip(np.nan_to_num(values), -1, 1).astype(float) * 32767), np.int16)


class Decoder:
    """Gives int16, a row for each frame and a column for each channel. A cut file just ends sooner."""

    def __init__(self, data: bytes) -> None:
        from _miniaudio import ffi, lib

        self._ffi, self._lib = ffi, lib
        self.kind = playable_kind(data)
        if self.kind == VORBIS:
            data = data[data.index(b"OggS") :]  # past any ID3 tag
            check_vorbis_headers(data)
        self.encoding, bits = wav_encoding(data) if self.kind == WAV else (None, 0)
        self.is_8_bit = (self.encoding, bits) == (INTEGERS, 8)
        # miniaudio's own rounding of floats depends on where a read begins.
        self._floats = self.kind == VORBIS or self.encoding == FLOATS
        format = lib.ma_format_f32 if self._floats else lib.ma_format_s16
        config = lib.ma_decoder_config_init(format, _AS_STORED, _AS_STORED)
        self._data = data = tidy_wav(data)  # the decoder points into it
        self._decoder = ffi.new("ma_decoder *")
        if lib.ma_decoder_init_memory(data, len(data), ffi.addressof(config), self._decoder):
            raise FormatError(f"its {self.kind} header is damaged or cut short")
        weakref.finalize(self, lib.ma_decoder_uninit, self._decoder)
        self.rate: int = self._decoder.outputSampleRate
        self.channels: int = self._decoder.outputChannels
        self.position = 0  # in frames
        self._is_past_end = False
        if self.kind == VORBIS and self.channels > 2:  # the decoder makes loud noise of 5.1
            raise FormatError(f"it has {self.channels} channels, and Ogg Vorbis must be mono or stereo")
        if not 0 < self.rate <= MAX_RATE:
            raise FormatError(f"its rate is {self.rate:,} Hz, and must be 1 to {MAX_RATE:,}")

    def read(self, count: int) -> NDArray[np.int16]:
        """The next frames. There are none at the end."""
        frames: NDArray[Any] = np.empty((count, self.channels), np.float32 if self._floats else np.int16)
        done = self._ffi.new("ma_uint64 *")
        if not self._is_past_end:
            self._lib.ma_decoder_read_pcm_frames(self._decoder, self._ffi.from_buffer(frames), count, done)
        self.position += done[0]
        return from_floats(frames[: done[0]]) if self._floats else frames[: done[0]]

    def read_stereo(self, count: int) -> NDArray[np.int16]:
        """As `read`. Of surround sound, the front pair keeps its sides and the rest goes in the middle."""
        frames = self.read(count)
        if self.channels <= 2:
            return frames.repeat(2 // self.channels, axis=1)
        front = frames[:, :2]
        rest = frames.sum(axis=1) - front.sum(axis=1)
        return np.asarray((front + rest[:, None] // 2).clip(-32768, 32767), np.int16)

    def blocks(self) -> Iterator[NDArray[np.int16]]:
        """All the rest."""
        while len(block := self.read(_BLOCK)):
            yield block

    def read_mono(self, limit: int) -> NDArray[np.int16]:
        """The mean of the channels. It stops soon after `limit` frames, for the caller to refuse."""
        parts = [np.zeros(0, np.int16)]
        for block in self.blocks():
            parts.append((block.sum(axis=1) // self.channels).astype(np.int16))
            if self.position > limit:
                break
        return np.concatenate(parts)

    def seek(self, frame: int) -> None:
        """Past the end, there is nothing to read."""
        self._is_past_end = bool(self._lib.ma_decoder_seek_to_pcm_frame(self._decoder, frame))
        self.position = frame
