"""What `dreambox run` was asked for, and what follows from it."""

from dataclasses import dataclass
from pathlib import Path

from dreambox.quilt.arguments import Launch


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    cart: str
    headless: bool = False
    frames: int | None = None
    screenshot: Path | None = None
    record: Path | None = None
    wav: Path | None = None
    record_input: Path | None = None
    input: Path | None = None
    data_dir: Path | None = None
    threads: int | None = None
    stats: bool = False
    watch: bool = False
    trust: bool = False
    difficulty: int | None = None
    launch: Launch | None = None

    @property
    def framebuffer(self) -> bool:
        return bool(self.launch and self.launch.framebuffer)

    @property
    def outputs(self) -> dict[str, Path | None]:
        return {
            "--screenshot": self.screenshot,
            "--record": self.record,
            "--wav": self.wav,
            "--record-input": self.record_input,
        }
