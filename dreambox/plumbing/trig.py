"""Sines and cosines by series, since those of libm and NumPy differ between machines in the last bit."""

import math
from typing import Any

# Pi / 2 in two parts. The first has 33 bits, so its product with a count of turns is exact.
HALF_PI_HIGH, HALF_PI_LOW = 1.5707963267341256, 6.077100506506192e-11
S1, S2, S3, S4, S5, S6, S7 = ((-1) ** n / math.factorial(2 * n + 1) for n in range(1, 8))
C1, C2, C3, C4, C5, C6, C7 = ((-1) ** n / math.factorial(2 * n) for n in range(1, 8))


def sin_cos(angle: Any) -> tuple[Any, Any]:
    """Of a Python float, or of each in an array of float64."""
    quarters = (angle * (2 / math.pi) + 0.5) // 1
    x = angle - quarters * HALF_PI_HIGH - quarters * HALF_PI_LOW
    s = x * x
    sine = x + x * s * (S1 + s * (S2 + s * (S3 + s * (S4 + s * (S5 + s * (S6 + s * S7))))))
    cosine = 1 + s * (C1 + s * (C2 + s * (C3 + s * (C4 + s * (C5 + s * (C6 + s * C7))))))
    odd, sign = quarters % 2, 1 - quarters % 4 // 2 * 2
    return sign * (sine * (1 - odd) + cosine * odd), sign * (cosine * (1 - odd) - sine * odd)
