"""`cart.toml`."""

import tomllib
from dataclasses import dataclass, field

from dreambox.carts.errors import CartError
from dreambox.input.bindings import Bindings
from dreambox.plumbing.terminal import one_line
from dreambox.settings.schema import SettingsError, checked
from dreambox.storage import Volume

MANIFEST = "cart.toml"
FORMAT = 1
MAX_MANIFEST_BYTES = 64 << 10
MAX_TEXT = 200
_DEVICES = ("keyboard", "controller")


@dataclass(frozen=True)
class Manifest:
    """Each text is one printable line."""

    title: str
    version: str = ""
    author: str = ""
    controls: dict[str, Bindings] = field(default_factory=dict)
    """The bindings that it suggests, for "keyboard" and "controller"."""


def read_manifest(volume: Volume, default_title: str) -> Manifest:
    where = f"{MANIFEST} in {volume.name}"
    with volume.open(MANIFEST) as file:
        if file.size > MAX_MANIFEST_BYTES:
            raise CartError(f"{where} is larger than {MAX_MANIFEST_BYTES >> 10} KiB")
        try:
            table = tomllib.loads(file.read().decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise CartError(f"{where} is not UTF-8 text") from None
        except RecursionError:
            raise CartError(f"{where} is nested too deeply") from None
        except ValueError as error:
            raise CartError(f"{where} is not valid TOML: {error}") from None

    if type(table.get("format")) is not int:
        raise CartError(f"{where} needs the line `format = {FORMAT}`")
    if table["format"] != FORMAT:
        raise CartError(f"{where} has format {table['format']}, and this dreambox reads only format {FORMAT}")
    texts = {key: table.get(key, "") for key in ("title", "version", "author")}
    for key, text in texts.items():
        if not isinstance(text, str):
            raise CartError(f'{where}: `{key}` must be text in quotes, as in {key} = "..."')
        if len(text) > MAX_TEXT:
            raise CartError(f"{where}: `{key}` is longer than {MAX_TEXT} characters")
    texts["title"] = texts["title"] or default_title
    try:
        controls: dict[str, Bindings] = {
            name: checked(name, table[name]) for name in _DEVICES if name in table
        }
    except SettingsError as error:
        raise CartError(f"{where}: {one_line(error)}") from None
    return Manifest(**{key: one_line(text) for key, text in texts.items()}, controls=controls)
