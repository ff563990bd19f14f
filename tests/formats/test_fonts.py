import numpy as np
import pytest

from dreambox.formats import FormatError
from dreambox.formats.fonts import Typeface, font_facts

BDF = (
    b"STARTFONT 2.1\nFONT p\nSIZE 8 75 75\nFONTBOUNDINGBOX 8 8 0 0\nSTARTPROPERTIES 3\nPIXEL_SIZE 8\n"
    b"FONT_ASCENT 8\nFONT_DESCENT 0\nENDPROPERTIES\nCHARS 1\nSTARTCHAR A\nENCODING 65\nSWIDTH 1000 0\n"
    b"DWIDTH 8 0\nBBX 8 1 0 0\nBITMAP\nFF\nENDCHAR\nENDFONT\n"
)


def test_a_bitmap_font_says_what_size_it_has():
    with pytest.raises(FormatError, match="a bitmap font with only size 8, not 20"):
        Typeface(BDF, 20, 0, "a.bdf")
    assert font_facts(BDF, "a.bdf")["Format"] == "bitmap font, of size 8"


def test_a_bitmap_font_takes_an_outline():
    fill, cover, *_ = Typeface(BDF, 8, 1, "a.bdf").ink("A")
    assert (fill.sum(), cover.sum(), cover[1:-1, 1:-1].sum()) == (8, 30, 30)
    assert np.all(cover >= fill)
