"""Photos as phones, scanners and editors save them."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from hemiface.capture.files import check_file, printable
from hemiface.capture.limits import PHOTO_BYTES, PHOTO_PIXELS
from hemiface.errors import HemifaceError
from hemiface.tracking.face import Picture

register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # read_photo has its own limit, and a message for it
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "AVIF", "HEIF")
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError)


def is_photo(path: Path) -> bool:
    """Judged by content, since files get renamed. A damaged photo is still a photo."""
    if not path.is_file():
        return False
    try:
        Image.open(path, formats=_FORMATS).close()
    except UnidentifiedImageError:
        return False
    except _DAMAGE:
        pass
    return True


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
            rgb = _as_rgb(image)
            if mirrored:
                rgb = ImageOps.mirror(rgb)
            pixels = np.frombuffer(rgb.tobytes("raw", "BGR"), np.uint8)
            return pixels.reshape(rgb.height, rgb.width, 3)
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
