"""The long mode of tests/fuzzing: `python -m tools.fuzz [TOPIC...]`."""

import faulthandler
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import click

HANG_SECONDS = 30
MEMORY_CAP = 1 << 30
RESERVED_WHEN_SCALED = 2 << 30  # above 1x, textures reserve room that is mostly never touched


def watched(seeds: range, seconds: list[float]) -> Iterator[int]:
    """Note how long each round takes. One that hangs ends the process, with its stack."""
    for seed in seeds:
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True, file=2)
        started = time.process_time()
        yield seed
        seconds.append(time.process_time() - started)
    faulthandler.cancel_dump_traceback_later()


@contextmanager
def capped(reserved: int) -> Iterator[None]:
    """The system limits what is reserved, and we check what was used."""
    if sys.platform != "linux":
        yield
        return
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (reserved, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    yield
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) << 10
    if peak > MEMORY_CAP:
        raise click.ClickException(f"{peak >> 20:,} MiB of memory were used")


@click.command()
@click.argument("names", metavar="[TOPIC]...", nargs=-1)
@click.option("--rounds", type=click.IntRange(min=1), help="Not a million calls, or 10,000 files of a kind.")
@click.option("--seed", default=0, help="That of the first round.")
def main(names: tuple[str, ...], rounds: int | None, seed: int) -> None:
    """Make wild calls and damaged files, with every kernel access bounds-checked and 1 GiB of memory."""
    os.environ["DREAMBOX_CHECKED"] = "1"
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    topics = import_module("fuzzing.topics")
    if unknown := set(names) - topics.TOPICS.keys():
        raise click.UsageError(f"no topic is {min(unknown)!r}; they are: {', '.join(topics.TOPICS)}")
    topics.prepare()
    faulthandler.enable()
    for name in names or topics.TOPICS:
        seconds: list[float] = []
        seeds = range(seed, seed + (rounds or topics.TOPICS[name].long_rounds))
        with capped(RESERVED_WHEN_SCALED if name == "vdp" else MEMORY_CAP):
            results, errors, digest = topics.run(name, watched(seeds, seconds))
        click.echo(
            f"{name}: {len(seeds):,} rounds, {results:,} results, {errors:,} clear errors, digest {digest}, "
            f"slowest {max(seconds):.2f} s"
        )


if __name__ == "__main__":
    main()
