"""What `dreambox run` was asked for, and what follows from it."""

from dataclasses import dataclass, replace
from pathlib import Path

from dreambox.looks import Look
from dreambox.plumbing import file_kinds
from dreambox.plumbing.outputs import Output
from dreambox.quilt.arguments import Launch


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """With no cart, the menu offers some."""

    cart: str | None = None
    headless: bool = False
    frames: int | None = None
    screenshot: Path | None = None
    record: Path | None = None
    wav: Path | None = None
    record_input: Path | None = None
    input: Path | None = None
    save_state: Path | None = None
    load_state: Path | None = None
    scale: int | None = None
    antialias: bool = False
    look: Look | None = None
    data_dir: Path | None = None
    threads: int | None = None
    stats: bool = False
    profile: bool = False
    wasm_debug: bool = False
    watch: bool = False
    trust: bool = False
    difficulty: int | None = None
    launch: Launch | None = None

    @property
    def framebuffer(self) -> bool:
        return bool(self.launch and self.launch.framebuffer)

    @property
    def outputs(self) -> list[Output]:
        return [
            Output("--screenshot", self.screenshot, file_kinds.PNG),
            Output("--record", self.record, file_kinds.GIF),
            Output("--wav", self.wav, file_kinds.WAV),
            Output("--record-input", self.record_input, file_kinds.RECORDING),
            Output("--save-state", self.save_state, file_kinds.STATE),
        ]

    def for_another(self, cart: str) -> RunOptions:
        """Files, limits and trust were given for the first cart alone."""
        kept = ("scale", "antialias", "look", "data_dir", "threads", "difficulty", "wasm_debug")
        return replace(RunOptions(cart=cart), **{name: getattr(self, name) for name in kept})
