"""`cart.toml`."""

import tomllib
from dataclasses import dataclass

from dreambox.carts.errors import CartError
from dreambox.plumbing.terminal import one_line
from dreambox.storage import Volume

MANIFEST = "cart.toml"
FORMAT = 1
MAX_MANIFEST_BYTES = 64 << 10
MAX_TEXT = 200


@dataclass(frozen=True)
class Manifest:
    """Each text is one printable line."""

    title: str
    version: str = ""
    author: str = ""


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
    return Manifest(**{key: one_line(text) for key, text in texts.items()})
