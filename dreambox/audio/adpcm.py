"""IMA ADPCM."""

import numpy as np

from dreambox.jit import Span, i16, kernel, reinterpret, u8

HEADER_SIZE = 4  # an i16 predictor, a u8 step index and a spare byte

# fmt: off
STEP_SIZES = np.array([
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88,
    97, 107, 118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658,
    724, 796, 876, 963, 1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660,
    4026, 4428, 4871, 5358, 5894, 6484, 7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818,
    18500, 20350, 22385, 24623, 27086, 29794, 32767,
], np.int16)
# fmt: on


@kernel
def decode_block(block: Span[u8], step_sizes: Span[i16], pcm: Span[i16]) -> None:
    predictor, index = reinterpret(block, i16)[0], block[2]
    for i in range(len(pcm)):
        code = block[HEADER_SIZE + (i >> 1)] >> 4 * (i & 1)
        index = min(max(index, 0), len(step_sizes) - 1)
        step = step_sizes[index]
        change = (
            (step >> 3) + (step >> 2) * (code & 1) + (step >> 1) * (code >> 1 & 1) + step * (code >> 2 & 1)
        )
        predictor = min(max(predictor + (-change if code & 8 else change), -32768), 32767)
        pcm[i] = predictor
        index += 2 * (code & 3) + 2 if code & 4 else -1
