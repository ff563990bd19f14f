"""The examples of docs/debugging.md and docs/testing.md do what the pages say."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from debug.scenes import run_test

from dreambox.cli import main

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(f"^```{language}\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.S | re.M)


def dreambox(command):
    result = CliRunner().invoke(main, command.partition("#")[0].split()[1:], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(autouse=True)
def pillar(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pillar").mkdir()
    Path("pillar/main.py").write_text(blocks("debugging.md", "python")[0])
    Path("pillar/light.vu").write_text(*blocks("debugging.md", "vu"))


def test_the_walk_through():
    for session in blocks("debugging.md", "console"):
        command, _, answer = session.removeprefix("$ ").partition("\n")
        assert dreambox(command) == answer

    test, light = blocks("debugging.md", "python")[1], Path("pillar/light.vu")
    with pytest.raises(pytest.fail.Exception) as failure:
        run_test(test, Path("pillar"))
    assert [f"{failure.value}\n".replace("\\", "/")] == blocks("debugging.md", "text")

    light.write_text(light.read_text().replace("dot r1 r2", "dot r1 r2  shf r1 r1 xxxx 0b1111"))
    run_test(test, Path("pillar"))
    assert dreambox("dreambox inspect pillar --pixel 324,240").startswith("pixel 324,240 is (209, 167, 42)")


def test_the_examples_of_testing(monkeypatch):
    scaling, _, warnings = blocks("testing.md", "python")
    for source in (scaling, warnings):
        run_test(source, Path())
    monkeypatch.chdir("pillar")
    Path("mesh.raw").write_bytes(bytes(48))
    answers = [dreambox(line) for line in blocks("testing.md", "sh")[0].splitlines()]
    assert "dot r1 r2\n" in answers[2] and "col  (1, 0, 0, 0)" in answers[3] and "vertex 1" in answers[4]
