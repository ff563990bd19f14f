import random

import pytest

from dreambox.formats.pictures.files import lz77


def test_lz77_matches_may_overlap_and_are_never_written_at_distance_1():
    assert lz77.decompress(b"\x10\x09\0\0\x30ab\x10\x01\x00\x00junk", 9) == b"abababbbb"
    assert lz77.compress(b"a" * 21) == b"\x10\x15\0\0\x20aa\xf0\x01a"


@pytest.mark.parametrize("period", [1, 2, 17, 4096, 4097])
def test_lz77_round_trips_and_reaches_back_4096_bytes(period):
    data = (random.Random(period).randbytes(period) * 9000)[:9000]
    packed = lz77.compress(data)
    assert lz77.decompress(packed, len(data)) == data
    assert (len(packed) < len(data)) == (period <= 4096)
