"""Contact sheets of cases, to see what went wrong. They show real people: never publish one."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import cv2
from PIL import Image, ImageDraw, ImageOps, UnidentifiedImageError

from tools.scorecard.rows import Case

_TILE_PX, _CAPTION_PX, _COLUMNS, _MOST_CASES = 220, 52, 6, 48
_COLOURS = {"wrong": "salmon", "unanswered": "khaki", "right": "lightgreen"}


def _picture(path: Path, at_s: float) -> Image.Image:
    try:
        return ImageOps.exif_transpose(Image.open(path)).convert("RGB")
    except (UnidentifiedImageError, OSError):
        video = cv2.VideoCapture(str(path))
        video.set(cv2.CAP_PROP_POS_MSEC, 1000 * at_s)
        read, frame = video.read()
        return Image.fromarray(frame[..., ::-1]) if read else Image.new("RGB", (1, 1))


def _tile(case: Case, width: int) -> Image.Image:
    tile = Image.new("RGB", (width, _TILE_PX + _CAPTION_PX))
    for place, path in enumerate(case.pictures):
        picture = _picture(path, case.at_s)
        scale = _TILE_PX / max(picture.size)
        picture = ImageOps.contain(picture, (_TILE_PX, _TILE_PX))
        for x, y, colour in case.marks:
            ImageDraw.Draw(picture).circle((x * scale, y * scale), 1, colour)
        tile.paste(picture, (place * _TILE_PX, 0))
    caption = textwrap.fill(f"{case.name}: {case.note or case.outcome}", width // 6)
    ImageDraw.Draw(tile).text((2, _TILE_PX), caption, _COLOURS[case.outcome], spacing=1)
    return tile


def write_sheet(cases: Sequence[Case], path: Path) -> None:
    """The wrong ones come first. Nothing is written if no case has a picture."""
    shown = sorted((case for case in cases if case.pictures), key=lambda c: c.outcome != "wrong")
    if not (shown := shown[:_MOST_CASES]):
        return
    wide = max(len(case.pictures) for case in shown)
    columns, width, height = max(1, _COLUMNS // wide), wide * _TILE_PX, _TILE_PX + _CAPTION_PX
    sheet = Image.new("RGB", (columns * width, -(-len(shown) // columns) * height))
    for place, case in enumerate(shown):
        sheet.paste(_tile(case, width), (place % columns * width, place // columns * height))
    sheet.save(path, quality=90)
