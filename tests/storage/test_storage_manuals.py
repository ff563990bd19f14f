import doctest
import re
from pathlib import Path

import pytest

from dreambox import Console
from dreambox.formats.pictures import picture
from dreambox.storage import Files, files


def example(page):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    return re.search("```python\n(.*?)```", text, re.DOTALL)[1]


def test_the_storage_example_keeps_a_best_score(tmp_path):
    (tmp_path / "cart/levels").mkdir(parents=True)
    (tmp_path / "cart/main.py").write_text(example("storage.md"))
    for level in ("long level", "short"):
        (tmp_path / "cart/levels/1.txt").write_text(level)
        with Console(tmp_path / "cart", data_dir=tmp_path, trust=True) as console:
            console.step(2)
        assert Files(None, tmp_path).read_text("/ma/best") == "10"


def test_the_formats_example_runs():
    names = {}
    exec(example("formats.md"), names)
    assert len(names["bundle"].diffs) == 3


@pytest.mark.parametrize("module", [files, picture])
def test_docstring_examples(module):
    results = doctest.testmod(module)
    assert results.attempted and not results.failed
