"""The bed's watch inside the analysis: over a video, or live with its state kept on disk."""

import time
from contextlib import suppress
from datetime import date
from math import inf, nan
from pathlib import Path
from typing import Literal, cast

from msgspec import Struct
from msgspec.msgpack import decode
from msgspec.structs import replace

from hemiface.bedside.logic import orders
from hemiface.bedside.logic.advisory import Advisory, BedQuestion, EndReason, LogEntry
from hemiface.bedside.logic.bed import Bed, Geometry, LogEntries
from hemiface.bedside.logic.history import Handover
from hemiface.bedside.logic.obeying import obey
from hemiface.bedside.logic.picture import PictureReader
from hemiface.bedside.logic.state import BedState, Mishap, Shortfall
from hemiface.bedside.storage.stay import note_leaving
from hemiface.bedside.storage.store import StayStore
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Result
from hemiface.live.capture.clock import steady_s
from hemiface.live.capture.frame import Frame
from hemiface.live.modes import Context, Mode
from hemiface.offers import offered
from hemiface.store.patients import side_of
from hemiface.store.places import last_session
from hemiface.store.recorder_messages import RECORDER, RecorderState
from hemiface.tracking.face import Face

SAVE_S = 2.0  # anything that is logged is saved at once, without waiting for this
MISHAP_S = 5.0  # on the screen; the log keeps it
_CLOCK_STEP_S = 10.0
_UNSUPERVISED_S = 2.0
_REVIEW_S = 0.5
UNSAVED = "Nothing can be saved, so a restart would lose the night: free some disk space."


class Setup(Struct, frozen=True):
    """What a live bed is told by its command."""

    name: str
    path: Path  # of the stay
    patient: str = ""
    source: str = ""  # tells one camera from another, and holds no secret
    sides_checked: bool = True
    doubted: bool = False  # whether the stay may be another patient's
    next_patient: str = ""  # whom the command named, if the stay is someone else's


class Review(Struct):
    """What a bed has told its nurse in one run. Of a recorded night, times are the video's."""

    advisories: list[Advisory] = []  # as each ended
    questions: list[tuple[float, BedQuestion]] = []  # as each was asked
    calls: int = 0  # how often it began to sound
    seen_s: float = 0.0  # with the face in plain view, once the baseline was taken
    watching_s: float = 0.0  # of those, in which a change would have shown
    unchanged_s: float = nan


class Report(Struct, frozen=True):
    """What a live bed leaves at the end of a run."""

    state: BedState
    log: tuple[LogEntry, ...]
    review: Review
    new_patient: bool
    next: orders.NewPatient | None = None


class BedMode(Mode):
    """Emits advisories as events, on the video's own clock."""

    name = orders.MODE

    def __init__(self, context: Context) -> None:
        self._context = context
        self._bed, self._reader = Bed(), PictureReader()
        self._bed.affected = context.settings.affected
        self._review, self._state = Review(), self._bed.state()
        self._source_s = 0.0  # what the source's clock reads when the bed's reads zero
        self._onsets_s: dict[int, float] = {}  # an episode keeps its onset when the clocks drift

    def step(self, frame: Frame, face: Face | None, result: Result) -> None:
        signs = self._reader.read(frame.picture, face, frame.t_s)
        self._take(self._bed.step(result, signs, frame.t_s))

    def _follow(self, news: LogEntries) -> None:
        review, before = self._review, self._state
        for entry in news:
            if isinstance(entry, LogEntry) and entry.action == "cleared" and entry.advisory:
                review.advisories.append(entry.advisory)
        if self._bed.t_s - before.now_s < _REVIEW_S:
            return
        state = self._state = self._bed.state()
        if state.question and state.question != before.question:
            review.questions.append((state.now_s, state.question))
        review.calls += state.sounding and not before.sounding
        review.unchanged_s = state.unchanged_s
        if state.learnt == 1 and not (state.blind or state.unseen):
            review.seen_s += state.now_s - before.now_s
            review.watching_s += (state.now_s - before.now_s) * (not state.doubtful)

    def close(self) -> object:
        """Advisories that are still up end with the run."""
        reason: EndReason = "new_patient" if self.done else "stopped"
        up = self._bed.board.up.values()
        self._emit([LogEntry(self._bed.t_s, "cleared", each, reason=reason) for each in up])
        self._review.advisories += up
        return self._review

    def _take(self, news: LogEntries) -> None:
        self._follow(news)
        self._emit(news)

    def _emit(self, news: LogEntries) -> None:
        for entry in news:
            if isinstance(entry, LogEntry) and (event := entry.event()):
                if event.label == "improved" and entry.action == "raised":
                    # From its old rest, a corner that has risen would seem to smile by itself.
                    self._context.core.retake_rest()
                onset_s = self._onsets_s.setdefault(
                    event.id, max(0.0, event.onset_s + self._source_s)
                )
                if event.ended:
                    del self._onsets_s[event.id]
                self._context.emit(replace(event, onset_s=onset_s))


class LiveBedMode(BedMode):
    """Runs on a clock of its own, which goes on through restarts and reconnections."""

    def __init__(self, setup: Setup, context: Context) -> None:
        super().__init__(context)
        self._setup, self._store = setup, StayStore(setup.path, setup.patient)
        self._next: orders.NewPatient | None = None
        self._outputs, self._may_sleep = orders.Outputs(False, False), False
        self._saved_s = self._mishap_s = -inf
        self._mishap: Mishap | None = None
        self._shape: tuple[int, ...] | None = None
        self._far = False
        self._boot_at = time.time() - steady_s()
        saved = self._store.load()
        now_s = saved.now_s + saved.age_s if saved else 0.0
        self._origin_s, self._supervised_s = steady_s() - now_s, now_s
        # The events of this run begin with those that were up when the last one ended.
        self._carried: LogEntries = []
        if saved:
            self._carried = [
                LogEntry(now_s, "raised", each) for each in saved.bed.board.up.values()
            ]
            self._bed = saved.bed
            self._mishap, self._mishap_s = "restarted", now_s
            self._bed.presence.doubted |= setup.doubted
        self._bed.affected = context.settings.affected or side_of(setup.patient)
        self._bed.treated = ()  # A record that cannot be read excuses nothing.
        if setup.patient:
            with suppress(HemifaceError):
                self._bed.treated = offered("weakening")(setup.patient, date.today())
        news: LogEntries = self._bed.restart(now_s) if saved else [LogEntry(now_s, "started")]
        if self._store.lost:
            self._bed.renewed = "state_lost"
            news.append(LogEntry(now_s, "state_lost"))
        self._take(news)

    @property
    def _now_s(self) -> float:
        return steady_s() - self._origin_s

    def step(self, frame: Frame, face: Face | None, result: Result) -> None:
        now_s = self._set_against(frame.t_s)
        before, self._shape = self._shape, frame.picture.shape
        if before not in (None, self._shape):
            self._note("picture_changed")
        height, width = frame.picture.shape[:2]
        geometry = Geometry(self._setup.source, self._context.mirrored, width / height)
        news = self._bed.see_through(geometry, now_s)
        signs = self._reader.read(frame.picture, face, now_s)
        self._far = signs.far if face else self._far
        self._take([*news, *self._bed.step(result, signs, now_s)])

    def idle(self, t_s: float) -> None:
        self._take(self._bed.idle(self._set_against(t_s)))

    def _set_against(self, source_s: float) -> float:
        now_s = self._now_s
        self._source_s = source_s - now_s
        carried, self._carried = self._carried, []
        self._emit(carried)
        before_at, self._boot_at = self._boot_at, time.time() - steady_s()
        if abs(self._boot_at - before_at) > _CLOCK_STEP_S:
            self._note("clock_changed")
        return now_s

    def _note(self, mishap: Literal["clock_changed", "picture_changed"]) -> None:
        if mishap != self._mishap or self._now_s - self._mishap_s > MISHAP_S:
            self._take([LogEntry(self._now_s, mishap)])
        self._mishap, self._mishap_s = mishap, self._now_s

    def command(self, body: bytes) -> Handover | None:
        order = decode(body, type=orders.Order | orders.Supervised | orders.Outputs)
        if isinstance(order, orders.Supervised):
            self._supervised_s, self._may_sleep = self._now_s, order.may_sleep
            return None
        if isinstance(order, orders.Outputs):
            self._outputs = order
            return None
        if isinstance(order, orders.AskHandover):
            return self._handover()
        if isinstance(order, orders.NewPatient):
            note_leaving(self._setup.path.parent)
            self._take([LogEntry(self._now_s, "new_patient", by=order.by)])
            self._next = order
            self.done = True  # the supervisor starts again, so that nothing at all carries over
        else:
            self._take(obey(self._bed, order, self._now_s))
        return None

    def state(self) -> BedState:
        if self.done:
            return BedState(0.0, name=self._setup.name, changing=True)
        recorder = self._context.modes.get(RECORDER)
        kept = cast(RecorderState, recorder.state()) if recorder else RecorderState()
        mishap = self._mishap if self._now_s - self._mishap_s < MISHAP_S else None
        if self._now_s - self._supervised_s > _UNSUPERVISED_S:
            mishap = "unsupervised"
        shortfalls: dict[Shortfall, bool] = {
            "undelivered": self._outputs.undelivered,
            "mute": self._outputs.mute,
            "may_sleep": self._may_sleep,
            "sides_unchecked": not self._setup.sides_checked,
            "too_far": self._far,
        }
        return replace(
            self._bed.state(),
            mishap=mishap,
            shortfalls=tuple(each for each, stands in shortfalls.items() if stands),
            name=self._setup.name,
            patient=self._setup.patient,
            next_patient=self._setup.next_patient,
            recording=kept.recording and kept.video,
            warning=kept.warning if self._store.working else UNSAVED,
        )

    def close(self) -> Report:
        super().close()
        self._store.save(self._bed, self._now_s, ())
        log = self._store.handover(self._bed, self._now_s).entries
        self._store.close()
        return Report(self.state(), log, self._review, self.done, self._next)

    def _take(self, news: LogEntries) -> None:
        self.private = self._bed.paused_until_s is not None
        if news or self._now_s - self._saved_s > SAVE_S:
            self._saved_s = self._now_s
            self._store.save(self._bed, self._saved_s, news)  # Saved before anyone is notified.
        super()._take(news)

    def _handover(self) -> Handover:
        examined = last_session(self._setup.patient, "examination", "imported")
        age_s = time.time() - examined.started_at.timestamp() if examined else None
        return replace(self._store.handover(self._bed, self._now_s), examined_ago_s=age_s)
