"""What a launcher tells a game, and how the game answers."""

import enum
from dataclasses import dataclass

from dreambox.devices.screen import HEIGHT, WIDTH
from dreambox.errors import DreamboxError
from dreambox.plumbing.saved import Saved, within

DIFFICULTIES = range(1, 11)
DEFAULT_DIFFICULTY = 3


class Outcome(enum.Enum):
    """How a game ended. The value is the exit status that tells a launcher."""

    WIN = 77
    LOSS = 13
    QUIT = 0


class GameOver(BaseException):
    """Unwinds a cart that has ended the game. Like `SystemExit`, it passes `except Exception`."""


@dataclass
class Game:
    """`width` and `height` are the launcher's window; the screen is 640x480 whatever they say."""

    difficulty: int = DEFAULT_DIFFICULTY
    width: int = WIDTH
    height: int = HEIGHT
    args_valid: bool = False
    outcome: Outcome | None = None
    in_cart: bool = False

    def __post_init__(self) -> None:
        if self.difficulty not in DIFFICULTIES:
            raise DreamboxError(f"the difficulty is {self.difficulty!r}, but must be from 1 to 10")

    def save_state(self) -> Saved:
        return {"difficulty": self.difficulty, "size": [self.width, self.height], "launched": self.args_valid}

    def load_state(self, saved: Saved) -> None:
        self.difficulty = within(saved["difficulty"], DIFFICULTIES)
        self.width, self.height = (within(side, range(1 << 31)) for side in saved["size"])
        self.args_valid = bool(saved["launched"])

    def win(self) -> None:
        """End the game as a win. In a cart, this does not return."""
        self.end(Outcome.WIN)

    def lose(self) -> None:
        """End the game as a loss. In a cart, this does not return."""
        self.end(Outcome.LOSS)

    def end(self, outcome: Outcome) -> None:
        """The first outcome stands."""
        self.outcome = self.outcome or outcome
        if self.in_cart:
            raise GameOver
