"""Photos as phones, scanners and editors save them."""

import logging
import warnings
from contextlib import suppress
from importlib import import_module
from math import hypot, nan
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps
from pillow_heif import register_heif_opener

from hemiface.errors import HemifaceError
from hemiface.files import check_file, printable
from hemiface.live.capture.limits import PHOTO_BYTES, PHOTO_PIXELS
from hemiface.tracking.face import Picture

register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # read_photo has its own limit, and a message for it
# Flawed metadata does no harm, and a flawed picture gets our own sentence.
warnings.filterwarnings("ignore", module=r"PIL\.")
logging.getLogger("PIL").addHandler(logging.NullHandler())
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "AVIF", "HEIF")
for _plugin in ("Jpeg", "Png", "Tiff", "Bmp", "WebP", "Avif"):  # Loading all of Pillow's is slow.
    import_module(f"PIL.{_plugin}ImagePlugin")
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError)
_STRIP_PX = 128  # rows turned and converted at a time, so that a large photo is copied only once
# By EXIF's number for an orientation.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_ON_ITS_SIDE, _TOP_AT_THE_END = (5, 6, 7, 8), (3, 4, 7, 8)
_MOST_ASPECT = 3.0  # densities that differ by more than this are a mistake in the tag
_FOCAL_LENGTH_35, _FILM_DIAGONAL_MM = ExifTags.Base.FocalLengthIn35mmFilm, 43.27
_WIDEST_MM, _SENSOR_SHAPES = 10.0, (4 / 3, 3 / 2, 16 / 9)
_DIM = 64  # 14-bit values read no brighter than this when only the top 8 of 16 bits are kept


def is_photo(path: Path) -> bool:
    """Judged by its first bytes: files get renamed, and some formats are read whole on opening."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(16)
            return any(fits and fits(start) for _, fits in map(Image.OPEN.__getitem__, _FORMATS))
    return False


def read_photo(path: Path, mirrored: bool = False) -> Picture:
    check_file(path, PHOTO_BYTES)
    name = printable(path)
    try:
        # Given a name, Pillow maps a plain TIFF into memory, and scrambles one that is turned.
        with path.open("rb") as file, Image.open(file, formats=_FORMATS) as image:
            pixels = image.width * image.height
            # Reading the aspect may load the picture.
            aspect = _pixel_aspect(image) if pixels <= PHOTO_PIXELS else 1.0
            if pixels * max(aspect, 1 / aspect) > PHOTO_PIXELS:
                raise HemifaceError(
                    f"{name} has over {PHOTO_PIXELS // 10**6} megapixels: scale it down."
                )
            deep_colour = image.mode == "RGB" and ";16" in str(image.tile)
            picture = _pixels(image, mirrored)
        if deep_colour and picture.max() < _DIM:
            picture = _deep_colour(path, picture, mirrored)
        if aspect != 1:
            wider, taller = max(aspect, 1), max(1 / aspect, 1)
            picture = np.asarray(cv2.resize(picture, None, None, wider, taller, cv2.INTER_CUBIC))
        return picture
    except MemoryError:
        raise HemifaceError(f"{name} does not fit in the free memory: scale it down.") from None
    except _DAMAGE:
        raise HemifaceError(
            f"{name} is cut off, damaged or not a photo: copy it again, or save it as JPEG."
        ) from None


def focal_px(path: Path, picture: Picture) -> float:
    """The lens's focal length in this picture's pixels, or NaN if the camera did not say. A crop
    keeps the tag and not its meaning, so the picture must have a sensor's shape."""
    height, width = picture.shape[:2]
    shape = max(width, height) / min(width, height)
    with suppress(*_DAMAGE, KeyError, TypeError), Image.open(path, formats=_FORMATS) as image:
        focal_mm = float(image.getexif().get_ifd(ExifTags.IFD.Exif)[_FOCAL_LENGTH_35])
        if focal_mm >= _WIDEST_MM and any(abs(shape - each) < 0.01 for each in _SENSOR_SHAPES):
            return focal_mm * hypot(width, height) / _FILM_DIAGONAL_MM
    return nan


def _pixels(image: Image.Image, mirrored: bool) -> Picture:
    image.load()  # A TIFF is turned as it loads, and loses its tag.
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    if image.mode.startswith(("I", "F")):  # deep grey, which Pillow would clip instead of scaling
        image = Image.fromarray(_eight_bits(np.asarray(image)))
    across = orientation in _ON_ITS_SIDE
    width, height = image.size[::-1] if across else image.size
    picture = np.empty((height, width, 3), np.uint8)
    for top in range(0, height, _STRIP_PX):
        rows = picture[top : top + _STRIP_PX]
        start = height - top - len(rows) if orientation in _TOP_AT_THE_END else top
        end = start + len(rows)
        strip = image.crop((start, 0, end, width) if across else (0, start, width, end))
        if orientation in _TURNS:
            strip = strip.transpose(_TURNS[orientation])
        rgb = _as_rgb(ImageOps.mirror(strip) if mirrored else strip)
        rows[:] = np.frombuffer(rgb.tobytes("raw", "BGR"), np.uint8).reshape(rows.shape)
    return picture


def _pixel_aspect(image: Image.Image) -> float:
    """A pixel's width over its height, once the picture is upright."""
    info = image.info
    width, height = 1, 1
    if info.get("jfif_unit") == 0 or "aspect" in info:
        # With no unit, this is the pixel's shape: so FFmpeg writes the stills that it takes.
        width, height = info.get("aspect") or info["jfif_density"]
    elif "dpi" in info:
        height, width = info["dpi"]
    aspect = float(width) / float(height) if height else 1.0
    if not 1 / _MOST_ASPECT <= aspect <= _MOST_ASPECT or abs(aspect - 1) < 0.01:
        return 1.0
    turned = image.getexif().get(ExifTags.Base.Orientation) in _ON_ITS_SIDE
    return 1 / aspect if turned else aspect


def _eight_bits(values: np.ndarray) -> Picture:
    """Scales deep values to 8 bits. Laboratory cameras put 10, 12 or 14 bits in a 16-bit file, and
    seldom say so."""
    most = float(np.nanmax(values))
    full = next((2**bits for bits in (8, 10, 12, 14, 16) if most < 2**bits), most)
    scale = 255.0 if values.dtype.kind == "f" and most <= 1 else 256 / full
    return np.nan_to_num(values * np.float32(scale), copy=False).clip(0, 255).astype(np.uint8)


def _deep_colour(path: Path, top_bytes: Picture, mirrored: bool) -> Picture:
    """Reads a 16-bit colour TIFF or PNG again with OpenCV, since Pillow keeps only the top 8
    bits."""
    deep = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    if deep is None or deep.shape != top_bytes.shape:
        return top_bytes
    return _eight_bits(deep[:, ::-1] if mirrored else deep)


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
