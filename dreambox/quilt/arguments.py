"""The words with which a launcher starts a game."""

from dataclasses import dataclass

from dreambox.devices.game import DIFFICULTIES
from dreambox.errors import DreamboxError

LAUNCH_FLAG, FRAMEBUFFER_FLAG = "-indiequilt", "-iqframebuffer"
PROBE = 42
MAX_WINDOW_SIDE = 16384


@dataclass(frozen=True)
class Launch:
    difficulty: int
    width: int
    height: int
    framebuffer: bool = False

    def __post_init__(self) -> None:
        if self.difficulty not in DIFFICULTIES and not self.is_probe:
            raise DreamboxError(
                f"{LAUNCH_FLAG}: the difficulty is {self.difficulty}, "
                f"but must be from 1 to 10, or {PROBE} to probe"
            )
        if not all(0 < side <= MAX_WINDOW_SIDE for side in self.size):
            raise DreamboxError(
                f"{LAUNCH_FLAG}: the window is {self.width}x{self.height}, "
                f"but its width and height must be from 1 to {MAX_WINDOW_SIDE}"
            )

    @property
    def is_probe(self) -> bool:
        """Whether the game is only to load, and then win."""
        return self.difficulty == PROBE

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    def words(self) -> list[str]:
        words = [LAUNCH_FLAG, str(self.difficulty), str(self.width), str(self.height)]
        return [*words, FRAMEBUFFER_FLAG] if self.framebuffer else words
