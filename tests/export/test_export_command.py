"""Refusals. tools/check_export.py makes whole programs, which takes minutes."""

import signal
import sysconfig

import pytest
from click.testing import CliRunner

from dreambox import cli
from dreambox.export import exporting, freezing
from dreambox.export.errors import ExportError


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(exporting, "_EXTRA", ())
    monkeypatch.setattr(freezing, "require_shared_python", lambda: None)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def export(*words):
        before = set(tmp_path.rglob("*"))
        result = CliRunner().invoke(cli.main, ["export", *words])
        assert result.exit_code == 1
        assert set(tmp_path.rglob("*")) == before
        return result.stderr

    return export


def test_without_the_extra(refusal, monkeypatch):
    monkeypatch.setattr(exporting, "_EXTRA", ["no_such_freezer"])
    assert 'pip install -e ".[export]"' in refusal("demo", "-o", "out")


@pytest.mark.posix_only("Python for Windows is always a shared library")
def test_with_no_shared_python(monkeypatch):
    pytest.importorskip("PyInstaller")
    monkeypatch.setitem(sysconfig.get_config_vars(), "Py_ENABLE_SHARED", 1)
    monkeypatch.setitem(sysconfig.get_config_vars(), "INSTSONAME", "libabsent.so")
    with pytest.raises(ExportError, match=r"shared library.*libpython3\.\d+ on Debian"):
        freezing.require_shared_python()


def test_into_a_folder_in_use(refusal, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / ".notes").touch()
    assert "out is in use: it holds .notes" in refusal("demo", "-o", "out")
    assert "it is a file" in refusal("demo", "-o", "out/.notes")
    assert "cannot be made" in refusal("demo", "-o", "out/.notes/below")


@pytest.mark.parametrize(
    ("source", "cause"), [("import absent", "imports absent"), ("def", "not valid Python")]
)
def test_a_broken_cart(refusal, tmp_path, source, cause):
    (tmp_path / "main.py").write_text(source)
    assert cause in refusal(".", "-o", "new/out")


def test_an_icon_that_is_no_picture(refusal, tmp_path):
    (tmp_path / "icon.png").write_text("words")
    assert "icon.png" in refusal("demo", "-o", "out", "--icon", "icon.png")


def test_a_strangers_cart_is_not_run(refusal, tmp_path):
    (tmp_path / "game.iso").mkdir()
    (tmp_path / "game.iso" / "main.py").touch()
    assert "--trust" in refusal("game.iso", "-o", "out")
