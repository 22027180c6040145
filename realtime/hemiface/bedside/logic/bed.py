"""One patient's watch. Encoding a Bed saves all of it."""

from math import inf, isnan, nan
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from hemiface.bedside.logic.advisory import (
    EYES,
    LABELS,
    PARTS,
    BedQuestion,
    EndReason,
    Finding,
    LogEntry,
    WatchedPart,
)
from hemiface.bedside.logic.board import AdvisoryBoard
from hemiface.bedside.logic.check import Check, CheckUnderWay
from hemiface.bedside.logic.droop import LOOK_AFTER_S, UNEVEN_MM, DroopWatch
from hemiface.bedside.logic.equipment import GONE_S, EquipmentWatch, unseen
from hemiface.bedside.logic.eyes import EyeWatch, blinked
from hemiface.bedside.logic.history import Minute, MinuteTally
from hemiface.bedside.logic.picture import PictureSigns
from hemiface.bedside.logic.presence import MOMENT_S, UNSEEN_S, Presence
from hemiface.bedside.logic.state import BedState
from hemiface.bedside.logic.weakness import Seen, WeaknessWatch
from hemiface.face.account.takes import awake, is_ajar
from hemiface.face.analysis.result import Result
from hemiface.face.measures.values import Measures
from hemiface.vocabulary import SIDES, Region, Side, Status, other

# One frame counts for no more time than this.
_LONGEST_FRAME_S = 1.0
_GAP_S = 10.0  # A gap this long means that nothing ran, as when the computer slept.
_UNSURE_S = 15  # of doubt, after which the screen no longer says "Watching"
_IMPROVED_S = 3600.0  # for this long an improvement is shown
REVIEW_OFF_S = 2 * 3600.0
_MOST_CHECKS = 100
_ASPECT_SLACK = 0.03

LogEntries = list[LogEntry | Minute]


class Geometry(Struct, frozen=True):
    """What must stay the same for a baseline to hold."""

    source: str
    mirrored: bool
    aspect: float  # the picture's width over its height


class Bed(Struct):
    """The watch over one patient. Each method returns what is to be logged and kept."""

    t_s: float = 0.0
    frame_s: float = 0.0  # of the last picture
    board: AdvisoryBoard = field(default_factory=AdvisoryBoard)
    droop: DroopWatch = field(default_factory=DroopWatch)
    weakness: WeaknessWatch = field(default_factory=WeaknessWatch)
    eyes: list[EyeWatch] = field(default_factory=lambda: [EyeWatch(side) for side in SIDES])
    equipment: EquipmentWatch = field(default_factory=EquipmentWatch)
    tally: MinuteTally = field(default_factory=MinuteTally.begin)
    off: list[WatchedPart] = []
    off_s: float = nan  # since when
    reviewed_s: float = nan  # when a nurse last chose to have them off
    hidden: dict[WatchedPart, Status] = field(default_factory=lambda: unseen(Measures(), ()))
    glimpse: bool = False  # a hidden part was seen a moment ago
    paused_until_s: float | None = None
    confirmed: bool = False
    presence: Presence = field(default_factory=Presence)
    # What the record says: a side that is weak, and what has lately been treated with toxin.
    affected: Side | None = None
    treated: tuple[tuple[Side, Region], ...] = ()
    arrived_weak: Side | None = None
    improved: list[Finding] = []
    geometry: Geometry | None = None
    # Why the baseline was taken again without a nurse's confirmation, and what had been found
    # before.
    renewed: Literal["camera_changed", "state_lost"] | None = None
    held: list[Finding] = []
    asked: tuple[BedQuestion | None, float] = (None, nan)  # and since when
    checking: CheckUnderWay | None = None
    checks: list[Check] = []
    checks_from_s: float = 0.0  # earlier ones belong to another baseline
    checked: list[Finding] = []  # what a bedside check found, until it is assessed

    def step(self, result: Result, signs: PictureSigns, t_s: float) -> LogEntries:
        elapsed_s, news = self._advance(t_s)
        self.frame_s = t_s
        if self.paused_until_s is None:
            news += self._follow_presence(result.measures, signs, elapsed_s)
            was_seen = self.glimpse or not self.hidden
            self.hidden = unseen(result.measures, self.off)
            self.equipment.step(self.hidden, signs, elapsed_s, t_s)
            self.glimpse = was_seen and self.equipment.passing
            if not self.equipment.stale and self.presence.other is None:
                news += self._watch(result, elapsed_s)
        return [*news, *self.post()]

    def idle(self, t_s: float) -> LogEntries:
        """Time passes with no picture."""
        if t_s - self.frame_s < GONE_S:
            return []
        elapsed_s, news = self._advance(t_s)
        self.go_blind()
        if self.paused_until_s is None:
            self.equipment.note("camera_gone", PARTS, elapsed_s)
        return [*news, *self.post()]

    def restart(self, t_s: float) -> LogEntries:
        """Carry on from a saved state."""
        self.presence.doubted |= t_s - self.t_s > UNSEEN_S or self.presence.other is not None
        self.presence.person = self.presence.other = None
        _, news = self._advance(t_s)
        self.frame_s = t_s
        self.go_blind()
        self.equipment.restart()
        return [*news, LogEntry(t_s, "restarted")]

    def see_through(self, geometry: Geometry, t_s: float) -> LogEntries:
        """Call it before each step. If the camera's geometry has changed, the old baseline is set
        aside."""
        old, self.geometry = self.geometry, geometry
        if old is None:
            return []
        reshaped = abs(geometry.aspect / old.aspect - 1) > _ASPECT_SLACK
        if not reshaped and (old.source, old.mirrored) == (geometry.source, geometry.mirrored):
            return []
        news: LogEntries = [LogEntry(t_s, "camera_changed")]
        if old.mirrored != geometry.mirrored:
            # After a flip, a switched-off eye would be the other one.
            for part in [each for each in self.off if each != "mouth"]:
                self.switch(part, True, t_s)
                news.append(LogEntry(t_s, "switched_on", part=part))
        if self.droop.learnt == 1:
            self.held += (*self.droop.found.values(), *self.weakness.found)
            self.renewed = "camera_changed"
        self.forget_baseline(t_s)
        return news

    def state(self) -> BedState:
        droop, equipment, paused = self.droop, self.equipment, self.paused_until_s is not None
        left_mm, right_mm = (
            round(eye.gap_mm, 1) if self.sees(EYES[eye.side]) else nan for eye in self.eyes
        )
        hidden = {} if self.glimpse else self.hidden
        question = self.question()
        return BedState(
            # Otherwise the state would change, and be sent again, with every frame.
            now_s=self.t_s // 0.5 * 0.5,
            advisories=tuple(
                sorted(self.board.up.values(), key=lambda a: LABELS.index(a.finding.label))
            ),
            past_droop=self.board.past_droop,
            fault=None if paused or self.glimpse else equipment.fault,
            unseen=tuple(hidden.items()),
            unseen_s=equipment.since_s(PARTS if equipment.frozen else hidden),
            off=tuple(self.off),
            off_s=self.off_s,
            paused_until_s=self.paused_until_s,
            learnt=droop.learnt,
            question=question,
            asked_s=self.asked[1] if question == self.asked[0] else self.t_s,
            uneven_mm=round(droop.uneven_mm, 1),
            weak_at_set_up=self.arrived_weak,
            tilt_mm=round(self._tilt_mm(), 1),
            unsure=droop.doubt_s >= _UNSURE_S and not droop.found and "mouth" not in self.off,
            visitor=self.presence.other is not None and not self.hidden and not paused,
            rested_s=droop.unchanged_s,
            moved_s=self.weakness.unchanged_s,
            treated=self.treated,
            prompt=self.checking.prompt if self.checking else None,
            answered=bool(self.checking and self.checking.answered),
            check=self.checks[-1] if self.checks else None,
            gaps_mm=(left_mm, right_mm),
        )

    @property
    def _vouched(self) -> bool:
        """Whether the baseline is known to be the usual face of whoever is in the bed."""
        return not (self.presence.doubted or self.renewed)

    @property
    def _low_side(self) -> Side | None:
        """The side whose corner usually rests plainly lower."""
        if not abs(self.droop.uneven_mm) >= UNEVEN_MM:
            return None
        return "right" if self.droop.uneven_mm > 0 else "left"

    def question(self) -> BedQuestion | None:
        droop = self.droop
        if self.presence.in_question(self.t_s):
            return "same_patient"
        if self.renewed and droop.learnt == 1:
            return self.renewed
        if droop.doubt_s >= LOOK_AFTER_S and not droop.found and "mouth" not in self.off:
            return "look"
        if (self._low_side or self.arrived_weak) and not self.confirmed:
            return "uneven"
        return "still_off" if self.off and self.t_s - self.reviewed_s > REVIEW_OFF_S else None

    def go_blind(self) -> None:
        self.hidden, self.glimpse = unseen(Measures(), self.off), False

    def sees(self, part: WatchedPart) -> bool:
        working = self.paused_until_s is None and not self.equipment.frozen
        theirs = self.presence.other is None
        return working and theirs and part not in self.hidden and part not in self.off

    def _tilt_mm(self) -> float:
        droop = self.droop
        if not (droop.recent and self.sees("mouth")):
            return nan
        unsure = droop.doubt_s >= _UNSURE_S and not droop.found
        return nan if unsure else droop.scale * droop.change.tilt_mm

    def _advance(self, t_s: float) -> tuple[float, LogEntries]:
        news: LogEntries = []
        if self.t_s and t_s - self.t_s > _GAP_S:
            news.append(LogEntry(self.t_s, "gap", minutes=round((t_s - self.t_s) / 60, 1)))
        elapsed_s = min(max(t_s - self.t_s, 0.0), _LONGEST_FRAME_S)
        self.t_s = t_s
        if int(t_s // 60) != self.tally.number:
            news.append(self.tally.minute())
            self.tally = MinuteTally.begin(int(t_s // 60))
        if self.paused_until_s is not None and t_s >= self.paused_until_s:
            self.paused_until_s = None
            news.append(LogEntry(t_s, "resumed"))
        if self.checking and self.checking.left(t_s):
            news.append(self.finish_check(self.checking))
        return elapsed_s, news

    def _follow_presence(
        self, measures: Measures, signs: PictureSigns, elapsed_s: float
    ) -> LogEntries:
        presence, known = self.presence, self.droop.learnt == 1
        person, was_other = presence.person, presence.other is not None
        if measures.status == "no_face":
            presence.empty_s += elapsed_s * (self.equipment.fault == "no_face")
            return []
        alive = not (signs.lifeless or signs.repeated or self.equipment.frozen)
        presence.see(signs, alive, known, self.t_s)
        if person not in (None, presence.person):  # the baseline was begun on someone else
            self.forget_baseline(self.t_s)
        if was_other == (presence.other is not None):
            return []
        return [LogEntry(self.t_s, "found_again" if was_other else "another_face")]

    def _watch(self, result: Result, elapsed_s: float) -> LogEntries:
        measures, tally, learning = result.measures, self.tally, self.droop.learnt < 1
        mouth = measures if self.sees("mouth") else Measures()
        face_s = self.presence.face_s
        alive_s = face_s if self._vouched and not isnan(face_s) else -inf
        self._improve(self.droop.step(mouth, self.t_s, alive_s))
        self._watch_movements(result, learning)
        self._watch_eyes(result, elapsed_s)
        tally.seen_s += elapsed_s * (measures.status == "ok")
        tally.tilt_mm.add(self._tilt_mm(), elapsed_s)
        tally.index.add(nan if self.off or self.hidden else measures.corrected.whole, elapsed_s)
        tally.flags += sum(event.kind == "involuntary" and event.ended for event in result.events)
        return [LogEntry(self.t_s, "baseline_taken")] if learning and self.droop.learnt == 1 else []

    def _watch_movements(self, result: Result, setting_up: bool) -> None:
        treated = next((side for side, region in self.treated if region == "mouth"), None)
        for observed in result.observed:
            seen = replace(observed, t_s=observed.t_s + self.t_s - result.t_s)
            yaw_deg = result.measures.pose.yaw_deg
            if isnan(yaw_deg) or (seen.region == "mouth" and "mouth" in self.off):
                continue
            if self.checking:
                self.checking.add(seen, yaw_deg)
            if seen.region == "mouth":
                weak = self.affected or self._low_side or treated
                learn = self._vouched and not self.droop.found
                self._improve(self.weakness.add(Seen(seen, yaw_deg), weak, setting_up, learn))
                self.arrived_weak = self.weakness.arrived_weak()

    def _improve(self, found: Finding | None) -> None:
        if found and self._vouched:
            others = (each for each in self.improved if each.side != found.side)
            self.improved = [*others, replace(found, since_s=self.t_s)]

    def _watch_eyes(self, result: Result, elapsed_s: float) -> None:
        tally, slow = self.tally, self.equipment.slow_s > 0
        gaps_mm = {
            side: result.measures.side(side).fissure_mm if self.sees(EYES[side]) else nan
            for side in SIDES
        }
        wet = {side for seen in result.observed for side in SIDES if blinked(seen, side)}
        # A waking patient may blink between the frames of a slow camera.
        unsure = (
            slow and awake(result.measures) and all(is_ajar(mm, nan) for mm in gaps_mm.values())
        )
        for eye, exposed, blinks in zip(self.eyes, tally.exposed, tally.blinks, strict=True):
            own, opposite = eye.side in wet, other(eye.side)
            gap_mm, other_mm = gaps_mm[eye.side], gaps_mm[opposite]
            if unsure:
                eye.gap_mm = gap_mm
            elif not isnan(gap_mm):
                eye.step(gap_mm, other_mm, own, opposite in wet, elapsed_s, self.t_s)
                exposed.add(eye.drying, elapsed_s)
                blinks.seen_s += elapsed_s * (not slow)
                blinks.total += own and not slow

    def finish_check(self, checking: CheckUnderWay) -> LogEntry:
        check = checking.result([each for each in self.checks if each.t_s >= self.checks_from_s])
        self.checking = None
        self.checks.append(check)
        if len(self.checks) > _MOST_CHECKS:
            # The first checks are kept, since later ones are compared with them.
            del self.checks[_MOST_CHECKS // 2]
        self.checked += (
            Finding(
                "new_weakness", each.side, nan, each.since_s, (), (each.region,), checked_s=self.t_s
            )
            for each in check.weaker
            if (each.side, each.region) not in self.treated
        )
        for each in check.better:
            self._improve(Finding("improved", each.side, weak=(each.region,)))
        return LogEntry(self.t_s, "checked", check=check)

    def post(self, t_s: float | None = None, reason: EndReason = "resolved") -> list[LogEntry]:
        t_s = self.t_s if t_s is None else t_s
        if (question := self.question()) != self.asked[0]:
            stayed = question == "same_patient" and self.presence.other is not None
            self.asked = question, t_s - MOMENT_S if stayed else t_s
        moved_s = self.weakness.unchanged_s
        signs = [replace(each, moved_s=moved_s) for each in self.droop.found.values()]
        signs += (*self.weakness.found, *self.checked, *self.held)
        self.improved = [
            each
            for each in self.improved
            if t_s - each.since_s < _IMPROVED_S and all(each.side != sign.side for sign in signs)
        ]
        findings: list[Finding | None] = [*signs, *self.improved, self.equipment.found]
        findings += (eye.found for eye in self.eyes)
        return self.board.step(filter(None, findings), t_s, reason)

    def forget_baseline(self, t_s: float) -> None:
        self.droop = DroopWatch(unchanged_s=self.droop.unchanged_s)
        self.weakness = WeaknessWatch()
        self.arrived_weak, self.improved = None, []
        self.confirmed, self.checking, self.checks_from_s = False, None, t_s

    def switch(self, part: WatchedPart, on: bool, t_s: float) -> None:
        """Switches a part on or off. The mouth keeps its baseline and findings, so that a droop
        which began under a mask is still found afterwards."""
        self.off_s = self.off_s if self.off else t_s
        self.off = [each for each in self.off if each != part] + ([] if on else [part])
        if not on:
            self.reviewed_s = t_s
            self.hidden.pop(part, None)
            self.equipment.unseen_s[part] = 0.0
            self.equipment.note(self.equipment.fault, self.hidden, 0.0)
            self.eyes = [EyeWatch(eye.side) if EYES[eye.side] == part else eye for eye in self.eyes]
