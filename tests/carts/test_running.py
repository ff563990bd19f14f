"""A console that is forked, or dropped."""

import gc
import os
import signal
import sys
import threading
import weakref

import pytest
from carts.cart_makers import module, python_cart, write_files

from dreambox import Console, DreamboxError
from dreambox.carts.wasm import watchdog

forks = pytest.mark.posix_only("Windows has no fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def in_child(action):
    """Whether it returned something true, within a while."""
    if not (child := os.fork()):
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(30)
            os._exit(0 if action() else 1)
        finally:
            os._exit(2)
    return os.waitpid(child, 0)[1] == 0


def failure(console):
    with pytest.raises(DreamboxError) as caught:
        console.step()
    return str(caught.value)


@forks
def test_a_child_can_step_and_close_a_console_that_was_drawing(boot):
    console, twin = boot("mirror", threads=4), boot("mirror")
    twin.step()
    for _ in range(6):
        twin.step()
        expected = twin.screen

        def go_on(expected=expected):
            with console:
                console.step()
                return (console.screen == expected).all()

        console.step()
        assert in_child(go_on)


@forks
def test_a_child_has_a_watchdog(boot, tmp_path, monkeypatch):
    monkeypatch.setattr(watchdog, "FRAME_LIMIT", 0.2)
    console = boot(write_files(tmp_path, {"main.wasm": module("(loop (br 0))")}))
    assert in_child(lambda: "stuck" in failure(console))


@forks
def test_another_threads_console_is_refused_in_a_child(boot):
    console = boot()
    thread = threading.Thread(target=console.step)
    thread.start()
    thread.join()
    assert in_child(lambda: "forked" in failure(console) and not console.close())
    console.step()


def test_a_dropped_python_cart_is_freed_though_it_keeps_the_machine(tmp_path):
    before = set(sys.modules)
    console = Console(
        python_cart(tmp_path, "def main(machine):\n    global kept\n    kept = machine\n    yield")
    )
    console.step()
    machine = weakref.ref(console.machine)
    del console
    gc.collect()
    assert machine() is None
    assert not [name for name in set(sys.modules) - before if name.startswith("dreambox_cart")]


def test_a_dropped_programs_memory_is_freed_without_waiting_for_the_collector(tmp_path):
    console = Console(write_files(tmp_path, {"main.wasm": module()}))
    console.step()
    store = weakref.ref(console.runner.program.store)
    del console
    assert store() is None


@pytest.mark.parametrize("imports", ["from dreambox import sdk", ""])
def test_the_sdk_compiles_beside_the_console_only_for_a_cart_that_names_it(tmp_path, monkeypatch, imports):
    batches = []
    monkeypatch.setattr("dreambox.jit.prepare", lambda *entries: batches.append(entries))
    (tmp_path / "main.py").write_text(f"{imports}\ndef main(machine):\n    yield\n")
    Console(tmp_path).close()
    packages = {entry.function.__module__.split(".")[1] for entry in batches[0]}
    assert packages == {"vdp", "audio", *(["sdk"] if imports else [])}
