"""python -m tools.systems --help"""

import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import click

from tools.systems import arm, windows
from tools.systems.installing import CHECKOUT
from tools.systems.python import Python

SYSTEMS: dict[str, Callable[[], Python]] = {
    "windows": windows.prepare,
    "arm": arm.prepare,
    "apple": partial(arm.prepare, apple=True),
}


@click.group()
def main() -> None:
    """Run this checkout as other systems would. The first use of each sets it up."""


@main.command()
@click.argument("systems", metavar="[windows|arm|apple]...", nargs=-1, type=click.Choice(list(SYSTEMS)))
@click.option("--short", is_flag=True, help="Fewer scenes, frames and tests.")
def check(systems: tuple[str, ...], short: bool) -> None:
    """Check these systems, or all three."""
    from tools.systems import checks  # `on` works even while the checkout cannot be imported

    os.chdir(CHECKOUT)
    pythons = {system: SYSTEMS[system]() for system in systems or SYSTEMS}
    wanted = checks.wanted_results(short)

    def passes(system: str) -> bool:
        try:
            for line in checks.check(system, pythons[system], wanted, short):
                click.echo(f"{system}: {line}")
        except click.ClickException as failure:
            click.echo(f"{system} FAILED: {failure.message}")
            return False
        return True

    with ThreadPoolExecutor() as pool:
        sys.exit(0 if all(list(pool.map(passes, pythons))) else 1)


@main.command(context_settings={"allow_interspersed_args": False})
@click.argument("system", type=click.Choice(["windows", "arm"]))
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
