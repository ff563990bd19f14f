"""The pytest plugin. docs/testing.md shows it in use.

Every pytest run in the environment imports this module, so the rest is imported by the fixture that needs it.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from dreambox.console import Console
    from dreambox.testing.pictures import Pictures
    from dreambox.testing.programs import Bench

_UPDATED = "dreambox_picture"  # a property of the test's report, which also reaches us from xdist's workers


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("dreambox").addoption(
        "--update-pictures", action="store_true", help="store the pictures that assert_picture is given"
    )


def pytest_terminal_summary(terminalreporter: Any) -> None:
    for reports in list(terminalreporter.stats.values()):
        for report in reports:
            if getattr(report, "when", None) == "call":
                for name, path in report.user_properties:
                    if name == _UPDATED:
                        terminalreporter.write_line(f"updated {path}")


@pytest.fixture
def vu(request: pytest.FixtureRequest) -> Bench:
    """A vertex unit: `vu.run("scale.vu", inputs={0: [1, 2, 3, 1]}).expect(pos=[2, 4, 6, 1])`."""
    from dreambox.testing.programs import Bench

    return Bench(request.path.parent)


@pytest.fixture
def boot(request: pytest.FixtureRequest) -> Iterator[Callable[..., Console]]:
    """`boot(cart, **options)` gives a `Console` that trusts the cart, and is closed after the test."""
    from dreambox.console import Console

    def boot(cart: str | os.PathLike[str] | None = None, **options: Any) -> Console:
        if cart is not None and (beside := request.path.parent / cart).exists():
            cart = beside
        return consoles.enter_context(Console(cart, **{"trust": True, **options}))

    with ExitStack() as consoles:
        yield boot


@pytest.fixture
def console(boot: Callable[..., Console]) -> Console:
    """A console with no cart, whose `machine` the test drives."""
    return boot()


@pytest.fixture
def assert_picture(request: pytest.FixtureRequest, tmp_path: Path) -> Pictures:
    """`assert_picture(console, "title.png")` compares the screen with a PNG beside the test."""
    from dreambox.testing.pictures import Pictures

    def note(path: Path) -> None:
        request.node.user_properties.append((_UPDATED, str(path)))

    return Pictures(request.path.parent, tmp_path, request.config.getoption("update_pictures"), note)
