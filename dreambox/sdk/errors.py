"""What the sdk raises."""

from dreambox.errors import DreamboxError


class SdkError(DreamboxError, ValueError):
    """An asset or an argument that the sdk cannot use."""
