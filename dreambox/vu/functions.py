"""The VU's functions, as series in float32 lanes: libm would differ between machines, and not vectorise.

Each reduces its argument to a small range, where a few Taylor terms are exact to float32. Constants that
are multiplied by a whole number come in short parts, so that those products are exact.
"""

import math
from fractions import Fraction

from dreambox.jit import kernel, stage
from dreambox.jit.lanes import Floats, Ints, bit_cast, clamp, floor, maximum, minimum, select, sqrt

INF, NAN, PI = math.inf, math.nan, math.pi
SIGN_BIT = -(1 << 31)
ROUNDER = 1.5 * (1 << 23)  # adding it leaves the nearest whole number in the low bits
SQRT_HALF_BITS = 0x3F3504F3


def _parts(digits: str, count: int) -> tuple[float, ...]:
    """Numbers that add up to a constant. All but the last have 11 bits."""
    rest, parts = Fraction(digits), []
    for _ in range(count - 1):
        unit = Fraction(2) ** (math.frexp(rest)[1] - 11)
        parts.append(float(round(rest / unit) * unit))
        rest -= Fraction(parts[-1])
    return (*parts, float(rest))


HALF_PI = "1.570796326794896619231321691639751"
HALF_PI_PARTS = _parts(HALF_PI, 3)
HALF_PI_FINE_PARTS = _parts(HALF_PI, 5)  # near its poles, tan magnifies the error
LN2_HIGH, LN2_LOW = _parts("0.693147180559945309417232121458", 2)

# Highest power first.
SINE = tuple((-1) ** n / math.factorial(2 * n + 1) for n in (4, 3, 2, 1))
COSINE = tuple((-1) ** n / math.factorial(2 * n) for n in (5, 4, 3, 2, 1, 0))
EXPONENTIAL = tuple(1 / math.factorial(n) for n in range(7, -1, -1))
AREA_TANGENT = tuple(2 / (2 * n + 1) for n in (4, 3, 2, 1))
ARC_TANGENT = tuple((-1) ** n / (2 * n + 1) for n in range(7, -1, -1))


@kernel
def polynomial(x: Floats, coefficients: tuple[float, ...]) -> Floats:
    """An even number of them, taken in pairs: half as many steps must then wait for each other."""
    square, result = x * x, x * coefficients[0] + coefficients[1]
    for i in range(2, len(coefficients), 2):
        result = result * square + (x * coefficients[i] + coefficients[i + 1])
    return result


@kernel
def flip_sign(value: Floats, top_bits: Ints) -> Floats:
    return bit_cast(Floats, bit_cast(Ints, value) ^ (top_bits & SIGN_BIT))


@kernel
def sign(x: Floats) -> Floats:
    return select(x > 0, 1.0, select(x < 0, -1.0, abs(x)))


@kernel
def quarter_turns(x: Floats, half_pi: tuple[float, ...]) -> tuple[Ints, Floats, Floats]:
    """The nearest number of quarter turns, and the sine and cosine of what is left."""
    rounded = x * (2 / PI) + ROUNDER
    turns = rounded - ROUNDER
    for i in range(len(half_pi)):
        x = x - turns * half_pi[i]
    x = minimum(1.0, maximum(-1.0, x))  # a huge angle still gives a sine; NaN passes
    square = x * x
    return bit_cast(Ints, rounded), x + x * square * polynomial(square, SINE), polynomial(square, COSINE)


@kernel
def sin(x: Floats, extra_turns: int) -> Floats:
    turns, sine, cosine = quarter_turns(x, HALF_PI_PARTS)
    turns += extra_turns
    return flip_sign(select(turns << 31 < 0, cosine, sine), turns << 30)


@kernel
def tan(x: Floats) -> Floats:
    turns, sine, cosine = quarter_turns(x, HALF_PI_FINE_PARTS)
    odd = turns << 31 < 0
    return select(odd, -cosine, sine) / select(odd, sine, cosine)


@stage
def atan2(y: Floats, x: Floats) -> Floats:
    low, high = minimum(abs(x), abs(y)), maximum(abs(x), abs(y))
    ratio = select(high == 0, 0.0, select(low == high, 1.0, low / high))
    wide = ratio > 0.41421356  # tan(pi / 8)
    ratio = select(wide, (ratio - 1) / (ratio + 1), ratio)
    angle = ratio * polynomial(ratio * ratio, ARC_TANGENT)
    angle = select(wide, angle + PI / 4, angle)
    angle = select(abs(y) > abs(x), PI / 2 - angle, angle)
    angle = select(bit_cast(Ints, x) < 0, PI - angle, angle)
    return select((x != x) | (y != y), NAN, flip_sign(angle, bit_cast(Ints, y)))


@kernel
def other_side(x: Floats) -> Floats:
    """Of a right triangle whose hypotenuse is 1."""
    return sqrt((1 - x) * (1 + x))


@kernel
def exp_of_sum(high: Floats, low: Floats) -> Floats:
    """The sum must be within 110 of zero."""
    twos = (high + low) * 1.4426950408889634 + ROUNDER - ROUNDER
    rest = high - twos * LN2_HIGH + low - twos * LN2_LOW
    # Two factors, since one power of two would overflow before the result does.
    first = Ints(clamp(twos, -160, 160)) >> 1
    second = Ints(clamp(twos, -160, 160)) - first
    scaled = polynomial(rest, EXPONENTIAL) * bit_cast(Floats, (first + 127) << 23)
    return scaled * bit_cast(Floats, (second + 127) << 23)


@kernel
def exp(x: Floats) -> Floats:
    return exp_of_sum(minimum(110.0, maximum(-110.0, x)), Floats(0))


@kernel
def top_half(x: Floats) -> Floats:
    """Twelve bits of precision, so that the product of two is exact."""
    return bit_cast(Floats, bit_cast(Ints, x) & -4096)


@kernel
def split_log(x: Floats) -> tuple[Floats, Floats, Floats]:
    """The logarithm; then, for a positive and finite x, the same as a short part and a correction."""
    tiny = x < 2.0**-126
    shifted = bit_cast(Ints, select(tiny, x * 2.0**24, x)) - SQRT_HALF_BITS
    twos = Floats(shifted >> 23) - select(tiny, Floats(24), 0.0)
    excess = bit_cast(Floats, (shifted & 0x7FFFFF) + SQRT_HALF_BITS) - 1
    ratio = excess / (excess + 2)
    square = ratio * ratio
    bend = twos * LN2_LOW - ratio * (excess - square * polynomial(square, AREA_TANGENT))
    high = top_half(twos * LN2_HIGH + excess + bend)
    low = twos * LN2_HIGH - high + excess + bend
    return select((x > 0) & (x < INF), high + low, select(x == 0, -INF, select(x < 0, NAN, x))), high, low


@kernel
def power(x: Floats, y: Floats) -> Floats:
    log, high, low = split_log(abs(x))
    rough = y * log
    moderate = abs(rough) < 110
    exponent = select(moderate, top_half(y) * high, minimum(110.0, maximum(-110.0, rough)))
    result = exp_of_sum(exponent, select(moderate, (y - top_half(y)) * high + y * low, 0.0))
    whole = floor(y) == y
    result = select(whole & (floor(y * 0.5) != y * 0.5), flip_sign(result, bit_cast(Ints, x)), result)
    result = select((x < 0) & (x > -INF) & ~whole, NAN, result)
    return select((y == 0) | (x == 1) | ((x == -1) & (abs(y) == INF)), 1.0, result)
