"""Takes the author's folders out of the files that are bundled.

A Python that was built or installed under a home folder has that path in its library, in its extension
modules and in its record of how it was built. Each is overwritten with a path of the same length that leads
nowhere, so that nothing in a binary moves.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

_EVERYONES = ("/usr", "/var/tmp", "/opt/homebrew", "/Library")  # as is any folder at the top, but /root


def private_folders() -> list[Path]:
    """The longest first. The last name in Python's own path stays: linkers share the ends of strings, and
    the end of versions/3.15.1 is where `sys.version` comes from."""
    pythons = map(Path, (sys.prefix, sys.base_prefix, sysconfig.get_config_var("prefix") or sys.prefix))
    places = [Path.home(), *(python.parent for python in pythons)]
    folders = {each for place in places for each in (place, place.resolve())}
    deep = (each for each in folders if len(each.parts) > 2 or each == Path("/root"))
    private = (each for each in deep if not any(map(each.is_relative_to, _EVERYONES)))
    return sorted(private, key=lambda each: -len(str(each)))


def without_private_folders(data: bytes) -> bytes:
    for folder in private_folders():
        for spelling in map(os.fsencode, {str(folder), folder.as_posix()}):
            nowhere = spelling[: len(folder.anchor)].ljust(len(spelling), b"_")
            data = re.sub(re.escape(spelling) + rb"(?![\w.-])", nowhere.replace(b"\\", b"\\\\"), data)
    return data


def scrubbed(files: list[tuple[str, str, str]], folder: Path) -> list[tuple[str, str, str]]:
    """PyInstaller's list, with a clean copy in `folder` in place of each file that needs one."""
    result = []
    for name, source, kind in files:
        if kind != "SYMLINK":
            copy = folder / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            data = Path(source).read_bytes()
            if _can_shed_debug_information(Path(source), data) and shutil.which("strip"):
                subprocess.run(["strip", "--strip-debug", "-o", copy, source], check=True)
                data, source = copy.read_bytes(), str(copy)
            if (clean := without_private_folders(data)) != data:
                copy.write_bytes(clean)
                source = str(copy)
        result.append((name, source, kind))
    return result


def _can_shed_debug_information(path: Path, data: bytes) -> bool:
    """That is nine tenths of PyGLM. But strip breaks what was patched to find a wheel's own libraries."""
    is_patched = path.parent.suffix == ".libs" or b".libs\0" in data
    return data.startswith(b"\x7fELF") and b".debug_info\0" in data and not is_patched


def build_settings(folder: Path) -> Path:
    """Make a folder in which `sysconfig`'s data is found, clean, ahead of the real one. Windows has none."""
    folder.mkdir()
    sysconfig.get_config_vars()
    for name, module in sys.modules.items():
        if name.startswith("_sysconfigdata"):
            source = f"build_time_vars = {module.build_time_vars!r}\n"
            (folder / f"{name}.py").write_bytes(without_private_folders(source.encode()))
    return folder
