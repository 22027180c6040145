"""Where in the session the review is. Every view follows this, so they all scrub together."""

import time
from collections.abc import Iterable

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from hemiface.errors import HemifaceError
from hemiface.face.event import Event
from hemiface.lab.logic.review import Item, Review
from hemiface.store.ratings import Correction
from hemiface.tracking.face import Picture

FIRST_SPAN_S = 20.0
LEAST_SPAN_S = 1.0
SPEEDS = (1.0, 0.5, 0.25)
TICK_MS = 8
LONGEST_WAIT_S = 1.0  # in a gap, which may last hours


class Player(QObject):
    """The place in a session, which must have a frame. `span_s` from `start_s` is charted."""

    changed = Signal()
    failed = Signal(str)  # the session can no longer be read, as when its disk is unplugged

    def __init__(self, review: Review) -> None:
        super().__init__()
        self.speed = SPEEDS[0]
        self.frame = 0
        self._since = (0.0, 0.0)  # our clock and the session's when play began
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self.machine, self.shown = review.frame(0)
        self.picture: Picture | None = None
        self.start_s, self.span_s = review.start_s, FIRST_SPAN_S
        self.open(review)

    def open(self, review: Review) -> None:
        """Another rater or analysis."""
        self.review = review
        self.selected: Item | None = None
        self._frame_stretch(self.start_s, self.span_s)
        self.seek(self.frame)

    @property
    def t_s(self) -> float:
        return float(self.review.times_s[self.frame])

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def flags(self) -> list[Event]:
        return self.review.flags_at(self.t_s)

    def seek(self, frame: int, turn_page: bool = True) -> None:
        self._show(frame, turn_page)
        self._since = (time.monotonic(), self.t_s)

    def step(self, frames: int) -> None:
        self.pause()
        self.seek(self.frame + frames)

    def skip(self, by_s: float) -> None:
        frame = self.review.frame_at(self.t_s + by_s)
        self.seek(frame if frame != self.frame else frame + (1 if by_s > 0 else -1))

    def select(self, item: Item, turn_page: bool = True) -> None:
        self.pause()
        self.selected = item
        self.seek(self.review.frame_at(self.review.moment_s(item)), turn_page)

    def refresh(self, trying: Iterable[Correction] = ()) -> None:
        """Read the frame again, perhaps with a point that is still being dragged."""
        try:
            self.picture = self.review.session.pictures.get(self.frame)
            self.machine, self.shown = self.review.frame(self.frame, trying)
        except HemifaceError as error:
            self._timer.stop()
            self.frame, self.picture = self.machine.frame, None
            self.failed.emit(str(error))
        self.readings = self.review.readings(self.machine, self.shown)
        self.changed.emit()

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        else:
            self._timer.start()
            self.seek(0 if self.frame == len(self.review.times_s) - 1 else self.frame)

    def pause(self) -> None:
        if self.playing:
            self._timer.stop()
            self.changed.emit()

    def slow(self) -> None:
        self.speed = SPEEDS[(SPEEDS.index(self.speed) + 1) % len(SPEEDS)]
        self.seek(self.frame)

    def zoom(self, factor: float, about_s: float | None = None) -> None:
        about_s = self.t_s if about_s is None else about_s
        share = (about_s - self.start_s) / self.span_s
        self._frame_stretch(self.start_s, self.span_s * factor)
        self._frame_stretch(about_s - share * self.span_s, self.span_s)
        self.changed.emit()

    def pan(self, pages: float) -> None:
        self._frame_stretch(self.start_s + pages * self.span_s, self.span_s)
        self.changed.emit()

    def _frame_stretch(self, start_s: float, span_s: float) -> None:
        review = self.review
        self.span_s = max(LEAST_SPAN_S, min(span_s, review.end_s - review.start_s))
        self.start_s = max(review.start_s, min(start_s, review.end_s - self.span_s))

    def _show(self, frame: int, turn_page: bool = True) -> None:
        self.frame = min(max(frame, 0), len(self.review.times_s) - 1)
        if turn_page and not self.start_s <= self.t_s <= self.start_s + self.span_s:
            lead = 0.05 if self.playing else 0.5
            self._frame_stretch(self.t_s - lead * self.span_s, self.span_s)
        self.refresh()

    def _tick(self) -> None:
        """Playback follows the clock, so a slow machine skips frames and never plays in slow
        motion."""
        began_s, from_s = self._since
        t_s = from_s + (time.monotonic() - began_s) * self.speed
        frame = self.review.frame_at(t_s)
        if gap := next((g for g in self.review.gaps if g.start_s <= t_s < g.end_s), None):
            if t_s - gap.start_s > LONGEST_WAIT_S:
                self.seek(self.review.frame_at(gap.end_s))
                return
            frame = self.review.frame_at(gap.start_s)
        if frame != self.frame:
            self._show(frame)
        if frame == len(self.review.times_s) - 1:
            self.pause()
