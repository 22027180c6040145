"""How a bed carries out what staff tell it."""

from msgspec.structs import replace

from hemiface.bedside.logic import orders
from hemiface.bedside.logic.advisory import BedQuestion, EndReason, LogEntry
from hemiface.bedside.logic.bed import Bed, LogEntries
from hemiface.bedside.logic.check import PROMPTS, CheckUnderWay
from hemiface.bedside.logic.equipment import EquipmentWatch
from hemiface.errors import HemifaceError


def obey(bed: Bed, order: orders.BedOrder, t_s: float) -> LogEntries:
    entry, reason = _carry_out(bed, order, t_s)
    logged = [replace(entry, by=order.by)] if entry else []
    return [*logged, *bed.post(t_s, reason)]


def _carry_out(bed: Bed, order: orders.BedOrder, t_s: float) -> tuple[LogEntry | None, EndReason]:
    """Carries out an order. Returns its entry in the log, and the reason for any advisory that
    it ends."""
    match order:
        case orders.Acknowledge():
            return _acknowledge(bed, order, t_s), "acknowledged"
        case orders.Snooze():
            return bed.board.snooze(order.advisory, order.minutes, t_s), "resolved"
        case orders.Pause():
            bed.paused_until_s, bed.checking = t_s + 60 * order.minutes, None
            bed.equipment = EquipmentWatch(seen_s=bed.equipment.seen_s)
            bed.go_blind()
            return LogEntry(t_s, "paused", minutes=order.minutes), "paused"
        case orders.Resume():
            bed.paused_until_s = None
            return LogEntry(t_s, "resumed"), "resolved"
        case orders.Switch():
            bed.switch(order.part, order.on, t_s)
            entry = LogEntry(t_s, "switched_on" if order.on else "switched_off", part=order.part)
            return entry, "switched_off"
        case orders.Confirm():
            return _confirm(bed, order.question, t_s), "baseline_retaken"
        case orders.RetakeBaseline():
            bed.forget_baseline(t_s)
            bed.held, bed.renewed = [], None
            bed.presence.confirm()
            return LogEntry(t_s, "baseline_retaken"), "baseline_retaken"
        case orders.StartCheck():
            if bed.state().blind:
                raise HemifaceError("The face cannot be seen: bring it into view first.")
            bed.checking = CheckUnderWay([t_s])
            return LogEntry(t_s, "check_started"), "resolved"
        case orders.NextPrompt():
            if bed.checking is None:
                raise HemifaceError("That check is over: start another.")
            if bed.checking.prompt == PROMPTS[-1]:
                return bed.finish_check(bed.checking), "resolved"
            bed.checking.prompted_s.append(t_s)
            return None, "resolved"


def _acknowledge(bed: Bed, order: orders.Acknowledge, t_s: float) -> LogEntry:
    entry = bed.board.acknowledge(order.advisory, order.seen is not None, t_s)
    assert entry.advisory
    side = entry.advisory.finding.side
    if entry.advisory.finding.label == "improved":
        bed.improved = [each for each in bed.improved if each.side != side]
    elif entry.advisory.stroke_sign and order.seen:
        bed.checked = [each for each in bed.checked if each.side != side]
        # Someone has now assessed the face, which is what the question at set-up asks for.
        bed.confirmed |= bed.droop.learnt == 1
        # The nurse found the face as usual, so the posture caused the apparent droop.
        if order.seen == "as_usual" and bed.sees("mouth") and bed.droop.moved:
            bed.droop.trust_posture()
    return replace(entry, initials=order.initials, seen=order.seen, note=order.note)


def _confirm(bed: Bed, meant: BedQuestion | None, t_s: float) -> LogEntry:
    question = bed.question()
    if question is None or meant not in (None, question):
        raise HemifaceError("That question no longer stands.")
    match question:
        case "same_patient":
            bed.presence.confirm()
        case "camera_changed" | "state_lost":
            bed.renewed, bed.held, bed.confirmed = None, [], True
        case "look":
            if not bed.sees("mouth"):
                raise HemifaceError("The mouth cannot be seen: bring it into view first.")
            bed.droop.trust_posture()
        case "uneven":
            bed.confirmed = True
        case "still_off":
            bed.reviewed_s = t_s
    return LogEntry(t_s, "confirmed", question=question)
