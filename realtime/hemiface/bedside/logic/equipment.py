"""Why the patient cannot be watched, and when that has lasted long enough to say."""

from collections.abc import Collection
from math import nan
from statistics import fmean

from msgspec import Struct

from hemiface.bedside.logic.advisory import NO_PICTURE, PARTS, Fault, Finding, WatchedPart
from hemiface.bedside.logic.picture import PictureSigns
from hemiface.face.measures.values import Measures
from hemiface.vocabulary import REGIONS, Status

# A picture is frozen if it changed in every frame for the first of these times, and then repeats
# exactly for the second.
_LIVELY_S, FROZEN_S = 1.0, 2.0
# Brief changes do not end a freeze, since a stuck encoder's key frames differ a little.
_WARMING_S = 3.0
_THAW_S = 0.5
# Compression can hide the noise in a sleeper's picture, and then only their breathing shows. With
# no sign of life, measuring stops after the first of these times, and the picture counts as frozen
# after the second.
_STALE_S, LIFELESS_S = 8.0, 15.0
_REVIVED_S = 2.0  # frozen seconds that each picture with a sign of life cancels
GONE_S = 1.5
# Patients turn away and touch their faces. The screen says so within a second; the advisory waits.
BLIND_S = 15.0
_PASSING_S = 1.0
_SIGHT_WORTH = 3.0  # blind seconds cancelled by each second of sight
# A camera is too slow to catch blinks when it falls under the first rate, until it passes the
# second.
SLOW_FPS, _FAST_FPS = 4.2, 4.6
_RATE_FRAMES = 12
# The largest usable error is half of a clear droop. With more, as under moving fingers, no droop
# could show.
_MOST_MOUTH_ERROR_MM = 2.0

_FAULTS: dict[Status, Fault] = {"no_face": "no_face", "too_dark": "too_dark", "covered": "covered"}
_EYE, _MOUTH = REGIONS.index("eye"), REGIONS.index("mouth")


def unseen(measures: Measures, off: Collection[WatchedPart]) -> dict[WatchedPart, Status]:
    """The parts that should be watched and cannot be, each with its reason."""
    left, right = measures.sight
    mouth = right[_MOUTH] if left[_MOUTH] == "ok" else left[_MOUTH]
    if mouth == "ok" and measures.noise_mm[_MOUTH] > _MOST_MOUTH_ERROR_MM:
        mouth = "blurred"
    statuses = zip(PARTS, (left[_EYE], right[_EYE], mouth), strict=True)
    return {part: status for part, status in statuses if status != "ok" and part not in off}


class EquipmentWatch(Struct):
    fault: Fault | None = None  # now
    found: Finding | None = None
    unseen_s: dict[WatchedPart, float] = {}  # how long each part has lately been out of sight
    # The parts that have been out of sight for long enough to raise an advisory.
    lost: list[WatchedPart] = []
    seen_s: dict[WatchedPart, float] = {}  # when each was last in sight
    lively_s: float = 0.0
    warming_s: float = 0.0  # left after a restart, in which no picture can yet show life
    repeated_s: float = 0.0
    repeating: bool = False
    lifeless_s: float = 0.0
    dead: bool = False
    lasted_s: float = 0.0  # of the present fault
    periods_s: list[float] = []
    slow_s: float = 0.0  # how long the camera has been too slow

    @property
    def frozen(self) -> bool:
        return self.repeating or self.dead

    @property
    def stale(self) -> bool:
        """Whether the picture may be an old one."""
        return self.frozen or self.lifeless_s >= _STALE_S

    @property
    def passing(self) -> bool:
        """Whether a fault is still too brief to be worth showing."""
        brief = max(self.unseen_s.values(), default=0.0) < _PASSING_S
        return self.fault not in (None, "too_slow", *NO_PICTURE) and brief

    def restart(self) -> None:
        self.warming_s = _WARMING_S

    def since_s(self, parts: Collection[WatchedPart]) -> float:
        """When the longest hidden of these was last in sight."""
        return min((self.seen_s[part] for part in parts if part in self.seen_s), default=nan)

    def step(
        self, hidden: dict[WatchedPart, Status], signs: PictureSigns, elapsed_s: float, t_s: float
    ) -> None:
        status = next(iter(hidden.values()), None)
        if self.repeating and status != "no_face" and not (signs.repeated or signs.lifeless):
            # A key frame changes the picture, but is no sign of life.
            self.repeating, self.lively_s = False, 0.0
        self._follow_life(signs, elapsed_s)
        self._follow_rate(elapsed_s)
        fault: Fault | None = None
        if status == "no_face" and (signs.dark or signs.flat):
            fault = "too_dark" if signs.dark else "covered"
        elif self.frozen:
            fault = "frozen_picture"
        elif status:
            fault = _FAULTS.get(status, "poor_view")
        elif self.slow_s:
            fault = "too_slow"
        if not (self.frozen or signs.repeated or signs.lifeless):
            self.seen_s |= {part: t_s for part in PARTS if part not in hidden}
        self.note(fault, hidden, elapsed_s)

    def note(self, fault: Fault | None, hidden: Collection[WatchedPart], elapsed_s: float) -> None:
        self.lasted_s = self.lasted_s + elapsed_s if fault == self.fault else 0.0
        self.fault = fault
        if fault in NO_PICTURE:
            self.found = Finding(fault, since_s=self.since_s(PARTS))
            return
        if self.found and self.found.label in NO_PICTURE:
            self.found, self.unseen_s, self.lost = None, {}, []
        for part in PARTS:
            step_s = elapsed_s if part in hidden else -_SIGHT_WORTH * elapsed_s
            self.unseen_s[part] = min(max(self.unseen_s.get(part, 0.0) + step_s, 0.0), BLIND_S)
        self.lost = [
            part
            for part, unseen_s in self.unseen_s.items()
            if unseen_s == BLIND_S or (unseen_s > 0 and part in self.lost)
        ]
        if self.lost:
            # A reason that flickers, as between no face and turned, stays one advisory.
            label = self.found.label if self.found and self.found.parts else None
            if fault and fault != "too_slow" and (label is None or self.lasted_s > BLIND_S):
                label = fault
            if label:
                self.found = Finding(label, since_s=self.since_s(self.lost), parts=tuple(self.lost))
        else:
            self.found = Finding("too_slow") if self.slow_s >= BLIND_S else None

    def _follow_life(self, signs: PictureSigns, elapsed_s: float) -> None:
        self.warming_s = max(self.warming_s - elapsed_s, 0.0)
        if not signs.repeated and not (signs.lifeless and self.warming_s):
            self.lively_s = 0.0 if signs.lifeless else self.lively_s + elapsed_s
        if signs.repeated and (self.repeating or self.lively_s >= _LIVELY_S):
            self.repeated_s = min(self.repeated_s + elapsed_s, FROZEN_S)
        else:
            thawed_s = self.repeated_s - elapsed_s * FROZEN_S / _THAW_S
            self.repeated_s = max(0.0, thawed_s) if self.repeating else 0.0
        self.repeating = self.repeated_s > 0 if self.repeating else self.repeated_s >= FROZEN_S
        if signs.lifeless or signs.repeated:
            self.lifeless_s = min(self.lifeless_s + elapsed_s, LIFELESS_S)
        else:
            self.lifeless_s = max(0.0, self.lifeless_s - _REVIVED_S) if self.dead else 0.0
        self.dead = self.lifeless_s > 0 if self.dead else self.lifeless_s >= LIFELESS_S

    def _follow_rate(self, elapsed_s: float) -> None:
        self.periods_s = [*self.periods_s, elapsed_s][-_RATE_FRAMES:]
        if len(self.periods_s) == _RATE_FRAMES:
            # One stall must not lower the estimate of the camera's rate.
            period_s = fmean(sorted(self.periods_s)[:-1])
            slow = period_s * (_FAST_FPS if self.slow_s else SLOW_FPS) > 1
            self.slow_s = min(self.slow_s + elapsed_s, BLIND_S) if slow else 0.0
