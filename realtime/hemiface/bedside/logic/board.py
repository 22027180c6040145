"""The life of advisories: raised, acknowledged or snoozed, and cleared."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from hemiface.bedside.logic.advisory import Advisory, EndReason, Finding, LogEntry, WatchedPart
from hemiface.errors import HemifaceError

# An acknowledged droop, or weakness, that has grown by this much is raised again.
WORSE_MM, WORSE_CHANGE = 2.0, 0.2
# An eye that is still open, or a camera that is still blind, is raised again after this long.
REMIND_S = 30 * 60.0


def _key(finding: Finding) -> str:
    return f"{finding.label} {finding.side}"


def _spread(now: Finding | None, parts: tuple[WatchedPart, ...]) -> bool:
    """Whether a blind spot takes in more than these parts."""
    return now is not None and not set(now.parts) <= set(parts)


def _worse(now: Finding, old: Finding, acknowledged_s: float) -> bool:
    grown = now.size_mm >= old.size_mm + WORSE_MM or now.change >= old.change + WORSE_CHANGE
    return grown or now.checked_s > acknowledged_s


def _succeeded(old: Advisory, findings: Iterable[Finding]) -> bool:
    """Whether the same part still has a problem, under this label or another."""
    mine = old.finding
    alike: tuple[str, ...] = (mine.label,) if old.stroke_sign else ("eye_exposure", "not_blinking")
    return any(
        each.side == mine.side and (each.label in alike or not old.about_patient)
        for each in findings
    )


class AdvisoryBoard(Struct):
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
                board.up[_key(advisory.finding)] = advisory
                if entry.action == "cleared":
                    del board.up[_key(advisory.finding)]
        return board

    def step(
        self, findings: Iterable[Finding], t_s: float, reason: EndReason = "resolved"
    ) -> list[LogEntry]:
        """`reason` is logged for each advisory that is no longer found."""
        found = {_key(finding): finding for finding in findings}
        self.snoozes_s = {
            key: end_s
            for key, end_s in self.snoozes_s.items()
            if end_s > t_s and not _spread(found.get(key), self.snoozed_parts.get(key, ()))
        }
        entries = []
        for key, advisory in list(self.up.items()):
            replaced = reason == "resolved" and _succeeded(advisory, found.values())
            why = "replaced" if replaced else reason
            entries += self._follow(key, advisory, found.get(key), t_s, why)
        for key, finding in found.items():
            if key not in self.up:
                self.raised += 1
                until_s = self.snoozes_s.get(key)
                self.up[key] = Advisory(self.raised, finding, t_s, snoozed_until_s=until_s)
                entries.append(LogEntry(t_s, "raised", self.up[key]))
        return entries

    def acknowledge(self, advisory_id: int, t_s: float) -> LogEntry:
        key = self._find(advisory_id)
        self.snoozes_s.pop(key, None)
        self.up[key] = replace(self.up[key], acknowledged_s=t_s, snoozed_until_s=None)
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
        latched, acknowledged_s = old.stroke_sign, old.acknowledged_s
        if latched:
            over = acknowledged_s is not None and (
                now is None or _worse(now, old.finding, acknowledged_s)
            )
        else:
            over = now is None or _spread(now, old.finding.parts)
        if over:
            self.past_droop = old if latched else self.past_droop
            return [LogEntry(t_s, "cleared", self.up.pop(key), reason=reason)]
        new = replace(old, present=now is not None)
        if now and now.parts != old.finding.parts:
            new = replace(new, finding=replace(old.finding, parts=now.parts))
        if latched and now and acknowledged_s is None and now.size_mm > old.finding.size_mm:
            new = replace(new, finding=replace(old.finding, size_mm=now.size_mm))
        if now and acknowledged_s is None and now.change > old.finding.change:
            new = replace(new, finding=replace(new.finding, change=now.change))
        woken = old.snoozed_until_s is not None and key not in self.snoozes_s
        if woken or (
            not latched and acknowledged_s is not None and t_s > acknowledged_s + REMIND_S
        ):
            self.up[key] = replace(new, acknowledged_s=None, snoozed_until_s=None)
            return [LogEntry(t_s, "reminded", self.up[key])]
        self.up[key] = new
        return []
