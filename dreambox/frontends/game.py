"""A cart that has been chosen, checked and trusted, and how it boots."""

from contextlib import suppress
from typing import Any

from dreambox.carts import trust
from dreambox.carts.cart import locate, open_cart
from dreambox.console import Console
from dreambox.devices.game import DEFAULT_DIFFICULTY
from dreambox.errors import DreamboxError
from dreambox.frontends.options import RunOptions
from dreambox.input.bindings import Bindings
from dreambox.plumbing.outputs import check_outputs
from dreambox.replay import Replay


class Game:
    """`consent` is the user's answer to the question of trust, or a function that gets it."""

    def __init__(self, options: RunOptions, consent: trust.Trust) -> None:
        assert options.cart is not None
        self.options, self.path = options, locate(options.cart)
        self.replay = Replay.load(options.input) if options.input else None
        self.frames = options.frames or (self.replay.end if self.replay else None)
        self.first_slot: str | None = None
        """The state that the window goes on from."""
        self.suggested_controls: dict[str, Bindings] = {}
        self.mentions_sdk = False
        check_outputs(options.outputs, [self.path, options.input])
        self.may_be_python = self._settle_trust(consent)

    def _settle_trust(self, consent: trust.Trust) -> bool:
        """Now, while the terminal is ours."""
        try:
            cart = open_cart(self.path)
        except DreamboxError:
            if self.options.watch and self.path.is_dir():
                return True  # the next save may mend it
            raise
        with cart:
            trust.require(cart, consent)
            self.suggested_controls, self.mentions_sdk = cart.manifest.controls, cart.mentions_sdk
            return cart.is_python

    def notice_edits(self) -> None:
        with suppress(DreamboxError, OSError), open_cart(self.path) as cart:  # booting reports it
            self.suggested_controls = cart.manifest.controls

    def boot(self, **surroundings: Any) -> Console:
        """`surroundings` are the front end's arguments for the console. A replay overrides them."""
        options, launch = self.options, self.options.launch
        asked = launch.difficulty if launch else options.difficulty
        given: dict[str, Any] = surroundings | {
            "difficulty": asked or DEFAULT_DIFFICULTY,
            "launcher_size": launch and launch.size,
            "threads": options.threads,
            "trust": options.trust,
            "wasm_debug": options.wasm_debug,
        }
        if not self.replay:
            return Console(self.path, **given)
        console = self.replay.boot(self.path, **given | {"data_dir": options.data_dir})
        if asked and asked != console.machine.game.difficulty:
            console.machine.log.warn(f"{self.replay.name} sets the difficulty to {self.replay.difficulty}")
        return console
