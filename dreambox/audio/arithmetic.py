"""Powers and waves from series, since libm's last bits differ between machines."""

from math import pi

from dreambox.jit import kernel, stage

LN_2 = 0.6931471805599453
OCTAVES = 31
MAX_VALUE = 2.0**31  # settings and times are clamped to this, so that no product overflows


@kernel
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@stage
def ratio(cents: float) -> float:
    """2 ** (cents / 1200), within 31 octaves. It is exact for whole octaves."""
    octaves = clamp(cents / 1200, -OCTAVES, OCTAVES) + OCTAVES
    whole = int(octaves + 0.5)
    rest, series = (octaves - whole) * LN_2, 1.0
    for term in range(9, 0, -1):
        series = 1 + series * (rest * (1 / term))
    return series * (1 << whole) / (1 << OCTAVES)


@kernel
def triangle(turns: float) -> float:
    """A wave from -1 to 1 that rises through 0 at each whole turn."""
    from_peak = abs(turns - 0.25)
    return abs(4 * (from_peak - int(from_peak)) - 2) - 1


@stage
def sine(turns: float) -> float:
    angle, series = triangle(turns) * (pi / 2), 1.0
    for term in range(14, 0, -2):
        series = 1 - series * (angle * angle * (1 / (term * (term + 1))))
    return angle * series
