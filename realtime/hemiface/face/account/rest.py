"""The resting face: which of the faces seen it is, and how it measures in the present pose."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import copysign, exp, inf, isnan

import numpy as np
from numpy.typing import NDArray

from hemiface.face.account.holds import MedianWindow
from hemiface.face.account.recognise import still_chances
from hemiface.face.account.takes import awake
from hemiface.face.measures.motion import motion
from hemiface.face.measures.row import MEASURES, columns, from_row, median_row, to_row
from hemiface.face.measures.values import Measures, SideMeasures
from hemiface.face.tables import limits
from hemiface.tracking.neutral import EYE_DISTANCE_MM
from hemiface.vocabulary import Region

_LENGTHS = np.append(
    columns(*(name for name in SideMeasures.__struct_fields__ if name.endswith("_mm"))),
    [MEASURES.index(name) for name in ("chin_mm", "philtrum_mm", "eye_distance_mm")],
)
_YAW_AND_PITCH = np.array([MEASURES.index(name) for name in ("yaw_deg", "pitch_deg")])
_BROWS = columns("brow_mm").ravel()
_COMPARED: dict[str, Region] = {
    "brow_mm": "brow",
    "eye_mm": "eye",
    "mouth_mm": "mouth",
    "corner_out_mm": "mouth",
    "upper_lip_mm": "mouth",
    "lip_gap_mm": "mouth",
}
_MOST_FACES = 24
_LOOKS_WORTH = 0.35  # of a return: a narrow mouth at rest looks like a pucker
_START, _SPEECH = -1, -2  # besides another held face, what a face can follow


def same_face(one: Measures, another: Measures) -> bool:
    """Whether two views show one expression, as far as both were seen."""
    moved = motion(one, another)
    return not any(
        abs(getattr(side, name)) > limits.SAME_FACE_MM + moved.error_mm(region)
        for name, region in _COMPARED.items()
        for side in (moved.left, moved.right)
    )


def resting_photo(photos: Sequence[Measures]) -> int | None:
    """Picks the resting photo. Photos have no order, so returns cannot be counted. Each pose moves
    its own part of the face, so the resting one is the nearest to all the others."""
    shape = columns(
        "brow_mm", "fissure_mm", "corner_mm", "corner_out_mm", "upper_lip_mm", "lower_lip_mm"
    )
    rows = np.array([to_row(photo) for photo in photos])[:, shape.ravel()]
    open_eyed = [n for n, photo in enumerate(photos) if photo.status == "ok" and awake(photo)]
    return min(open_eyed, key=lambda n: np.nansum(np.abs(rows - rows[n])), default=None)


def _scaled(row: NDArray, eye_distance_mm: float) -> NDArray:
    """Brings measures to one scale. The scale is still being refined, and that must not read as
    movement."""
    if eye_distance_mm == row[-1]:
        return row
    scaled = row.copy()
    scaled[_LENGTHS] *= eye_distance_mm / row[-1]
    return scaled


@dataclass(eq=False)
class _Face:
    """One expression that has been held, and the evidence that it is the resting one."""

    number: int
    row: NDArray
    measures: Measures
    evidence: float = 0.0
    seen_s: float = 0.0
    come_from: set[int] = field(default_factory=set)

    def add(self, window: MedianWindow) -> None:
        self.seen_s += limits.LOOK_EVERY_S
        row = window.row
        mean = _scaled(self.row, row[-1])
        share = limits.LOOK_EVERY_S / min(self.seen_s, limits.SWAY_MEMORY_S)
        self.row = np.where(np.isnan(mean), row, mean + np.nan_to_num(row - mean) * share)
        self.measures = from_row(self.row, window.measures.sight)


class RestFinder:
    """Rest is the still, open-eyed face to which the person most often returns from different
    movements.

    `revisions` counts the times that another face has replaced it, and `in_doubt` says that one
    is about to.
    """

    def __init__(self, given: Measures | None = None, asked: bool = False) -> None:
        """Rest is the face that is `given` or, if it was `asked` for, the first still face, however
        that looks."""
        self.revisions, self.in_doubt = 0, False
        self._asked = asked
        self._faces: list[_Face] = []
        self._count = 0
        self._rest: _Face | None = None
        self._present: _Face | None = None  # in the last still window
        self._stay_s = self._worth = self._waited_s = 0.0
        self._come_from = _START
        self._last_s = -inf
        self._recent = _RecentRest()
        if given is not None:
            self._rest = self._new_face(np.array(to_row(given)), given)
            self._rest.evidence, self._rest.seen_s = limits.REST_GIVEN, limits.REST_STAY_S

    @property
    def usual(self) -> Measures | None:
        """The resting face as it has been on the whole."""
        return self._rest.measures if self._rest else None

    @property
    def resting(self) -> bool:
        """Whether the last still face was the resting one."""
        return self._rest is not None and self._present is self._rest

    def for_pose(self, now: Measures) -> Measures | None:
        """The resting face as it would be measured now."""
        return self._recent.face(now, self._rest.row) if self._rest else None

    def moving(self, t_s: float) -> None:
        """Notes that a movement is under way, however small, so that it is not averaged into
        rest."""
        self._recent.moving(t_s)

    def see(self, window: MedianWindow) -> None:
        fading = exp(-min(window.t_s - self._last_s, limits.LONGEST_HOLE_S) / limits.REST_FADES_S)
        self._last_s = window.t_s
        for face in self._faces:
            face.evidence *= fading
        if window.talking:
            self._hear(window)
        self._waited_s += limits.LOOK_EVERY_S
        # Someone with a tremor who is asked to rest is never quite still.
        overdue = self._asked and self._rest is None and self._waited_s >= limits.REST_STAY_S
        if not (window.still or overdue):
            return
        face = self._face_in(window)
        self._stay(face)
        self.in_doubt = False
        if awake(face.measures) and face is not self._rest:
            self._challenge(face)
        if face is not self._rest or self._recent.add(window):
            face.add(window)

    def _hear(self, window: MedianWindow) -> None:
        """Learns from speech: a person who talks may seldom be still, but their brows are mostly at
        rest."""
        self._present, self._come_from, self.in_doubt = None, _SPEECH, False
        for face in self._faces:
            apart_mm = np.abs(window.row[_BROWS] - face.row[_BROWS])
            if (apart_mm <= limits.SAME_FACE_MM).all():
                face.evidence += limits.REST_SPEECH_PER_S * limits.LOOK_EVERY_S
                face.evidence = min(face.evidence, limits.REST_GIVEN)

    def _face_in(self, window: MedianWindow) -> _Face:
        likeliest = filter(None, (self._rest, self._present, *self._faces))
        known = next((f for f in likeliest if same_face(window.measures, f.measures)), None)
        return known or self._new_face(window.row, window.measures)

    def _new_face(self, row: NDArray, measures: Measures) -> _Face:
        if len(self._faces) == _MOST_FACES:
            others = (face for face in self._faces if face is not self._rest)
            self._faces.remove(min(others, key=lambda face: face.evidence))
        self._count += 1
        self._faces.append(_Face(self._count, row, measures))
        return self._faces[-1]

    def _stay(self, face: _Face) -> None:
        """A face that is held only briefly, as in passing or in a blink, counts as neither an
        arrival nor a departure."""
        if face is not self._present:
            self._present, self._stay_s = face, 0.0
        self._stay_s += limits.LOOK_EVERY_S
        least_s = limits.MOVEMENT_S if awake(face.measures) else limits.CLOSURE_S
        if self._come_from != face.number and self._stay_s >= least_s - 1e-6:
            new = self._come_from not in face.come_from
            # Going to and fro between two faces says nothing against the one that is rest.
            self._worth = 1.0 if new else limits.REST_SAME_RETURN * (face is self._rest)
            face.come_from.add(self._come_from)
            face.evidence += self._worth
            self._come_from = face.number
        if self._come_from == face.number and self._worth:
            settling = min(self._worth, limits.LOOK_EVERY_S / limits.REST_STAY_S)
            face.evidence, self._worth = face.evidence + settling, self._worth - settling
        face.evidence += limits.LOOK_EVERY_S / limits.REST_FADES_S
        face.evidence = min(face.evidence, limits.REST_GIVEN)

    def _challenge(self, face: _Face) -> None:
        if self._rest is None:
            face.evidence += limits.REST_GIVEN if self._asked else limits.REST_FIRST_SEEN
        elif (lead := _lead(face, self._rest)) <= limits.REST_SWITCH_LEAD:
            self.in_doubt = lead + 2 > face.evidence + limits.REST_SWITCH_LEAD
            return
        self._rest, self._recent = face, _RecentRest()
        self.revisions += 1


def _lead(face: _Face, rest: _Face) -> float:
    """How much likelier a face is to be the resting one. Brows are raised further than they
    are knitted, so a large difference speaks for the lower ones, and a small one for the higher."""
    moved = motion(face.measures, rest.measures)
    raised_mm = max(moved.left.brow_mm, moved.right.brow_mm, key=abs)
    cost = limits.REST_BROW_COST * (raised_mm - copysign(limits.FROWN_MM, raised_mm))
    cost = cost if abs(raised_mm) > limits.SAME_FACE_MM else 0.0
    looks = still_chances(face.measures)[0] - still_chances(rest.measures)[0]
    return float(face.evidence - rest.evidence + _LOOKS_WORTH * looks - cost)


class _RecentRest:
    """The last seconds of rest, and how this face's points slide as its head sways, which can be
    as much as a small movement."""

    def __init__(self) -> None:
        self._kept: deque[tuple[float, NDArray]] = deque(
            maxlen=round(limits.SWAY_MEMORY_S / limits.LOOK_EVERY_S)
        )
        self._moved_s = -inf
        self._row: NDArray | None = None
        self._slides = np.zeros((2, 0))  # of each column, for a degree of yaw and of pitch

    def add(self, window: MedianWindow) -> bool:
        """False if it is too near a movement to be trusted."""
        if window.t_s - self._moved_s < limits.REST_AFTER_MOVEMENT_S:
            return False
        self._kept.append((window.t_s, _scaled(window.row, EYE_DISTANCE_MM)))
        settled = [r for t_s, r in self._kept if window.t_s - t_s >= limits.REST_BEFORE_MOVEMENT_S]
        self._learn(np.array(settled or [row for _, row in self._kept]), window.row[_YAW_AND_PITCH])
        return True

    def moving(self, t_s: float) -> None:
        self._moved_s = t_s
        while len(self._kept) > 1 and t_s - self._kept[-1][0] < limits.REST_BEFORE_MOVEMENT_S:
            self._kept.pop()

    def face(self, now: Measures, usual: NDArray) -> Measures:
        """The recent resting face. `usual` stands in for any region that has lately been hidden."""
        row = usual = _scaled(usual, EYE_DISTANCE_MM)
        if self._row is not None:
            (yaw_deg, pitch_deg), most = self._row[_YAW_AND_PITCH].tolist(), limits.MOST_SWAY_DEG
            turn = now.pose.yaw_deg - yaw_deg, now.pose.pitch_deg - pitch_deg
            sway = [0.0 if isnan(deg) else min(max(deg, -most), most) for deg in turn]
            row = np.where(np.isnan(self._row), usual, self._row + sway @ self._slides)
        scale_mm = now.eye_distance_mm if now.status == "ok" else EYE_DISTANCE_MM
        return from_row(_scaled(row, scale_mm), now.sight)

    def _learn(self, rows: NDArray, pose: NDArray) -> None:
        apart = np.hypot(*(rows[:, _YAW_AND_PITCH] - pose).T)
        rows = rows[apart <= apart.min() + limits.MOST_SWAY_DEG]
        poses = rows[:, _YAW_AND_PITCH]
        sway = poses - poses.mean(axis=0)
        spread = sway.T @ sway / len(sway) + limits.LEAST_SWAY_DEG**2 * np.eye(2)
        slides = np.linalg.solve(spread, sway.T @ np.nan_to_num(rows - rows[-1]) / len(sway))
        steepest = limits.STEEPEST_SLIDE_MM_PER_DEG
        self._slides = np.zeros_like(slides)
        self._slides[:, _LENGTHS[:-1]] = slides[:, _LENGTHS[:-1]].clip(-steepest, steepest)
        recent = slice(-round(limits.REST_MEMORY_S / limits.LOOK_EVERY_S), None)
        middle = poses[recent].mean(axis=0)
        self._row = median_row(rows[recent] - (poses[recent] - middle) @ self._slides)
        self._row[_YAW_AND_PITCH] = middle
