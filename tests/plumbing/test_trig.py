import numpy as np

from dreambox.plumbing.trig import sin_cos


def test_the_series_agree_with_libm_and_an_array_with_a_float():
    angles = np.linspace(-1000, 1000, 10_001)
    sines, cosines = sin_cos(angles)
    assert max(abs(sines - np.sin(angles)).max(), abs(cosines - np.cos(angles)).max()) < 2e-15
    assert sin_cos(float(angles[7])) == (sines[7], cosines[7])
