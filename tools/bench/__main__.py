"""`python -m tools.bench [TOPIC...]`."""

import ast
import multiprocessing
import sys
from importlib.metadata import version
from pathlib import Path
from platform import platform, python_version

import click

from dreambox.jit import target
from dreambox.plumbing.capacity import core_count
from tools import scenes
from tools.bench import Options, run_topic


def find_topics() -> dict[str, str]:
    """Each one's summary. None is imported, since some measure a process's time or memory."""
    topics = {}
    for path in sorted(Path(__file__).parent.glob("[!_]*.py")):
        module = ast.parse(path.read_bytes())
        if any(isinstance(node, ast.FunctionDef) and node.name == "main" for node in module.body):
            topics[path.stem] = (ast.get_docstring(module) or "").partition("\n")[0]
    return topics


def describe_machine() -> str:
    vectors = next((name for name in ("avx512f", "avx2", "neon") if target.has_feature(name)), "baseline")
    return (
        f"{core_count()} cores of {target.cpu()[0]} with {vectors} vectors; {platform()}; "
        f"Python {python_version()}, numba {version('numba')}"
    )


TOPICS = find_topics()
TOPIC_LIST = "\b\nTopics:\n" + "\n".join(f"  {name:12}{summary}" for name, summary in TOPICS.items())


@click.command(epilog=f"{TOPIC_LIST}\n\nScenes: {', '.join(scenes.TIMED)}.")
@click.argument("topics", nargs=-1, type=click.Choice(TOPICS), metavar="[TOPIC]...")
@click.option(
    "-s",
    "--scene",
    multiple=True,
    type=click.Choice(scenes.TIMED),
    metavar="NAME",
    help="Time only this scene. Repeat it for more.",
)
@click.option(
    "--seed", default=1, type=click.IntRange(0), show_default=True, help="Other content for the scenes."
)
@click.option(
    "--rounds", default=5, type=click.IntRange(1), show_default=True, help="Timings for each median."
)
@click.option(
    "--against",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Another install's dreambox command, for `played`, `launcher` and `first_run` to time side by side.",
)
def command(
    topics: tuple[str, ...], scene: tuple[str, ...], seed: int, rounds: int, against: Path | None
) -> None:
    """Measure dreambox: every topic, or those named. Run nothing else meanwhile.

    Targets are in brackets. The status is 1 if a topic could not run, but not if it misses a target.
    """
    print(describe_machine())
    failed = []
    for topic in topics or TOPICS:
        print(f"\n== {topic}: {TOPICS[topic]}", flush=True)
        # A process each, so that no topic inherits another's threads, memory or crash.
        process = multiprocessing.get_context("spawn").Process(
            target=run_topic, args=(topic, Options(scene, seed, rounds, against))
        )
        process.start()
        process.join()
        if process.exitcode:
            failed.append(topic)
    if failed:
        sys.exit(f"\nthese did not finish: {', '.join(failed)}")


if __name__ == "__main__":
    command()
