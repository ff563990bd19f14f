"""The Python of one system."""

import os
import subprocess
from collections.abc import Iterator
from typing import NamedTuple


class Python(NamedTuple):
    command: list[str]
    environment: dict[str, str]  # what it adds to ours

    def lines(self, *words: str) -> Iterator[str]:
        """What it prints, on either stream. A failure raises CalledProcessError."""
        # Python under Wine can use only pipes for its standard streams, not a terminal or a file.
        with subprocess.Popen(
            [*self.command, *words],
            env=os.environ | self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as child:
            assert child.stdin and child.stdout
            child.stdin.close()
            yield from (line.removesuffix("\n") for line in child.stdout)
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, words)
