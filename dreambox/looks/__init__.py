"""The picture as a television shows it: screen -> interlace -> signal -> tube.

Naming a look imports nothing heavy. `looks.television.Television` applies one.
"""

from dreambox.looks.look import NAMES, SIGNALS, TUBES, Look, LookError

__all__ = ["NAMES", "SIGNALS", "TUBES", "Look", "LookError"]
