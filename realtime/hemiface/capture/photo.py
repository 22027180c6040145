"""Photos as phones, scanners and editors save them."""

import logging
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

from hemiface.capture.files import check_file, printable
from hemiface.capture.limits import PHOTO_BYTES, PHOTO_PIXELS
from hemiface.errors import HemifaceError
from hemiface.tracking.face import Picture

register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # read_photo has its own limit, and a message for it
# Flawed metadata does no harm, and a flawed picture gets our own sentence.
warnings.filterwarnings("ignore", module=r"PIL\.")
logging.getLogger("PIL").addHandler(logging.NullHandler())
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "AVIF", "HEIF")
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError)
_STRIP_PX = 256  # rows converted at a time, which saves several copies of a large photo


def is_photo(path: Path) -> bool:
    """Judged by its first bytes: files get renamed, and some formats are read whole on opening."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(16)
            Image.init()
            return any(fits and fits(start) for _, fits in map(Image.OPEN.__getitem__, _FORMATS))
    return False


def read_photo(path: Path, mirrored: bool = False) -> Picture:
    check_file(path, PHOTO_BYTES)
    name = printable(path)
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > PHOTO_PIXELS:
                raise HemifaceError(
                    f"{name} has over {PHOTO_PIXELS // 10**6} megapixels: scale it down."
                )
            ImageOps.exif_transpose(image, in_place=True)
            picture = np.empty((image.height, image.width, 3), np.uint8)
            for top in range(0, image.height, _STRIP_PX):
                strip = image.crop((0, top, image.width, min(top + _STRIP_PX, image.height)))
                rgb = _as_rgb(ImageOps.mirror(strip) if mirrored else strip)
                rows = picture[top : top + _STRIP_PX]
                rows[:] = np.frombuffer(rgb.tobytes("raw", "BGR"), np.uint8).reshape(rows.shape)
            return picture
    except MemoryError:
        raise HemifaceError(f"{name} does not fit in the free memory: scale it down.") from None
    except _DAMAGE:
        raise HemifaceError(
            f"{name} is cut off, damaged or not a photo: copy it again, or save it as JPEG."
        ) from None


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip instead of scaling
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
