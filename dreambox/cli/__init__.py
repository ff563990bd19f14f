"""The command line. Verb V is `command` in this package's module V, imported only when it is used."""

import os
import sys
from importlib import import_module

import click

from dreambox.errors import DreamboxError
from dreambox.plumbing.terminal import printable, printable_streams

# The summaries are here so that `--help` imports no verb.
VERBS = {
    "run": "Play a cart, in a window or headless.",
    "new": "Start a game from a small working one.",
    "pack": "Make a .dbx or a disc from a cart's folder.",
    "export": "Make a game a program that needs no Python.",
    "unpack": "Copy the files out of a .dbx or a disc.",
    "info": "Describe a cart, a disc or an asset.",
    "convert": "Convert an image or an animation.",
    "card": "List, export, import and delete saves.",
    "host": "Play Indie Quilt games, one after another.",
    "inspect": "Explain one frame, pixel by pixel, in a browser.",
    "vu": "Assemble, disassemble and run VU programs.",
}
FAILED = 1


class Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"dreambox.cli.{cmd_name}").command if cmd_name in VERBS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(VERBS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args[:1] == ["-indiequilt"]:
            from dreambox.carts.bundled import FOLDER

            args = ["run", str(FOLDER / "demo"), *args]  # not "demo", which the current folder may hold
        elif args[:1] == ["-f"]:  # the original's first runtime was `dreambox -f GAME.iso`
            args = ["run", *args[1:]]
        elif _is_cart(args[0]) if args else _can_show_menu():
            args = ["run", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        ctx.with_resource(printable_streams())
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (DreamboxError, OSError) as error:
            click.echo(f"dreambox: {explain(error)}", err=True)
            raise SystemExit(FAILED) from error  # an exported program shows the cause


def _is_cart(word: str) -> bool:
    """A bare word that names nothing is more likely a mistyped verb."""
    if word in VERBS or word.startswith("-"):
        return False
    from dreambox.carts.bundled import bundled_carts

    return not word.isalpha() or os.path.exists(word) or word in bundled_carts()  # noqa: PTH110 (never raises)


def _can_show_menu() -> bool:
    if not (sys.stdout and sys.stdout.isatty()):
        return False
    from dreambox.frontends.sdl.display import start_display

    return start_display(required=False)


def explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return printable(f"{error.filename}: {error.strerror}")
    return printable(str(error))


@click.group("dreambox", cls=Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dreambox", message="dreambox %(version)s")
def main() -> None:
    """An emulator of the Dreambox fantasy console.

    Try `dreambox demo`, or `dreambox` alone for the menu. For an Indie Quilt launcher,
    `dreambox -indiequilt DIFFICULTY WIDTH HEIGHT` plays that same game.
    """
