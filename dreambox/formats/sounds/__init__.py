"""Sound files become arrays here: WAV, AIFF, FLAC, Ogg Vorbis and MP3, and the samples of an SF3 SoundFont.

The decoders are miniaudio's, in C, and were not written for hostile input. So nothing that a WebAssembly cart
or a save state supplies may come here. Those of Vorbis and MP3 work in floats, and may round a sample
differently on another kind of CPU; how many samples there are never differs.
"""

from dreambox.formats.sounds.decoder import Decoder
from dreambox.formats.sounds.kinds import sound_kind
from dreambox.formats.sounds.loops import Loop, read_loop
from dreambox.formats.sounds.sf3 import expand_soundfont

__all__ = ["Decoder", "Loop", "expand_soundfont", "read_loop", "sound_kind"]
