"""A session as an MP4 for teaching: the picture with its overlay, beside the traces."""

import os
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPainter

from hemiface.errors import HemifaceError
from hemiface.lab.logic.review import Review
from hemiface.lab.ui.chart import RATER, TimelineChart, precise_clock, words
from hemiface.lab.words import gap_words
from hemiface.screens import theme
from hemiface.screens.controls import CENTRE, RIGHT, Brush
from hemiface.screens.pictures import stored_frame as portrait
from hemiface.store.film import TIME_BASE, add_stream
from hemiface.store.part import StoredFrame
from hemiface.store.session import Progress, Session
from hemiface.store.timeline import Gap

WIDTH_PX, HEIGHT_PX = 1280, 720
PAGE_S = 20.0
LINGER_S = 2.0  # an instant's words stay this long, to be read
_STAGE = QRectF(12, 12, 540, 528)
_MEASURES = QRectF(12, 540, 540, portrait.MEASURES_PX)
_CHART = QRectF(564, 12, 704, 602)
_ENCODER = {"preset": "superfast", "crf": "22", "g": "60", "bf": "0"}


def write_film(
    session: Session, path: Path, start_s: float, end_s: float, progress: Progress
) -> None:
    """One picture for each frame, at its own time from `start_s`, and one for each gap in which
    there was nothing to see. It needs no display, and does not name the patient."""
    if QGuiApplication.instance() is None:
        # Qt finds no fonts off screen on Windows, which always has a screen.
        QGuiApplication(["hemiface", *([] if os.name == "nt" else ["-platform", "offscreen"])])
    review = Review(session, watching=True)
    first, last = review.frame_at(start_s), review.frame_at(end_s)
    painter, last_ms = _Painter(review, start_s, end_s), -1
    gaps = {review.frame_at(gap.start_s): gap for gap in review.gaps if gap.reason != "skipped"}

    def pictures() -> Iterator[tuple[np.ndarray, float]]:
        for stored in session.frames(first, last + 1):
            yield painter.paint(stored), stored.t_s
            if stored.frame < last and (gap := gaps.get(stored.frame)):
                yield painter.paint_gap(gap), gap.start_s + min(0.1, (gap.end_s - gap.start_s) / 2)
            progress((stored.frame - first) / (last + 1 - first))

    try:
        with av.open(
            f"file:{path}", "w", "mp4", container_options={"movflags": "faststart"}
        ) as film:
            stream = add_stream(film, (WIDTH_PX, HEIGHT_PX), _ENCODER)
            for pixels, t_s in pictures():
                planes = cv2.cvtColor(pixels, cv2.COLOR_BGRA2YUV_I420)
                frame = av.VideoFrame.from_numpy_buffer(np.asarray(planes, np.uint8), "yuv420p")
                frame.pts = last_ms = max(round((t_s - start_s) / TIME_BASE), last_ms + 1)
                frame.time_base = TIME_BASE
                film.mux(stream.encode(frame))
            film.mux(stream.encode())
    except av.FFmpegError as error:
        raise HemifaceError(
            f"Cannot write the teaching video ({error.strerror}): choose another folder."
        ) from None


class _Painter:
    def __init__(self, review: Review, start_s: float, end_s: float) -> None:
        self._review, self._start_s = review, start_s
        self._page_s = max(1.0, min(PAGE_S, end_s - start_s + 0.1))
        self._pictures = review.session.open_pictures()
        self._pixels = np.empty((HEIGHT_PX, WIDTH_PX, 4), np.uint8)
        self._image = QImage(self._pixels.data, WIDTH_PX, HEIGHT_PX, QImage.Format.Format_RGB32)
        self._backdrop = self._pixels
        self._chart: TimelineChart | None = None
        self._view: portrait.Viewport | None = None

    def paint(self, stored: StoredFrame) -> np.ndarray:
        review, t_s = self._review, stored.t_s
        chart = self._turn_page(t_s)
        np.copyto(self._pixels, self._backdrop)
        flags = review.flags_at(t_s)
        self._view = portrait.around(stored.face, self._view) if stored.face else None
        view = self._view or portrait.whole(stored.size_px)
        brush = Brush(self._image)
        with brush:
            brush.setRenderHint(QPainter.RenderHint.Antialiasing)
            brush.setClipRect(_STAGE)
            if (picture := self._pictures.get(stored.frame)) is not None:
                portrait.draw_picture(brush, _STAGE, view, picture)
            else:
                brush.text(_STAGE, "This frame's picture is missing", 14, theme.MUTED, CENTRE)
            if stored.face:
                scale, shift = view.place(_STAGE)
                points = stored.face.points[:, :2] * scale + shift
                lit = {(flag.side, flag.region) for flag in flags}
                portrait.draw_outlines(brush, points, stored.measures, lit)
                portrait.draw_letters(brush, _STAGE, points)
            brush.setClipping(False)
            portrait.draw_measures(brush, _MEASURES, stored.measures)
            chart.draw_cursor(brush, t_s, review.traces[stored.frame])
            said = (
                words(each)
                for each in self._annotations
                if each.onset_s <= t_s <= max(review.end_of(each), each.onset_s + LINGER_S)
            )
            raised = "; ".join(map(words, flags))
            brush.text(QRectF(16, 622, 1130, 40), raised, 26, theme.FLAG, bold=True)
            brush.text(QRectF(16, 662, 1248, 30), "; ".join(said), 20, RATER)
            brush.text(
                QRectF(1150, 622, 114, 40), precise_clock(t_s, 1), theme.LARGE_PX, align=RIGHT
            )
        return self._pixels

    def paint_gap(self, gap: Gap) -> np.ndarray:
        """Paints a card for a gap. Otherwise a player would hold the last face, as if it had kept
        still."""
        np.copyto(self._pixels, self._backdrop)
        brush = Brush(self._image)
        with brush:
            brush.text(_STAGE, gap_words(gap), theme.LARGE_PX, theme.MUTED, CENTRE)
        return self._pixels

    def _turn_page(self, t_s: float) -> TimelineChart:
        page_s = self._start_s + max(0, (t_s - self._start_s) // self._page_s) * self._page_s
        if self._chart is None or self._chart.start_s != page_s:
            self._chart = TimelineChart(self._review, _CHART, page_s, self._page_s)
            self._annotations = self._review.annotations
            self._image.fill(QColor(theme.BACKGROUND))
            brush = Brush(self._image)
            with brush:
                brush.setRenderHint(QPainter.RenderHint.Antialiasing)
                brush.block(_STAGE.united(_MEASURES), theme.CARD, 10)
                self._chart.draw(brush)
                caveat = "Hemiface. Not clinically validated. Left and right are the patient's."
                brush.text(QRectF(16, 694, 1248, 20), caveat, theme.SMALL_PX, theme.MUTED, RIGHT)
            self._backdrop = self._pixels.copy()
        return self._chart
