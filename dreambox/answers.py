"""What a cart learns from outside the machine: the memory cards, the keyboard, and the host's time.

Beside the pads and the mouse, only these can make two runs differ. So each look at them is a question with
an answer in bytes. A recording keeps the answers, and its replay gives them back in place of looking. That
holds nothing but what the cart saw, and is exact whatever else used the cards meanwhile.
"""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from dreambox.errors import DreamboxError


class DamagedAnswer(DreamboxError):
    def __init__(self, question: str) -> None:
        super().__init__(f"the replay's answer to {question!r} is damaged")


class Answer(NamedTuple):
    question: str
    turn: int  # how often it had been asked before, in that frame
    value: bytes


class Answers:
    """Between frames it is the host that asks, and that always gets a fresh look."""

    def __init__(self) -> None:
        self.heard: list[Answer] = []
        """The last frame's answers, but for those that repeat the one before."""
        self._in_frame = False
        self._turns: Counter[str] = Counter()
        self._latest: dict[str, bytes] = {}
        self._given: dict[str, bytes] = {}
        self._due: dict[tuple[str, int], bytes] = {}

    def ask(self, question: str, look: Callable[[], bytes]) -> bytes:
        if not self._in_frame:
            return look()
        turn = self._turns[question]
        self._turns[question] += 1
        if (question, turn) in self._due:
            self._given[question] = self._due.pop((question, turn))
        value = self._given[question] if question in self._given else look()
        if self._latest.get(question) != value:
            self._latest[question] = value
            self.heard.append(Answer(question, turn, value))
        return value

    def ask_number(self, question: str, look: Callable[[], int], allowed: range) -> int:
        answer = self.ask(question, lambda: b"%d" % look())
        if not re.fullmatch(rb"-?[0-9]{1,18}", answer) or int(answer) not in allowed:
            raise DamagedAnswer(question)
        return int(answer)

    def is_given(self, question: str) -> bool:
        return self._in_frame and question in self._given

    def give(self, answer: Answer) -> None:
        """It holds from its turn in the next frame, until another is given."""
        self._due[answer.question, answer.turn] = answer.value

    def assume(self, values: dict[str, bytes]) -> None:
        """Replace all that was given. With nothing, every question gets a fresh look again."""
        self._given, self._due = dict(values), {}

    def start_frame(self) -> None:
        self._in_frame = True
        if self._turns:
            self.heard, self._turns, self._latest = [], Counter(), {}

    def end_frame(self) -> None:
        self._in_frame = False
        if self._due:  # an edited cart may ask less often
            self._given |= {question: value for (question, _), value in self._due.items()}
            self._due = {}
