"""A hash of each scene's frames. `digests.json` holds what every machine must get.

`python -m tools.scenes.digests` prints this machine's in that form. Users' picture tests and replays rest on
these frames, so a change to one needs a new major version.
"""

import hashlib
import json
from contextlib import closing
from pathlib import Path

from dreambox.vdp import Vdp
from tools import scenes
from tools.scenes.calls import Scene
from tools.scenes.player import Player

EXPECTED: dict[str, str] = json.loads(Path(__file__).with_suffix(".json").read_bytes())


def digest(scene: Scene, threads: int | None = None) -> str:
    """Of the first and last frames. Those between go unread, so that each overlaps the next as in play."""
    total = hashlib.sha256()
    with closing(Vdp(threads)) as vdp:  # with no console, so that only the VDP is compiled
        frames = Player(vdp).play(scene.setup, scene.frames)
        for number in range(len(scene.frames)):
            next(frames)
            vdp.end_frame()
            if number in (0, len(scene.frames) - 1):
                total.update(vdp.screen.tobytes())
    return total.hexdigest()


if __name__ == "__main__":
    print(json.dumps({name: digest(scenes.make(name)) for name in scenes.NAMES}, indent=0))
