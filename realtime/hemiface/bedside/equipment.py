"""Why the patient cannot be watched, and when that has lasted long enough to say."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from hemiface.bedside.advisory import NO_PICTURE, PARTS, Fault, Finding, Part
from hemiface.measures.values import Measures
from hemiface.tracking.face import Picture
from hemiface.vocabulary import REGIONS, Status

# In grey levels of 255. No face is found in less light; a cloth on the lens leaves less detail.
_DARK_LEVEL = 25.0
_FLAT_SPREAD = 6.0
# A live sensor's noise changes some pixel in every picture, and compression in every few.
FROZEN_S = 2.0
_THAW_S = 0.5  # a stuck encoder's key frames differ a little
GONE_S = 1.5
# Patients turn away and touch their faces. The screen says so within a second; the advisory waits.
BLIND_S = 15.0
_PASSING_S = 1.0
_SIGHT_WORTH = 3.0  # blind seconds cancelled by each second of sight

_FAULTS: dict[Status, Fault] = {"no_face": "no_face", "too_dark": "too_dark", "covered": "covered"}
_EYE, _MOUTH = REGIONS.index("eye"), REGIONS.index("mouth")


class Look(NamedTuple):
    """What a picture says without a face in it."""

    dark: bool = False
    flat: bool = False
    repeated: bool = False


class Looker:
    def __init__(self) -> None:
        self._rows: Picture | None = None

    def look(self, picture: Picture) -> Look:
        rows = picture[::4].copy()  # through every block of a compressed picture
        repeated = self._rows is not None and np.array_equal(rows, self._rows)
        self._rows = rows
        grey = rows[::4, ::16].mean(axis=2)
        dark, flat = bool(grey.mean() < _DARK_LEVEL), bool(grey.std() < _FLAT_SPREAD)
        return Look(dark, flat, repeated)


def unseen(measures: Measures, off: Collection[Part]) -> dict[Part, Status]:
    """The parts that should be watched and cannot be, each with its reason."""
    left, right = measures.sight
    mouth = right[_MOUTH] if left[_MOUTH] == "ok" else left[_MOUTH]
    statuses = zip(PARTS, (left[_EYE], right[_EYE], mouth), strict=True)
    return {part: status for part, status in statuses if status != "ok" and part not in off}


class EquipmentWatch(Struct):
    fault: Fault | None = None  # now
    found: Finding | None = None
    blind_s: float = 0.0
    repeated_s: float = 0.0
    frozen: bool = False
    lasted_s: float = 0.0  # of the present fault

    @property
    def passing(self) -> bool:
        """Whether a fault is still too short to flash the screen for."""
        return self.fault not in (None, *NO_PICTURE) and self.blind_s < _PASSING_S

    def step(self, hidden: dict[Part, Status], look: Look, elapsed_s: float) -> None:
        if look.repeated:
            self.repeated_s = min(self.repeated_s + elapsed_s, FROZEN_S)
        else:
            thawed_s = self.repeated_s - elapsed_s * FROZEN_S / _THAW_S
            self.repeated_s = max(0.0, thawed_s) if self.frozen else 0.0
        self.frozen = self.repeated_s > 0 if self.frozen else self.repeated_s >= FROZEN_S
        status = next(iter(hidden.values()), None)
        fault: Fault | None = None
        if status == "no_face" and (look.dark or look.flat):
            fault = "too_dark" if look.dark else "covered"
        elif self.frozen:
            fault = "frozen_picture"
        elif status:
            fault = _FAULTS.get(status, "poor_view")
        self.note(fault, elapsed_s)

    def note(self, fault: Fault | None, elapsed_s: float) -> None:
        self.lasted_s = self.lasted_s + elapsed_s if fault == self.fault else 0.0
        self.fault = fault
        if fault:
            self.blind_s = min(self.blind_s + elapsed_s, BLIND_S)
        else:
            self.blind_s = max(0.0, self.blind_s - _SIGHT_WORTH * elapsed_s)
        mended = self.found is not None and self.found.label in NO_PICTURE
        if fault in NO_PICTURE:
            self.found = Finding(fault)
        elif mended or self.blind_s == 0:
            self.found, self.blind_s = None, 0.0
        # A reason that flickers, as between no face and turned, stays one advisory.
        elif fault and self.blind_s == BLIND_S and (not self.found or self.lasted_s > BLIND_S):
            self.found = Finding(fault)
