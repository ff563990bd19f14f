"""Adds to a session the files and reports that the options ask for."""

import sys
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from dreambox.console import Console
from dreambox.errors import DreamboxError
from dreambox.frontends.loop.presenter import Presenter
from dreambox.frontends.loop.session import Session
from dreambox.frontends.loop.stats import Stats
from dreambox.frontends.options import RunOptions
from dreambox.frontends.recording import recordings
from dreambox.frontends.recording.pictures import save_png
from dreambox.plumbing.outputs import writing_output


def add_outputs(options: RunOptions, session: Session, presenter: Presenter, stack: ExitStack) -> None:
    """They are finished when `stack` closes."""

    def recording(record: recordings.Recorder, path: Path) -> recordings.Recording:
        return stack.enter_context(closing(recordings.Recording(record, path)))

    if options.record_input:
        session.before.append(recording(recordings.input_script, options.record_input))
    if options.wav:
        session.after.append(recording(recordings.sound, options.wav))
    if options.record:
        from dreambox.frontends.recording.gif import animation

        is_live = bool(session.pacer) and not options.frames
        session.after.append(recording(partial(animation, presenter.picture, is_live), options.record))
    if screenshot := options.screenshot:
        session.ending.append(lambda console: save_png(presenter.picture(console), screenshot))
    if options.save_state:
        session.ending.append(partial(_save_state, options.save_state, session))
    if options.stats:
        stats = Stats(session)
        stack.callback(lambda: _print(stats.report()))
    if options.profile:
        from dreambox.debug.profiler import Profiler

        profiler = stack.enter_context(closing(Profiler()))
        session.before.append(profiler.before)
        session.after.insert(0, profiler.after)
        stack.callback(lambda: _print(profiler.report()))


def _save_state(path: Path, session: Session, console: Console) -> None:
    if session.was_interrupted:
        raise DreamboxError(f"{path} was not written, because the cart was stopped in the middle of a frame")
    state = console.save_state()
    with writing_output(path) as file:
        file.write(state)


def _print(lines: list[str]) -> None:
    print(*lines, sep="\n", file=sys.stderr)
