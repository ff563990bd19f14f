"""A cart as a Gymnasium environment. It needs the `gym` extra, and docs/states.md has an example."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from dreambox.clock import FIXED_START, FRAME_RATE, Clock
from dreambox.console import Console
from dreambox.devices.game import Outcome
from dreambox.errors import DreamboxError
from dreambox.input import Button, PadState
from dreambox.input.pads import BUTTON_NAMES

Picture = NDArray[np.uint8]

_CLOCK_STARTS = 10**9  # seconds after 2000, which is about 32 years


def outcome_reward(console: Console) -> float:
    return {Outcome.WIN: 1.0, Outcome.LOSS: -1.0}.get(console.outcome or Outcome.QUIT, 0.0)


class CartEnv(gymnasium.Env[Picture, NDArray[Any]]):
    """An observation is the screen. An action has a 0 or a 1 for each of `buttons`, on pad 0.

    With `sticks`, it is numbers from -1 to 1: one for each button, which is down above 0, and then x and y of
    each stick. Each episode has a new console with blank cards, and starts from `state` if one is given.
    The seed sets the console's clock, from which carts seed their own chance. `options` are `Console`'s.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": FRAME_RATE}  # noqa: RUF012 (Gymnasium's own)

    def __init__(
        self,
        cart: str | os.PathLike[str],
        *,
        buttons: Sequence[str] = tuple(BUTTON_NAMES),
        sticks: Sequence[str] = (),
        frame_skip: int = 4,
        reward: Callable[[Console], float] = outcome_reward,
        is_over: Callable[[Console], bool] = lambda console: False,
        state: bytes | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        if frame_skip < 1:
            raise DreamboxError(f"`frame_skip` is {frame_skip}, but a step is at least one frame")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise DreamboxError(f"`render_mode` is {render_mode!r}, but must be 'rgb_array' or None")
        for stick in sticks:
            PadState().tilted(stick, 0, 0)
        self._cart, self._options, self._state = cart, options, state
        self._buttons, self._sticks = [Button.named(name) for name in buttons], sticks
        self._frame_skip, self._reward, self._is_over = frame_skip, reward, is_over
        self.render_mode = render_mode
        self.metadata = self.metadata | {"render_fps": FRAME_RATE / frame_skip}
        self.console = Console(cart, **options)
        self.observation_space = gymnasium.spaces.Box(0, 255, self.console.screen.shape, np.uint8)
        self.action_space = (
            gymnasium.spaces.Box(-1, 1, (len(buttons) + 2 * len(sticks),), np.float32)
            if sticks
            else gymnasium.spaces.MultiBinary(len(buttons))
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Picture, dict[str, Any]]:
        super().reset(seed=seed)
        self.console.close()
        self._options["clock"] = Clock(FIXED_START + int(self.np_random.integers(_CLOCK_STARTS)))
        self.console = Console(self._cart, **self._options)
        if self._state is None:
            self.console.step()
        else:
            self.console.load_state(self._state)
        return self.console.screen, {"frame": self.console.frame}

    def step(self, action: NDArray[Any]) -> tuple[Picture, float, bool, bool, dict[str, Any]]:
        console, (downs, axes) = self.console, np.split(np.asarray(action), [len(self._buttons)])
        pad = PadState(sum({button for button, down in zip(self._buttons, downs, strict=True) if down > 0}))
        for stick, (x, y) in zip(self._sticks, axes.clip(-1, 1).reshape(-1, 2).tolist(), strict=True):
            pad = pad.tilted(stick, x, y)
        console.machine.pads[0].hold(pad)
        console.step(self._frame_skip, draw=False)
        is_over = console.outcome is not None or bool(self._is_over(console))
        return console.screen, float(self._reward(console)), is_over, False, {"frame": console.frame}

    def render(self) -> Any:
        return self.console.screen if self.render_mode else None

    def close(self) -> None:
        self.console.close()


gymnasium.register("dreambox/Cart-v0", entry_point="dreambox.gym:CartEnv")
