"""python -m tools.systems --help"""

import subprocess
import sys

import click

from tools.systems import arm, windows

SYSTEMS = {"windows": windows.prepare, "arm": arm.prepare}


@click.group()
def main() -> None:
    """Run this checkout as other systems would. The first use of each sets it up."""


@main.command(context_settings={"allow_interspersed_args": False})
@click.argument("system", type=click.Choice(list(SYSTEMS)))
@click.argument("arguments", nargs=-1, required=True, type=click.UNPROCESSED)
def on(system: str, arguments: tuple[str, ...]) -> None:
    """Run a system's Python, as in: on windows -m pytest tests/storage"""
    try:
        for line in SYSTEMS[system]().lines(*arguments):
            click.echo(line)
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)


if __name__ == "__main__":
    main()
