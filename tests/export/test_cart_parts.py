"""What is taken from a cart: its files, its imports, its name and its icon."""

import zipfile

import pytest
from PIL import Image

from dreambox.carts.cart import open_cart
from dreambox.export.errors import ExportError
from dreambox.export.exporting import program_name
from dreambox.export.icons import read_icon
from dreambox.export.imports import installed_imports
from dreambox.export.staging import stage
from dreambox.export.trial import try_cart

MAIN = "def main(machine):\n    yield\n"
PRIVATE = {".env": "key", "env/pyvenv.cfg": "", "dist/_internal/exported.json": "null", "dist/Game": ""}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def staged(path, tmp_path):
    with open_cart(path) as cart:
        copy, _ = stage(cart, tmp_path / "staged")
        with open_cart(copy) as same:
            assert same.title == cart.title
    return {
        each.relative_to(tmp_path / "staged").as_posix() for each in copy.parent.rglob("*") if each.is_file()
    }


def imports_of(tmp_path, files):
    with open_cart(write(tmp_path, files)) as cart:
        return installed_imports(cart)


def test_a_folder_loses_what_pack_would_leave_out(tmp_path):
    folder = write(tmp_path / "Café", {"main.py": MAIN, "art/a.txt": "a", **PRIVATE})
    assert staged(folder, tmp_path) == {"Café/main.py", "Café/art/a.txt"}


def test_a_cart_with_a_title_does_not_give_away_its_folders_name(tmp_path):
    folder = write(tmp_path / "for-alex", {"main.py": MAIN, "cart.toml": "format = 1\ntitle = 'Gems'"})
    assert staged(folder, tmp_path) == {"cart/main.py", "cart/cart.toml"}


def test_a_cart_that_was_zipped_by_hand_loses_its_leftovers_too(tmp_path):
    with zipfile.ZipFile(tmp_path / "game.dbx", "w") as archive:
        for name, text in {"main.py": MAIN, "cart.toml": "format = 1", **PRIVATE}.items():
            archive.writestr(name, text)
    assert staged(tmp_path / "game.dbx", tmp_path) == {"game/main.py", "game/cart.toml"}


def test_a_lone_script_brings_only_what_it_names(tmp_path):
    script = "import helper\nNAMES = '/cd/art/a.txt', '.env', '../outside.txt', 'env/lib.txt', '', '/', 'art'"
    files = {"helper.py": "B = 'b.txt'", "art/a.txt": "", "b.txt": "", "taxes.txt": "", "env/lib.txt": ""}
    write(tmp_path, {"outside.txt": ""})
    folder = write(tmp_path / "home", {"game.py": script, **files, **PRIVATE})
    assert staged(folder / "game.py", tmp_path) == {"game.py", "helper.py", "art/a.txt", "b.txt"}


def test_imports_are_followed_through_the_carts_own_modules(tmp_path):
    files = {
        "main.py": "import levels.one, random\nfrom dreambox import sdk",
        "random.py": "import importlib\nimportlib.import_module('wave')",
        "levels/one.py": "from . import boss",
        "levels/boss.py": "def late():\n    from xml.dom import minidom",
        "test_game.py": "import pytest",
        "make_art.py": "import no_such_tool",
    }
    assert imports_of(tmp_path, files) == {"dreambox.sdk", "importlib", "wave", "xml.dom.minidom"}


def test_a_cart_may_put_a_folder_of_its_own_on_the_path(tmp_path):
    main = "import sys\nsys.path.append(LIB)\nimport helper, vendored.tool\n"
    files = {"main.py": main, "lib/helper.py": "import wave", "lib/vendored/tool.py": ""}
    assert imports_of(tmp_path, files) == {"sys", "wave"}
    with pytest.raises(ExportError, match="imports absent"):
        imports_of(tmp_path, {"main.py": main + "import absent"})


def test_a_computed_name_may_be_any_of_its_modules_but_a_test(tmp_path):
    files = {"main.py": "__import__(f'level{1}')", "level1.py": "import wave", "test_it.py": "import pytest"}
    assert imports_of(tmp_path, files | {"tool.py": "import no_such_tool", "old.py": "print 1"}) == {"wave"}


@pytest.mark.parametrize(
    "source",
    [
        "try:\n    import absent\nexcept ImportError:\n    pass",
        "if TYPE_CHECKING:\n    import absent, pytest",
        "if __name__ == '__main__':\n    import absent",
        "if sys.platform == 'plan9':\n    import absent",
        "with suppress(ImportError):\n    import absent",
    ],
)
def test_an_import_that_may_fail_is_no_error(tmp_path, source):
    assert not imports_of(tmp_path, {"main.py": source})


@pytest.mark.parametrize(
    "main", ["import boss", "try:\n    import a\nexcept Exception:\n    pass\nimport boss"]
)
def test_a_missing_import_is_named_with_its_place(tmp_path, main):
    files = {"main.py": main, "a.py": "import boss", "boss.py": "def late():\n    import absent.part"}
    with pytest.raises(ExportError, match=r"boss\.py, line 2 imports absent, which is neither"):
        imports_of(tmp_path, files)


def test_a_module_in_the_current_folder_is_not_installed(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"nearby.py": ""}))
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ExportError, match="imports nearby"):
        imports_of(tmp_path / "cart", {"main.py": "import nearby"})


def test_a_trial_sees_what_is_loaded_and_why_a_cart_does_not_start(tmp_path):
    good = write(tmp_path / "good", {"main.py": "__import__('color' + 'sys')\n" + MAIN})
    assert "colorsys" in try_cart(good, good, {}).modules
    bad = write(tmp_path / "bad", {"main.py": MAIN + "    1 / 0\n"})
    with pytest.raises(ExportError, match=r'(?s)does not start.*"main\.py", line 3.*ZeroDivisionError'):
        try_cart(bad, bad, {})


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Café 龍", "Café 龍"),
        ("../a/b: c?", "a b c"),
        ("-rf game.iso", "rf game iso"),
        ("Con", "Con game"),
        ("_internal", "_internal game"),
        ("???", "game"),
        ("龍" * 200, "龍" * 26),
    ],
)
def test_any_title_gives_a_name(title, name):
    assert program_name(title) == name


def test_an_icon_is_square_and_keeps_hard_pixels(tmp_path):
    image = Image.new("RGB", (2, 1), "red")
    image.putpixel((1, 0), (0, 0, 255))
    image.save(write(tmp_path, {"main.py": MAIN}) / "icon.png")
    with open_cart(tmp_path) as cart:
        icon = read_icon(None, cart)
    assert icon.size == (256, 256)
    assert {color for _, color in icon.getcolors()} == {(255, 0, 0, 255), (0, 0, 255, 255), (0, 0, 0, 0)}
