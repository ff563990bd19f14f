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
from tools.scenes.player import Player
from tools.scenes.unlike_mesa import UNLIKE_MESA

EXPECTED: dict[str, str] = json.loads(Path(__file__).with_suffix(".json").read_bytes())


def digest_of(key: str, threads: int | None = None) -> str:
    """A key is a scene's name. "name@3" is the same at 3x, and "name@3aa" is anti-aliased too.

    It covers the first and last frames. Those between go unread, so that each overlaps the next as in play.
    """
    name, _, quality = key.partition("@")
    scene = UNLIKE_MESA[name]() if name in UNLIKE_MESA else scenes.make(name)
    total = hashlib.sha256()
    # With no console, so that only the VDP is compiled.
    with closing(Vdp(threads, int(quality[:1] or 1), quality.endswith("aa"))) as vdp:
        frames = Player(vdp).play(scene.setup, scene.frames)
        for number in range(len(scene.frames)):
            next(frames)
            vdp.end_frame()
            if number in (0, len(scene.frames) - 1):
                total.update(vdp.picture.tobytes())
    return total.hexdigest()


if __name__ == "__main__":
    print(json.dumps({key: digest_of(key) for key in EXPECTED}, indent=0))
