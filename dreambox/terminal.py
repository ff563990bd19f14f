"""Text from carts and files, made safe to show."""

import re

# C0 and C1 controls but tab and newline; line separators; direction overrides; halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with each control code spelled out, as in `\\x1b`. It keeps its tabs and lines."""
    return _UNSAFE.sub(lambda code: ascii(code[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: object) -> str:
    """A name or a title that cannot pass itself off as further lines of output."""
    return printable(str(text)).replace("\n", "\\n")
