"""The Python of one system."""

import os
import subprocess
import threading
from collections.abc import Iterator
from typing import NamedTuple

import click

END = "\0the end\n"
LAST_LINES = 200


class Python(NamedTuple):
    command: list[str]
    environment: dict[str, str]  # what it adds to ours

    def lines(self, *words: str) -> Iterator[str]:
        """What it prints, on either stream. A failure raises CalledProcessError."""
        # Python under Wine can use only pipes for its standard streams, not a terminal or a file.
        reading, writing = os.pipe()
        child = subprocess.Popen(
            [*self.command, *words],
            env=os.environ | self.environment,
            stdin=subprocess.PIPE,
            stdout=writing,
            stderr=writing,
        )

        def mark_the_end() -> None:
            """The pipe itself may not end: Wine's services inherit it, and outlive the child."""
            child.communicate()
            with os.fdopen(writing, "w", encoding="utf-8") as pipe:
                pipe.write(END)

        threading.Thread(target=mark_the_end, daemon=True).start()
        with os.fdopen(reading, encoding="utf-8", errors="replace") as pipe:
            while not (line := pipe.readline()).endswith(END):
                yield line.removesuffix("\n")
        if line != END:
            yield line.removesuffix(END)
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, words)

    def output(self, *words: str) -> list[str]:
        """All of its lines. A failure is an error that shows the last of them."""
        lines: list[str] = []
        try:
            lines.extend(self.lines(*words))
        except subprocess.CalledProcessError as error:
            heading = f"python {' '.join(words)} ended with status {error.returncode}:"
            raise click.ClickException("\n".join([heading, *lines[-LAST_LINES:]])) from None
        return lines
