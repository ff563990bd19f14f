"""The licences of what a program bundles: Python, each package, and the libraries that those brought."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

FILE = "LICENSES.txt"
_HEADING = "This program was made with dreambox. It includes the following, each under its own licence.\n"
_LICENCE_NAME = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)


def gather(modules: Iterable[str], binaries: Iterable[tuple[str, str, str]]) -> tuple[str, list[str]]:
    """The text, and the names of what has no licence to be found. `binaries` is PyInstaller's list."""
    owners = metadata.packages_distributions()
    tops = {module.partition(".")[0] for module in modules} | {"PyInstaller"}  # for its bootloader
    parts = {f"Python {sys.version.split()[0]}": _of_python()}
    for name, source, kind in binaries:
        top, is_in_wheel = Path(name).parts[0], Path(source).parent.suffix == ".libs"
        if kind == "EXTENSION":
            tops.add(top.partition(".")[0])
        elif top == name and not (is_in_wheel or re.match(r"(lib)?python", name, re.IGNORECASE)):
            package, texts = _from_conda(Path(source)) or _from_debian(name) or (name, [])
            parts[package] = texts
    for owner in sorted({owner for top in tops for owner in owners.get(top, ())}):
        distribution = metadata.distribution(owner)
        if (texts := _of_distribution(distribution)) or owner != "dreambox":
            parts[f"{distribution.name} {distribution.version}"] = texts
    sections = [
        f"{'=' * 80}\n{name}\n{'=' * 80}\n" + "\n\n".join(texts) for name, texts in parts.items() if texts
    ]
    return "\n\n".join([_HEADING, *sections]), [name for name, texts in parts.items() if not texts]


def _texts(paths: Iterable[Path]) -> list[str]:
    return list(dict.fromkeys(path.read_text("utf-8", "replace") for path in sorted(paths) if path.is_file()))


def _of_python() -> list[str]:
    folders = map(Path, (sysconfig.get_path("stdlib"), sys.base_prefix))
    return _texts(path for folder in folders for path in folder.glob("LICENSE*"))


def _of_distribution(distribution: metadata.Distribution) -> list[str]:
    files = (file for file in distribution.files or () if file.parts[0].endswith("-info"))
    texts = _texts(Path(str(file.locate())) for file in files if _LICENCE_NAME.search(str(file)))
    names = (
        name for key in ("License-Expression", "License") for name in distribution.metadata.get_all(key, [])
    )
    return [*names, *texts]


def _from_conda(library: Path) -> tuple[str, list[str]] | None:
    prefix = Path(sys.base_prefix)
    for record in (prefix / "conda-meta").glob("*.json") if library.is_relative_to(prefix) else ():
        package = json.loads(record.read_bytes())
        if library.relative_to(prefix) in map(Path, package.get("files", ())):
            folder = Path(package.get("extracted_package_dir", prefix), "info", "licenses")
            return package["name"], [*filter(None, [package.get("license")]), *_texts(folder.rglob("*"))]
    return None


def _from_debian(name: str) -> tuple[str, list[str]] | None:
    if not shutil.which("dpkg-query"):
        return None
    answer = subprocess.run(["dpkg-query", "--search", f"*/{name}"], capture_output=True, text=True).stdout
    if not (package := answer.partition(":")[0]):
        return None
    texts = _texts([Path("/usr/share/doc", package, "copyright")])
    cited = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", "".join(texts))
    return package, texts + _texts(map(Path, cited))
