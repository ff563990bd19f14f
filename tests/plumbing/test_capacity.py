import subprocess
import sys

import pytest

from dreambox.plumbing import capacity


def test_the_memory_is_of_a_likely_size():
    assert 1 << 27 < capacity.memory_size() < 1 << 46


@pytest.mark.posix_only("control groups are Linux's")
@pytest.mark.parametrize(
    ("ours", "files"),
    [
        ("0::/", {"memory.max": "5000\n"}),
        ("0::/outer/inner", {"outer/memory.max": "5000\n", "outer/inner/memory.max": "max\n"}),
        ("3:cpu:/\n2:memory:/box", {"memory/memory.limit_in_bytes": "5000\n"}),
    ],
)
def test_a_container_has_less(tmp_path, monkeypatch, ours, files):
    for name, text in (files | {"ours": ours}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(capacity, "CONTROL_GROUPS", tmp_path)
    monkeypatch.setattr(capacity, "OUR_CONTROL_GROUPS", tmp_path / "ours")
    assert capacity.memory_size() == 5000


GROW = """
import sys, time
from dreambox.plumbing import capacity
sys.platform = sys.argv[1]
capacity.limit_memory(100 << 20)
held = []
for _ in range(30):
    held.append(b"x" * (20 << 20))
    print(len(held), flush=True)
    time.sleep(0.05)
"""


@pytest.mark.parametrize("system", [sys.platform, *["another POSIX system"] * (sys.platform == "linux")])
def test_a_process_ends_at_its_memory_limit(system):
    # By way of a small process, since on Linux a child's peak starts from its parent's.
    relay = [sys.executable, "-c", "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))"]
    child = subprocess.run([*relay, sys.executable, "-c", GROW, system], capture_output=True, text=True)
    assert child.returncode == 1 and "memory" in child.stderr.lower()
    assert 2 < len(child.stdout.split()) < 30
