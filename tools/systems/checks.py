"""What each system must pass: the same results as this machine, and some of the tests or all."""

import sys
from collections.abc import Iterator

import click

from tools.scenes.digests import EXPECTED
from tools.systems.python import Python
from tools.systems.results import PREFIX

NATIVE = Python([sys.executable], {})
# On Windows, those that meet the system most: locks, replacing files, and loading machine code.
SHORT_TESTS = {"windows": ["tests/jit/test_jit.py", "tests/plumbing", "tests/storage"]}
FULL_TESTS = {"windows": ["tests"], "arm": ["tests/jit/test_jit.py"]}


def results_of(python: Python, short: bool, module: str = "tools.systems.results") -> dict[str, str]:
    lines = python.output("-m", module, *["--short"] * short)
    return {line.split()[1]: line.split()[2] for line in lines if line.startswith(PREFIX)}


def wanted_results(short: bool) -> dict[str, str]:
    """For scenes, the committed digests. For the rest, what this machine gets."""
    committed = {f"scene/{name}": digest for name, digest in EXPECTED.items()}
    return {name: committed.get(name, digest) for name, digest in results_of(NATIVE, short).items()}


def compare(found: dict[str, str], wanted: dict[str, str]) -> str:
    if different := [name for name in wanted | found if found.get(name) != wanted.get(name)]:
        raise click.ClickException(
            f"{len(different)} of {len(wanted)} results differ: {', '.join(different)}"
        )
    return f"all {len(wanted)} results are the same"


def check(system: str, python: Python, wanted: dict[str, str], short: bool) -> Iterator[str]:
    """A line for each part that passes. The first that does not raises an error."""
    module = "tools.systems.apple" if system == "apple" else "tools.systems.results"
    yield compare(results_of(python, short, module), wanted)
    if tests := (SHORT_TESTS if short else FULL_TESTS).get(system):
        yield python.output("-m", "pytest", "--quiet", "--tb=short", *tests)[-1]
