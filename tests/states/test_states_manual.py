import re
from pathlib import Path

from states.games import painter

MANUAL = (Path(__file__).parents[2] / "docs/states.md").read_text("utf-8")


def test_the_examples_run(boot, tmp_path):
    states, rewinding, gym = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    names = {}
    exec(states + gym, names)
    assert names["console"].frame == 0 and names["info"] == {"frame": 5}
    exec(rewinding, {"console": boot(painter(tmp_path))})
