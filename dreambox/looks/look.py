"""What a look is made of, and its name."""

from dataclasses import dataclass, replace
from typing import Any

from dreambox.errors import DreamboxError

SIGNALS = ("none", "vga", "composite", "s-video")  # as `video_output` numbers them
TUBES = ("crt", "crt-curved", "crt-trinitron")
NAMES = ("default", *SIGNALS, "interlace", *TUBES)
ALIASES = {"crt-flat": "crt"}


class LookError(DreamboxError, ValueError):
    """A look that does not exist, or a picture that cannot have one."""


def _unknown(name: object) -> LookError:
    return LookError(
        f"there is no look called {name!r}: choose from {', '.join(NAMES)}, "
        "or join a signal, interlace and a tube with +"
    )


@dataclass(frozen=True)
class Look:
    """A `signal` of None is left to the `video_output` preference, and "none" overrules that."""

    signal: str | None = None
    interlace: bool = False
    tube: str | None = None

    def __post_init__(self) -> None:
        for name, choices in ((self.signal, SIGNALS), (self.tube, TUBES)):
            if name is not None and name not in choices:
                raise _unknown(name)

    @classmethod
    def parse(cls, text: str) -> Look:
        """From names joined by +, in any order. `str` gives such a text back."""
        parts: dict[str, Any] = {}
        for word in text.split("+"):
            name = word.strip().lower()
            name = ALIASES.get(name, name)
            if name not in NAMES:
                raise _unknown(word.strip())
            if name == "interlace":
                parts[name] = True
            elif name != "default":
                part = "signal" if name in SIGNALS else "tube"
                if parts.setdefault(part, name) != name:
                    raise LookError(f"a look has one {part}, but {text!r} names {parts[part]} and {name}")
        return cls(**parts)

    def __str__(self) -> str:
        names = (self.signal, "interlace" if self.interlace else None, self.tube)
        return "+".join(filter(None, names)) or "default"

    def preferring(self, video_output: int) -> Look:
        """With the preference's signal, unless it names its own."""
        return self if self.signal else replace(self, signal=SIGNALS[video_output])

    @property
    def has_signal(self) -> bool:
        return self.signal not in (None, "none")

    @property
    def is_plain(self) -> bool:
        """Whether it leaves the picture as it is."""
        return not (self.has_signal or self.interlace or self.tube)

    @property
    def moves(self) -> bool:
        """Whether a still picture changes from frame to frame."""
        return self.interlace or self.signal in ("composite", "s-video")
