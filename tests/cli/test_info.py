import pytest
from audio.sounds import TONES, build_font, build_sf3, build_song, build_wav, zone
from click.testing import CliRunner
from PIL import Image, ImageFont

from dreambox.cli import main

FONT = ImageFont.load_default(10).font_bytes


def info(path, data, status):
    path.write_bytes(data)
    result = CliRunner().invoke(main, ["info", str(path)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return " ".join(result.output.split())


ASSETS = {
    "a.wav": (
        build_wav(bytes(4410), 16),
        "Format: WAV, PCM Sound: mono, 22,050 Hz Length: 0.100 s, 2,205 samples",
    ),
    "misnamed.png": (
        TONES["ogg"],
        "stereo, 44,100 Hz Length: 0.400 s, 17,640 samples Loop: samples 4,410 to 13,230",
    ),
    "a.mid": (build_song((0, 0x92, 60, 1), (9, 0x92, 60, 0)), "MIDI Length: 10.000 s Notes: 1 Channels: 3"),
    "a.sf2": (
        build_font([zone(sample=0)]),
        "SoundFont 2 Presets: 1 melodic, 0 of drums Samples: 2, in 19,200 bytes",
    ),
    "a.sf3": (build_sf3([zone(sample=0)]), "compressed (SF3)"),
    "a.ttf": (FONT, "font, of any size Name: Aileron"),
    "a.vu": (b"ld r0 0  st pos r0", "VU program"),
}


@pytest.mark.parametrize("name", ASSETS)
def test_each_kind_of_asset_is_described(tmp_path, name):
    data, facts = ASSETS[name]
    assert facts in info(tmp_path / name, data, 0)


@pytest.mark.parametrize("name", ASSETS)
def test_a_cut_asset_is_refused_by_name(tmp_path, name):
    message = info(tmp_path / name, ASSETS[name][0][:15], 1)
    assert name in message and "not an image" not in message


def test_a_file_of_no_known_kind(tmp_path):
    assert "it is not a cart, image, model, sound" in info(tmp_path / "a.doc", b"Dear diary", 1)


def test_a_model_finds_its_files_as_it_would_in_a_cart(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "a.mtl").write_text("newmtl wood\nmap_Kd ..\\WOOD.png")
    Image.new("RGB", (8, 4)).save(tmp_path / "wood.png")
    obj = b"mtllib a.mtl\nusemtl wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1"
    facts = info(tmp_path / "models" / "a.obj", obj, 0)
    assert "Triangles: 1" in facts and "Pictures: 8x4" in facts
