"""One patient's watch. Encoding a Bed saves all of it."""

from math import inf, isnan, nan
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from hemiface.bedside.logic import orders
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
from hemiface.bedside.logic.droop import DROOP_MM, UNEVEN_MM, DroopWatch
from hemiface.bedside.logic.equipment import GONE_S, EquipmentWatch, unseen
from hemiface.bedside.logic.eyes import EyeWatch, may_be_awake
from hemiface.bedside.logic.history import Minute, MinuteTally
from hemiface.bedside.logic.picture import PictureSigns
from hemiface.bedside.logic.state import BedState
from hemiface.bedside.logic.weakness import WeaknessWatch
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Result
from hemiface.face.measures.values import Measures
from hemiface.vocabulary import SIDES, Status, other

# One frame counts for no more time than this.
_LONGEST_FRAME_S = 1.0
_GAP_S = 10.0  # A gap this long means that nothing ran, as when the computer slept.
# The patient may have changed if the bed was seen empty for the first of these times, or not seen
# at all for the second.
EMPTY_S, _UNSEEN_S = 2 * 60.0, 10 * 60.0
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
    """Each method returns what is to be logged and kept."""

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
    interrupted: bool = False  # the watch had a break, so the patient may have changed
    face_s: float = nan  # when a living face was last seen
    empty_s: float = 0.0
    geometry: Geometry | None = None
    # Why the baseline was taken again without a nurse's confirmation, and what had been found
    # before.
    renewed: Literal["camera_changed", "state_lost"] | None = None
    held: list[Finding] = []
    asked: tuple[BedQuestion | None, float] = (None, nan)  # and since when
    checking: CheckUnderWay | None = None
    checks: list[Check] = []
    checks_from_s: float = 0.0  # earlier ones belong to another baseline
    checked: list[Finding] = []  # what a bedside check found, until it is acknowledged

    def step(self, result: Result, signs: PictureSigns, t_s: float) -> LogEntries:
        elapsed_s, news = self._advance(t_s)
        self.frame_s = t_s
        if self.paused_until_s is None:
            was_seen = self.glimpse or not self.hidden
            self.hidden = unseen(result.measures, self.off)
            self.equipment.step(self.hidden, signs, elapsed_s, t_s)
            self.glimpse = was_seen and self.equipment.passing
            self._follow_presence(result.measures, signs, elapsed_s)
            if not self.equipment.stale:
                news += self._watch(result, elapsed_s)
        return [*news, *self._post()]

    def idle(self, t_s: float) -> LogEntries:
        """Time passes with no picture."""
        if t_s - self.frame_s < GONE_S:
            return []
        elapsed_s, news = self._advance(t_s)
        self._go_blind()
        if self.paused_until_s is None:
            self.equipment.note("camera_gone", PARTS, elapsed_s)
        return [*news, *self._post()]

    def restart(self, t_s: float) -> LogEntries:
        """Carry on from a saved state."""
        self.interrupted |= t_s - self.t_s > _UNSEEN_S
        _, news = self._advance(t_s)
        self.frame_s = t_s
        self._go_blind()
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
                self._switch(part, True, t_s)
                news.append(LogEntry(t_s, "switched_on", part=part))
        if self.droop.baseline:
            self.held += (*self.droop.found.values(), *self.weakness.found.values())
            self.renewed = "camera_changed"
        self._forget_baseline(t_s)
        return news

    def obey(self, order: orders.BedOrder, t_s: float) -> LogEntries:
        entry, reason = self._carry_out(order, t_s)
        return [replace(entry, by=order.by), *self._post(t_s, reason)]

    def state(self) -> BedState:
        droop, equipment, paused = self.droop, self.equipment, self.paused_until_s is not None
        left_mm, right_mm = (
            round(eye.gap_mm, 1) if self._sees(EYES[eye.side]) else nan for eye in self.eyes
        )
        hidden = {} if self.glimpse else self.hidden
        question = self._question()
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
            tilt_mm=round(self._tilt_mm(), 1),
            unchanged_s=droop.unchanged_s,
            moved_s=self.weakness.moved_s,
            prompt=self.checking.prompt(self.t_s) if self.checking else None,
            check=self.checks[-1] if self.checks else None,
            gaps_mm=(left_mm, right_mm),
        )

    @property
    def _vouched(self) -> bool:
        """Whether the baseline is known to be the usual face of whoever is in the bed."""
        return not (self.interrupted or self.renewed)

    def _question(self) -> BedQuestion | None:
        droop = self.droop
        if self.interrupted:
            return "same_patient"
        if self.renewed and droop.baseline:
            return self.renewed
        if droop.unsure and not droop.found and "mouth" not in self.off:
            return "look"
        if abs(droop.uneven_mm) >= UNEVEN_MM and not self.confirmed:
            return "uneven"
        return "still_off" if self.off and self.t_s - self.reviewed_s > REVIEW_OFF_S else None

    def _go_blind(self) -> None:
        self.hidden, self.glimpse = unseen(Measures(), self.off), False

    def _sees(self, part: WatchedPart) -> bool:
        working = self.paused_until_s is None and not self.equipment.frozen
        return working and part not in self.hidden and part not in self.off

    def _tilt_mm(self) -> float:
        droop = self.droop
        if not (droop.baseline and self._sees("mouth")):
            return nan
        for side, found in droop.found.items():
            if droop.moved:
                return -found.size_mm if side == "left" else found.size_mm
        tilt_mm = droop.scale * droop.change.tilt_mm
        return nan if droop.unclear and abs(tilt_mm) < DROOP_MM else tilt_mm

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
        if self.checking and not self.checking.prompt(t_s):
            news.append(self._finish_check(self.checking))
        return elapsed_s, news

    def _follow_presence(self, measures: Measures, signs: PictureSigns, elapsed_s: float) -> None:
        self.interrupted |= signs.another_face and self.droop.baseline is not None
        if measures.status == "no_face":
            self.empty_s += elapsed_s * (self.equipment.fault == "no_face")
        elif not (signs.lifeless or signs.repeated or self.equipment.frozen):
            away = self.empty_s > EMPTY_S or self.t_s - self.face_s > _UNSEEN_S
            self.interrupted |= away and self.droop.baseline is not None
            self.face_s, self.empty_s = self.t_s, 0.0

    def _watch(self, result: Result, elapsed_s: float) -> LogEntries:
        measures, tally, learning = result.measures, self.tally, self.droop.baseline is None
        mouth = measures if self._sees("mouth") else Measures()
        alive_s = self.face_s if self._vouched and not isnan(self.face_s) else -inf
        self.droop.step(mouth, self.t_s, alive_s)
        self.weakness.step(mouth, self.t_s, learn=not self.interrupted and not self.droop.found)
        if self.checking:
            self.checking.add(measures, self._sees("mouth"), self.t_s)
        self._watch_eyes(result, elapsed_s)
        tally.seen_s += elapsed_s * (measures.status == "ok")
        tally.tilt_mm.add(self._tilt_mm(), elapsed_s)
        tally.index.add(nan if self.off or self.hidden else measures.corrected.whole, elapsed_s)
        tally.flags += sum(event.kind == "involuntary" and event.ended for event in result.events)
        return [LogEntry(self.t_s, "baseline_taken")] if learning and self.droop.baseline else []

    def _watch_eyes(self, result: Result, elapsed_s: float) -> None:
        tally, slow = self.tally, self.equipment.slow_s > 0
        gaps_mm = {
            side: result.measures.side(side).fissure_mm if self._sees(EYES[side]) else nan
            for side in SIDES
        }
        blinked = {
            event.side
            for event in result.events
            if event.kind == "blink" and event.side and self._sees(EYES[event.side])
        }
        for eye, exposed, blinks in zip(self.eyes, tally.exposed, tally.blinks, strict=True):
            own, opposite = eye.side in blinked, other(eye.side)
            gap_mm, other_mm = gaps_mm[eye.side], gaps_mm[opposite]
            if slow and may_be_awake(gap_mm, other_mm):
                eye.gap_mm = gap_mm
            elif not isnan(gap_mm):
                eye.step(gap_mm, other_mm, own, opposite in blinked, elapsed_s, self.t_s)
                exposed.add(eye.drying, elapsed_s)
                blinks.seen_s += elapsed_s * (not slow)
                blinks.total += own and not slow

    def _finish_check(self, checking: CheckUnderWay) -> LogEntry:
        check = checking.result([each for each in self.checks if each.t_s >= self.checks_from_s])
        self.checking = None
        self.checks.append(check)
        if len(self.checks) > _MOST_CHECKS:
            # The first checks are kept, since later ones are compared with them.
            del self.checks[_MOST_CHECKS // 2]
        self.checked += (
            Finding(
                "new_weakness",
                each.side,
                since_s=each.since_s,
                region=each.region,
                change=max((found.change for found in self.weakness.found.values()), default=0.0),
                checked_s=self.t_s,
            )
            for each in reversed(check.weaker)
        )
        return LogEntry(self.t_s, "checked", check=check)

    def _post(self, t_s: float | None = None, reason: EndReason = "resolved") -> list[LogEntry]:
        t_s = self.t_s if t_s is None else t_s
        if (question := self._question()) != self.asked[0]:
            self.asked = question, t_s
        weaknesses = sorted(self.weakness.found.values(), key=lambda each: each.change)
        findings: list[Finding | None] = [*self.held, *weaknesses, *self.checked]
        findings += (*self.droop.found.values(), self.equipment.found)
        findings += (eye.found for eye in self.eyes)
        return self.board.step(filter(None, findings), t_s, reason)

    def _carry_out(self, order: orders.BedOrder, t_s: float) -> tuple[LogEntry, EndReason]:
        """Carries out an order. Returns its entry in the log, and the reason for any advisory that
        it ends."""
        match order:
            case orders.Acknowledge():
                return self._acknowledge(order, t_s), "acknowledged"
            case orders.Snooze():
                return self.board.snooze(order.advisory, order.minutes, t_s), "resolved"
            case orders.Pause():
                self.paused_until_s, self.checking = t_s + 60 * order.minutes, None
                self.equipment = EquipmentWatch(seen_s=self.equipment.seen_s)
                self._go_blind()
                return LogEntry(t_s, "paused", minutes=order.minutes), "paused"
            case orders.Resume():
                self.paused_until_s = None
                return LogEntry(t_s, "resumed"), "resolved"
            case orders.Switch():
                self._switch(order.part, order.on, t_s)
                entry = LogEntry(
                    t_s, "switched_on" if order.on else "switched_off", part=order.part
                )
                return entry, "switched_off"
            case orders.Confirm():
                return self._confirm(order.question, t_s), "baseline_retaken"
            case orders.RetakeBaseline():
                self._forget_baseline(t_s)
                self.held, self.renewed, self.interrupted = [], None, False
                return LogEntry(t_s, "baseline_retaken"), "baseline_retaken"
            case orders.StartCheck():
                if self.state().blind:
                    raise HemifaceError("The face cannot be seen: bring it into view first.")
                self.checking = CheckUnderWay(t_s)
                return LogEntry(t_s, "check_started"), "resolved"

    def _acknowledge(self, order: orders.Acknowledge, t_s: float) -> LogEntry:
        entry = self.board.acknowledge(order.advisory, t_s)
        found = entry.advisory.finding if entry.advisory else None
        if found and found.label == "new_weakness":
            self.checked = [each for each in self.checked if each.side != found.side]
        elif found and found.label == "new_droop":
            # Someone has now assessed the face, which is what the question at set-up asks for.
            self.confirmed |= self.droop.baseline is not None
            # The nurse found the face as usual, so the posture caused the apparent droop.
            if order.seen == "as_usual" and self._sees("mouth") and self.droop.moved:
                self.droop.trust_posture()
                self.droop.found, self.droop.proof_s = {}, {}
        return replace(entry, initials=order.initials, seen=order.seen, note=order.note)

    def _confirm(self, meant: BedQuestion | None, t_s: float) -> LogEntry:
        question = self._question()
        if question is None or meant not in (None, question):
            raise HemifaceError("That question no longer stands.")
        match question:
            case "same_patient":
                self.interrupted, self.empty_s = False, 0.0
                self.face_s = nan
            case "camera_changed" | "state_lost":
                self.renewed, self.held, self.confirmed = None, [], True
            case "look":
                if not self._sees("mouth"):
                    raise HemifaceError("The mouth cannot be seen: bring it into view first.")
                self.droop.trust_posture()
            case "uneven":
                self.confirmed = True
            case "still_off":
                self.reviewed_s = t_s
        return LogEntry(t_s, "confirmed", question=question)

    def _forget_baseline(self, t_s: float) -> None:
        self.droop = DroopWatch(unchanged_s=self.droop.unchanged_s)
        self.weakness = WeaknessWatch(moved_s=self.weakness.moved_s)
        self.confirmed, self.checking, self.checks_from_s = False, None, t_s

    def _switch(self, part: WatchedPart, on: bool, t_s: float) -> None:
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
