import numpy as np
import pytest
from PIL import Image

from hemiface.errors import HemifaceError
from hemiface.live.capture import photo
from hemiface.live.capture.folders import expand
from hemiface.live.capture.photo import is_photo, read_photo

RGB = np.full((64, 96, 3), 90, np.uint8)
RGB[:32, :32] = (220, 140, 30)
UPRIGHT = Image.fromarray(RGB)
T = Image.Transpose
# How a picture is stored under each EXIF orientation.
STORED = {
    2: T.FLIP_LEFT_RIGHT,
    3: T.ROTATE_180,
    4: T.FLIP_TOP_BOTTOM,
    5: T.TRANSPOSE,
    6: T.ROTATE_90,
    7: T.TRANSVERSE,
    8: T.ROTATE_270,
}


def assert_reads(path, rgb, mirrored=False):
    assert is_photo(path)
    assert np.abs(read_photo(path, mirrored)[..., ::-1].astype(int) - rgb).mean() < 3


@pytest.mark.parametrize("suffix", ["jpg", "heic", "png", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation(tmp_path, orientation, suffix):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = UPRIGHT.transpose(STORED[orientation]) if orientation in STORED else UPRIGHT
    stored.save(tmp_path / f"a.{suffix}", exif=exif.tobytes())
    assert_reads(tmp_path / f"a.{suffix}", RGB)


def test_colour_modes(tmp_path):
    grey = np.asarray(UPRIGHT.convert("L"))
    UPRIGHT.convert("CMYK").save(tmp_path / "cmyk.jpg", quality=95)
    UPRIGHT.quantize().save(tmp_path / "palette.png")
    Image.fromarray(grey).save(tmp_path / "grey.png")
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    alpha = np.where(RGB[..., :1] == 90, 0, 255).astype(np.uint8)
    Image.fromarray(np.dstack([RGB, alpha])).save(tmp_path / "clear.png")
    assert_reads(tmp_path / "cmyk.jpg", RGB)
    assert_reads(tmp_path / "palette.png", RGB[:, ::-1], mirrored=True)
    assert_reads(tmp_path / "grey.png", grey[..., None])
    assert_reads(tmp_path / "deep.png", grey[..., None])
    assert_reads(tmp_path / "clear.png", np.where(alpha, RGB, 255))


@pytest.mark.parametrize("suffix", ["jpg", "png", "heic"])
def test_a_cut_off_photo_is_named(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    Image.effect_noise((200, 200), 60).convert("RGB").save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(HemifaceError, match=f"a.{suffix} is cut off"):
        read_photo(path)


def test_too_many_pixels_are_refused(tmp_path, monkeypatch):
    UPRIGHT.save(tmp_path / "a.png")
    monkeypatch.setattr(photo, "PHOTO_PIXELS", 100)
    with pytest.raises(HemifaceError, match="megapixels"):
        read_photo(tmp_path / "a.png")


def test_folders_give_their_media_in_order_without_litter(tmp_path):
    (tmp_path / "visit").mkdir()
    for name in ("b.JPG", "a.mov", "._a.jpg", ".DS_Store", "Thumbs.db", "a.txt", "visit/c.heic"):
        (tmp_path / name).touch()
    assert [path.name for path in expand([tmp_path])] == ["a.mov", "b.JPG", "c.heic"]
