"""What the sdk raises."""

from dreambox.errors import DreamboxError


class SdkError(DreamboxError, ValueError):
    """An asset or an argument that the sdk cannot use."""


def check_kind(value: object, kind: type, use: str) -> None:
    """For arguments that are easily mistaken for each other, and would fail far from the mistake."""
    if not isinstance(value, kind):
        raise SdkError(f"{use} must be a {kind.__name__}, not a {type(value).__name__}")
