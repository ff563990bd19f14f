"""What a command does to its process, which a library must not do to its user's."""

import gc
import os
import signal
import sys
import threading
from typing import NoReturn

from dreambox.plumbing.exported import IS_EXPORTED

_HASH_SEED = "0"
_OBJECTS_OF_A_START, _USUAL_THRESHOLD = 300_000, gc.get_threshold()[0]
# Of Windows's job objects.
_EXTENDED_LIMITS, _KILL_ON_CLOSE, _SPARE_GRANDCHILDREN, _LIMIT_AND_END = 9, 0x2000, 0x1000, 0x101


def take_over_process() -> None:
    """Call it first thing in a command. It may start the command again, and then does not return."""
    is_restartable = not IS_EXPORTED  # an exported game sets its seed when it is built
    is_restartable &= "pdb" not in sys.modules  # it would start again too, and forget its breakpoints
    if sys.flags.hash_randomization and is_restartable and not _has_restarted():
        _restart()
    if sys.platform != "win32":
        _keep_our_handlers_from_children()
    gc.set_threshold(_OBJECTS_OF_A_START)


def keep_what_is_loaded() -> None:
    """After `take_over_process`: never look for garbage among the objects so far, not even at the end.

    That search took a sixth of a short run. Call it before a cart runs, whose garbage may hold open files.
    """
    if gc.get_threshold()[0] == _OBJECTS_OF_A_START:
        gc.freeze()


def finish_starting() -> None:
    """Undo what `take_over_process`, if it was called, did to the collection of garbage.

    A start makes little garbage, and looking for it took a tenth of the time.
    """
    if gc.get_threshold()[0] == _OBJECTS_OF_A_START:
        gc.set_threshold(_USUAL_THRESHOLD)


def _has_restarted() -> bool:
    return os.environ.get("PYTHONHASHSEED") == _HASH_SEED and not _isolating_options()


def _isolating_options() -> list[str]:
    """Those that make Python ignore the variable. pipx starts its programs with one."""
    options = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
    return [option for option in options if option in ("-E", "-I")]


def _restart() -> NoReturn:
    """Python salts the hashes of strings as it starts, so a set of them has another order in each run."""
    arguments, environment = sys.orig_argv[1:], dict(os.environ)
    for option in _isolating_options():
        at = arguments.index(option)
        arguments[at : at + 1] = ["-s", "-P"] if option == "-I" else []
        environment = {name: value for name, value in environment.items() if not name.startswith("PYTHON")}
    environment["PYTHONHASHSEED"] = _HASH_SEED
    command = [sys.executable, *arguments]
    if sys.platform == "win32":
        _stand_in_for(command, environment)
    os.execve(sys.executable, command, environment)


if sys.platform == "win32":

    def _stand_in_for(command: list[str], environment: dict[str, str]) -> NoReturn:
        """Windows has no exec. The child shares our streams and signals, and dies with us."""
        import ctypes
        import subprocess

        for number in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, lambda *_: None)
        child = subprocess.Popen(
            command, env=environment, stdin=sys.stdin, stdout=sys.stdout, stderr=sys.stderr
        )

        windows, handle = ctypes.windll.kernel32, ctypes.c_void_p
        job = handle(windows.CreateJobObjectW(None, None))
        limits = (ctypes.c_uint64 * 18)(0, 0, _KILL_ON_CLOSE | _SPARE_GRANDCHILDREN)
        windows.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
        windows.AssignProcessToJobObject(job, handle(windows.OpenProcess(_LIMIT_AND_END, False, child.pid)))
        os._exit(child.wait())  # as after exec: cProfile must not write our empty profile over the child's

else:

    def _keep_our_handlers_from_children() -> None:
        """A child that a cart forks would run our handlers, and so ignore SIGTERM."""
        handlers = {
            number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        }
        forking = threading.local()

        def block() -> None:  # or a signal that is sent at once would still find ours
            forking.mask = signal.pthread_sigmask(signal.SIG_BLOCK, handlers)

        def unblock() -> None:
            signal.pthread_sigmask(signal.SIG_SETMASK, forking.mask)

        def restore() -> None:
            signal.set_wakeup_fd(-1)
            for number, handler in handlers.items():
                signal.signal(number, handler)
            unblock()

        os.register_at_fork(before=block, after_in_parent=unblock, after_in_child=restore)
