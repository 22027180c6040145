"""The life of advisories: raised, acknowledged or snoozed, and cleared."""

from collections.abc import Iterable
from math import inf, isnan

from msgspec import Struct
from msgspec.structs import replace

from hemiface.bedside.logic.advisory import (
    EYE_SIGNS,
    STROKE_SIGNS,
    Advisory,
    EndReason,
    Finding,
    LogEntry,
    WatchedPart,
)
from hemiface.errors import HemifaceError

# A droop or a weakness that has grown by this much since it was answered sounds again.
WORSE_MM, WORSE_SHARE = 2.0, 0.25
# An acknowledged advisory comes back: a sign of a stroke that nobody has assessed after the first
# of these, and an eye that is still open or a camera that is still blind after the second.
ASSESS_WITHIN_S, REMIND_S = 5 * 60.0, 30 * 60.0


def key_of(finding: Finding) -> str:
    return f"{'stroke' if finding.label in STROKE_SIGNS else finding.label} {finding.side}"


def _spread(now: Finding | None, parts: tuple[WatchedPart, ...]) -> bool:
    """Whether a blind spot takes in more than these parts."""
    return now is not None and not set(now.parts) <= set(parts)


def _worse(now: Finding, old: Finding) -> bool:
    """Whether a sign has grown, or there is a new one."""
    drooped = now.size_mm >= old.size_mm + WORSE_MM or isnan(old.size_mm) > isnan(now.size_mm)
    weakened = now.lost >= old.lost + WORSE_SHARE or not set(now.weak) <= set(old.weak)
    return drooped or weakened


def _succeeded(old: Advisory, findings: Iterable[Finding]) -> bool:
    """Whether the same part still has a problem, under this label or another."""
    alike = (each for each in findings if each.side == old.finding.side)
    return any(
        each.side is None or {each.label, old.finding.label} <= {*EYE_SIGNS} for each in alike
    )


class AdvisoryBoard(Struct):
    """The advisories that are up. One side has at most one for a stroke, whatever its signs."""

    up: dict[str, Advisory] = {}
    snoozes_s: dict[str, float] = {}  # they outlast the advisory, in case it comes and goes
    snoozed_parts: dict[str, tuple[WatchedPart, ...]] = {}
    raised: int = 0
    # The last droop that cleared; a passing one may still be a warning sign.
    past_droop: Advisory | None = None

    @classmethod
    def from_log(cls, entries: Iterable[LogEntry]) -> "AdvisoryBoard":
        board = cls()
        for entry in entries:
            if advisory := entry.advisory:
                board.raised = max(board.raised, advisory.id)
                board.up[key_of(advisory.finding)] = advisory
                if entry.action == "cleared":
                    del board.up[key_of(advisory.finding)]
        return board

    def step(
        self, findings: Iterable[Finding], t_s: float, reason: EndReason = "resolved"
    ) -> list[LogEntry]:
        """`reason` is logged for each advisory that is no longer found."""
        found: dict[str, Finding] = {}
        for each in findings:
            found[key_of(each)] = found.get(key_of(each), each).joined(each)
        self.snoozes_s = {
            key: end_s
            for key, end_s in self.snoozes_s.items()
            if end_s > t_s and not _spread(found.get(key), self.snoozed_parts.get(key, ()))
        }
        entries = []
        for key, advisory in list(self.up.items()):
            replaced = reason == "resolved" and _succeeded(advisory, found.values())
            why = "replaced" if replaced else reason
            if advisory.stroke_sign:
                relapsed = key in found and f"improved {advisory.finding.side}" in self.up
                why = "replaced" if relapsed and not advisory.present else why
            entries += self._follow(key, advisory, found.get(key), t_s, why)
        for key, finding in found.items():
            if key not in self.up:
                self.raised += 1
                until_s = self.snoozes_s.get(key)
                self.up[key] = Advisory(self.raised, finding, t_s, snoozed_until_s=until_s)
                entries.append(LogEntry(t_s, "raised", self.up[key]))
        return entries

    def acknowledge(self, advisory_id: int, assessed: bool, t_s: float) -> LogEntry:
        key = self._find(advisory_id)
        self.snoozes_s.pop(key, None)
        old = self.up[key]
        assessed |= old.assessed
        self.up[key] = replace(old, acknowledged_s=t_s, snoozed_until_s=None, assessed=assessed)
        return LogEntry(t_s, "acknowledged", self.up[key])

    def snooze(self, advisory_id: int, minutes: float, t_s: float) -> LogEntry:
        key = self._find(advisory_id)
        self.snoozed_parts[key] = self.up[key].finding.parts
        self.snoozes_s[key] = until_s = t_s + 60 * minutes
        self.up[key] = replace(self.up[key], acknowledged_s=None, snoozed_until_s=until_s)
        return LogEntry(t_s, "snoozed", self.up[key], minutes=minutes)

    def _find(self, advisory_id: int) -> str:
        for key, advisory in self.up.items():
            if advisory.id == advisory_id:
                return key
        raise HemifaceError("That advisory has already cleared: see the handover for it.")

    def _follow(
        self, key: str, old: Advisory, now: Finding | None, t_s: float, reason: EndReason
    ) -> list[LogEntry]:
        if old.stroke_sign:
            over = (old.assessed and now is None) or reason == "replaced"
        else:
            over = now is None or _spread(now, old.finding.parts)
        if over:
            self.past_droop = old if old.stroke_sign else self.past_droop
            return [LogEntry(t_s, "cleared", self.up.pop(key), reason=reason)]
        new = replace(old, present=now is not None)
        if now and old.stroke_sign:
            joined = old.finding.joined(now)
            failed_check = joined.checked_s > old.finding.checked_s or (
                isnan(old.finding.checked_s) > isnan(joined.checked_s)
            )
            if not old.waiting and (failed_check or _worse(now, old.finding)):
                self.snoozes_s.pop(key, None)
                self.up[key] = Advisory(old.id, joined, old.raised_s, worsened_s=t_s)
                return [LogEntry(t_s, "worsened", self.up[key])]
            # Once it is answered, it is held to its least, so that a relapse sounds too.
            eased = now.size_mm <= old.finding.size_mm - WORSE_MM
            answered = replace(old.finding, size_mm=now.size_mm) if eased else old.finding
            new = replace(new, finding=joined if old.waiting else answered)
        elif now:
            new = replace(new, finding=replace(old.finding, parts=now.parts))
        woken = old.snoozed_until_s is not None and key not in self.snoozes_s
        if woken or t_s > _reminded_s(old):
            self.up[key] = replace(new, acknowledged_s=None, snoozed_until_s=None)
            return [LogEntry(t_s, "reminded", self.up[key])]
        self.up[key] = new
        return []


def _reminded_s(advisory: Advisory) -> float:
    if advisory.acknowledged_s is None or advisory.finding.label == "improved":
        return inf
    if advisory.stroke_sign:
        return inf if advisory.assessed else advisory.acknowledged_s + ASSESS_WITHIN_S
    return advisory.acknowledged_s + REMIND_S
