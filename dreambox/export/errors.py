"""The one error of this package."""

from dreambox.errors import DreamboxError

_LAST_LINES = 30


class ExportError(DreamboxError):
    @classmethod
    def quoting(cls, problem: str, output: bytes) -> ExportError:
        """With the end of what a child process said."""
        lines = output.decode(errors="replace").strip().splitlines()[-_LAST_LINES:]
        return cls("\n".join([f"{problem}:", *lines]))
