"""Keeps the console's scale and the look as the options, the settings and the window call for."""

from typing import Any

from dreambox.console import Console
from dreambox.frontends.display.auto_scale import AutoScale
from dreambox.frontends.loop.presenter import Presenter
from dreambox.frontends.loop.session import Session
from dreambox.frontends.loop.stats import Stats
from dreambox.frontends.options import RunOptions
from dreambox.looks import TUBES, Look
from dreambox.settings import Settings
from dreambox.settings.schema import AUTO, CHOICES

_TUBES = dict(zip((None, *TUBES), CHOICES["tube"], strict=True))  # the settings' names for them


class PictureControl:
    """An option stands in for its setting until the menu changes that setting."""

    def __init__(self, options: RunOptions, settings: Settings, presenter: Presenter) -> None:
        self.magnification = 1.0
        self._settings, self._presenter = settings, presenter
        self._auto = AutoScale()
        self._given: dict[str, Any] = {}
        # What a launcher shows or a file keeps must not depend on the machine's speed.
        if options.launch or options.screenshot or options.record:
            self._given["scale"] = 1
        if options.scale:
            self._given["scale"] = options.scale
        if options.antialias:
            self._given["antialias"] = True
        if look := options.look:
            self._given |= {"signal": look.signal, "interlace": look.interlace, "tube": _TUBES[look.tube]}
        self._update_look()

    def __getitem__(self, key: str) -> Any:
        return self._given.get(key, self._settings["picture", key])

    @property
    def scale(self) -> int:
        return self._auto.choose(self.magnification) if self["scale"] == AUTO else int(self["scale"])

    def follow_setting(self, key: str) -> None:
        self._given.pop("signal" if key == "video_output" else key, None)
        self._auto = AutoScale()  # what it learnt was of other costs
        self._update_look()

    def serve(self, session: Session, stats: Stats) -> None:
        self._auto = AutoScale()
        session.before.insert(0, self.apply)
        session.after.append(lambda console: self._auto.note(console.scale, stats.last.milliseconds))

    def apply(self, console: Console) -> None:
        console.set_scale(self.scale, self["antialias"])

    def _update_look(self) -> None:
        tube = next(tube for tube, name in _TUBES.items() if name == self["tube"])
        self._presenter.look = Look(self._given.get("signal"), self["interlace"], tube)
