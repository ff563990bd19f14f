import io
import wave

import numpy as np
import pytest
from PIL import Image
from sdk.sketches import encoded, noise

from dreambox import DreamboxError


def test_a_sound_plays_with_its_settings(disc):
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, 48000, 0, "NONE", ""))
        wav.writeframes(np.full(2000, 9000, "<i2").tobytes())
    console, assets = disc({"a.wav": file.getvalue()})
    assets.sound("a.wav").play(pan=-1)
    console.step()
    assert console.sound[:, 0].all() and not console.sound[:, 1].any()


@pytest.mark.parametrize(
    ("kind", "name", "data"),
    [
        ("image", "a.png", encoded(Image.fromarray(noise(30, 30)))[:200]),
        ("image", "a.gidf", b"GIDF\x0c"),
        ("image", "a.vbm", b".vbm"),
        ("sound", "a.wav", b"RIFF"),
        ("font", "a.ttf", b"not a font"),
        ("program", "a.vu", b"ld r99 0"),
        ("model", "a.glb", b"glTF"),
        ("model", "a.gltf", b"[1]"),
        ("model", "a.obj", b"v 0 0 0\nf 1 2 3"),
        ("model", "b.obj", b""),
        ("model", "c.obj", b"v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3"),
        ("model", "a.fbx", b""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_or_missing_file_is_named(disc, kind, name, data):
    _, assets = disc({name: data})
    for path in name, f"no-{name}":
        with pytest.raises(DreamboxError, match=path):
            getattr(assets, kind)(path)
