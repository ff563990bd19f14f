"""The steps of an export, in order. Nothing reaches the output folder until the result has been played."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from dreambox.carts.bundled import FOLDER as BUNDLED
from dreambox.carts.cart import Cart, Kind, open_cart
from dreambox.devices.game import Outcome
from dreambox.export import freezing, kernels, licences, trial
from dreambox.export.errors import ExportError
from dreambox.export.icons import icon_from_screen, read_icon
from dreambox.export.imports import installed_imports
from dreambox.export.staging import named_by, stage
from dreambox.jit import libraries
from dreambox.jit.compilers import Compilers, compilers_at_once
from dreambox.plumbing.exported import CONTENTS, GAME, ICON, KERNELS, RECORD, ExportedGame

Tell = Callable[[str], None]

_EXTRA = ("PyInstaller", "ziglang", "packaging")
_DRAFT = ".dreambox-export-"
_MAX_NAME_BYTES = 80
_NOT_A_NAME = re.compile(rf"|{CONTENTS}|con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)  # Windows's devices


def export(cart: Cart | None, output: Path, icon: Path | None, tell: Tell) -> Path:
    """With no cart, make the emulator. Returns the program. The caller has settled the cart's trust."""
    _require_tools()
    with _draft_for(output) as work:
        program = _Export(cart, work, tell).make(icon)
        _require_free(output)
        _move_contents(program.parent, output)
    return output / program.name


def program_name(title: str) -> str:
    """As much of the title as every system allows in a name, and no shell takes for an option."""
    words = re.sub(r'[\\/:*?"<>|.]', " ", title).split()  # with a dot, it could pass for a cart
    name = " ".join(words).encode()[:_MAX_NAME_BYTES].decode(errors="ignore").strip(" -")
    return f"{name} game".strip() if _NOT_A_NAME.fullmatch(name) else name


def _require_tools() -> None:
    if missing := [name for name in _EXTRA if not find_spec(name)]:
        raise ExportError(
            f"exporting needs the `export` extra ({missing[0]} is missing). "
            'In the checkout of dreambox: pip install -e ".[export]"'
        )
    freezing.require_shared_python()


def _require_free(output: Path) -> None:
    if os.path.lexists(output) and not output.is_dir():
        raise ExportError(f"{output} is in use: it is a file. Name a new or empty folder")
    if used := [path.name for path in sorted(output.glob("*")) if not path.name.startswith(_DRAFT)]:
        raise ExportError(f"{output} is in use: it holds {used[0]}. Name a new or empty folder, or empty it")


@contextmanager
def _draft_for(output: Path) -> Iterator[Path]:
    """A hidden folder on the same disk, so that the result can be renamed into place."""
    _require_free(output)
    nearest = next(place for place in (output.resolve(), *output.resolve().parents) if place.exists())
    try:
        draft = TemporaryDirectory(prefix=_DRAFT, dir=nearest, ignore_cleanup_errors=True)
    except OSError as error:
        raise ExportError(f"{output} cannot be made: {nearest}: {error.strerror}") from None
    with draft as name:
        yield Path(name)


def _move_contents(folder: Path, output: Path) -> None:
    if not output.exists():
        output.parent.mkdir(parents=True, exist_ok=True)
        folder.rename(output)
        return
    with ExitStack() as undo:  # the folder stays, as it may be a shell's current one
        for path in list(folder.iterdir()):
            undo.callback(path.rename(output / path.name).rename, path)
        undo.pop_all()


class _Export:
    def __init__(self, cart: Cart | None, work: Path, tell: Tell) -> None:
        self._cart, self._work, self._tell = cart, work, tell
        self._compilers = Compilers()
        self._own = work / "own"  # what joins PyInstaller's files
        self._own.mkdir()
        self._name = program_name(cart.title) if cart else "dreambox"

    def make(self, icon: Path | None) -> Path:
        cart, work = self._cart, self._work
        chosen_icon = read_icon(icon, cart)
        sample = self._stage(cart) if cart else BUNDLED / "demo"
        with open_cart(sample) as staged:
            imports = installed_imports(staged)
        uses_console = any(
            freezing.is_within(name, ["dreambox.Console", "dreambox.console"]) for name in imports
        )
        plays_wasm = not (cart and cart.is_python) or uses_console
        excluded = freezing.our_exclusions(plays_wasm)
        modules = {
            name: path
            for name, path in kernels.our_modules().items()
            if not freezing.is_within(name, excluded)
        }
        best, kernel_modules = libraries.best_instruction_set(), kernels.kernel_modules(modules)
        build = partial(kernels.build, folder=self._own / KERNELS, compilers=self._compilers)
        builds = {
            each: [partial(build, module, each) for module in kernel_modules]
            for each in libraries.instruction_sets()
        }

        self._run("compiling for this processor", builds.pop(best))
        self._tell("trying the cart")
        tried = trial.try_cart(sample, work, {libraries.VARIABLE: str(self._own / KERNELS)})
        (chosen_icon or icon_from_screen(tried.picture)).save(self._own / ICON)

        imports |= tried.modules
        plan = freezing.Plan(
            self._name, str(work), str(self._own / ICON), sorted(imports), list(modules), not cart, plays_wasm
        )
        others = [job for jobs in builds.values() for job in jobs]
        self._run(
            "gathering Python, and compiling for other processors", [partial(self._freeze, plan), *others]
        )
        return self._assemble(sample)

    def _stage(self, cart: Cart) -> Path:
        copy, left_out = stage(cart, self._own / GAME)
        for path, reason in left_out.items():
            if not Path(path).name.startswith(_DRAFT):
                self._tell(f"left out {path}: {reason}")
        if cart.kind is Kind.PROGRAM and cart.is_python:
            taken = ", ".join(named_by(cart)) or "none"
            self._tell(f"a lone script brings only the files that it imports or names in full: {taken}")
        return copy

    def _run(self, step: str, jobs: list[partial[None]]) -> None:
        self._tell(step)
        pool = ThreadPoolExecutor(compilers_at_once())
        try:
            for count, job in enumerate(as_completed(map(pool.submit, jobs)), 1):
                job.result()
                if 5 * count // len(jobs) > 5 * (count - 1) // len(jobs):
                    self._tell(f"  {count} of {len(jobs)}")
        finally:
            pool.shutdown(cancel_futures=True)
            self._compilers.close()

    def _freeze(self, plan: freezing.Plan) -> None:
        self._folder, unlicensed = freezing.freeze(plan)
        if unlicensed:
            self._tell(f"no licence was found for {', '.join(unlicensed)}: add theirs to {licences.FILE}")

    def _assemble(self, sample: Path) -> Path:
        cart, contents = self._cart, self._folder / CONTENTS
        (self._own / RECORD).write_text(json.dumps(cart and ExportedGame(cart.title, sample.name)), "utf-8")
        _move_contents(self._own, contents)
        program = self._folder / (self._name + ".exe" * (sys.platform == "win32"))
        self._tell("trying the program")
        self._try(program, [] if cart else ["demo"])
        if cart and cart.is_python:  # it may have written beside its own files
            shutil.rmtree(contents / GAME)
            stage(cart, contents / GAME)
        return program

    def _try(self, program: Path, words: list[str]) -> None:
        command = [str(program), *words, "--headless", "--frames", str(trial.FRAMES)]
        environment = os.environ | trial.own_folders(self._work)
        try:
            child = subprocess.run(
                command,
                input=b"",
                capture_output=True,
                env=environment,
                cwd=self._work,
                timeout=trial.SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise ExportError(f"the exported program did not start within {trial.SECONDS} s") from None
        if child.returncode not in [outcome.value for outcome in Outcome]:
            raise ExportError.quoting("the cart starts here, but not once it is exported", child.stderr)
