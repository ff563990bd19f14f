"""An animation as one file a frame, named by a pattern such as `walk_%03d.png`."""

import re
from dataclasses import dataclass
from pathlib import Path

_NUMBER = re.compile(r"%(0\d)?d")


@dataclass(frozen=True)
class Numbered:
    folder: Path
    before: str
    digits: int
    after: str

    @classmethod
    def parse(cls, path: Path) -> Numbered | None:
        match = _NUMBER.search(path.name)
        if match is None or path.exists():
            return None
        return cls(path.parent, path.name[: match.start()], int(match[1] or 1), path.name[match.end() :])

    def path(self, number: int) -> Path:
        return self.folder / f"{self.before}{number:0{self.digits}d}{self.after}"

    def existing(self) -> dict[int, Path]:
        """By number, in order."""
        pattern = re.compile(f"{re.escape(self.before)}([0-9]+)(?i:{re.escape(self.after)})")
        found = {}
        for path in self.folder.iterdir():
            match = pattern.fullmatch(path.name)
            if match and match[1] == f"{int(match[1]):0{self.digits}d}":
                found[int(match[1])] = path
        return dict(sorted(found.items()))
