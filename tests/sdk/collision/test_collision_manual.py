import re
from pathlib import Path

MANUAL = (Path(__file__).parents[3] / "docs" / "collision.md").read_text("utf-8")
GAME, QUERIES = re.findall(r"^```python\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)


def test_the_hero_of_the_example_climbs_the_stairs(tmp_path, boot):
    (tmp_path / "main.py").write_text(GAME + "        machine.last_place = x, y, z\n", "utf-8")
    console = boot(tmp_path)
    console.press("up")
    console.step(120)
    x, y, z = console.machine.last_place
    assert (round(x), round(y, 2), round(z)) == (0, 2.4, -8)
    red, green, blue = console.screen[:, 320].astype(int).T
    assert ((red > green + 50) & (red > blue)).sum() > 20


def test_the_queries_give_what_they_say():
    names = {}
    exec(QUERIES, names)
    assert not names["coins"].overlaps((4, 1, 0), 1)
