"""What a cart may read and change of the settings."""

import enum
from dataclasses import dataclass, field
from pathlib import Path

from dreambox.settings.file import save_changes
from dreambox.settings.schema import CHOICES, Table, checked, defaults


class VideoOutput(enum.IntEnum):
    DEFAULT = 0
    VGA = 1
    COMPOSITE = 2
    S_VIDEO = 3


@dataclass
class Preferences:
    """Without a `path`, saving keeps nothing."""

    language: str = "en"
    audio_volume: float = 1.0
    video_output: VideoOutput = VideoOutput.DEFAULT
    clock_24_hour: bool = False
    path: Path | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        self._saved = self.as_table()

    @classmethod
    def from_table(cls, table: Table, path: Path | None = None) -> Preferences:
        """From values as the settings file has them. Those left out take their defaults."""
        values = defaults()["preferences"] | checked("preferences", table)
        values["video_output"] = VideoOutput(CHOICES["video_output"].index(values["video_output"]))
        return cls(**values, path=path)

    def as_table(self) -> Table:
        return {
            "language": self.language,
            "audio_volume": float(self.audio_volume),
            "video_output": CHOICES["video_output"][VideoOutput(self.video_output)],
            "clock_24_hour": bool(self.clock_24_hour),
        }

    def save(self) -> None:
        """Write into the settings file those that have changed since they were loaded or saved."""
        if self.path is not None:
            table = self.as_table()
            save_changes(self.path, "preferences", dict(table.items() - self._saved.items()))
            self._saved = table
