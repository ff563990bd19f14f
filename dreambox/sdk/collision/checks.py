"""Checks a cart's numbers on their way to the kernels, which trust them."""

from dreambox.sdk.collision.kernels.vectors import LIMIT, Triple, is_in_range
from dreambox.sdk.errors import SdkError
from dreambox.sdk.space import Vector

IN_RANGE = f"with no NaN, and nothing beyond ±{LIMIT:,.0f}"


def triple(vector: Vector, what: str) -> Triple:
    try:
        x, y, z = vector
        if is_in_range((x, y, z)):
            return float(x), float(y), float(z)
    except TypeError, ValueError:
        pass
    raise SdkError(f"{what} is (x, y, z), {IN_RANGE}, not {vector!r}")


def number(value: float, what: str, least: float = -LIMIT, most: float = LIMIT) -> float:
    try:
        if least <= value <= most:
            return float(value)
    except TypeError, ValueError:
        pass
    raise SdkError(f"{what} is a number from {least:g} to {most:g}, not {value!r}")
