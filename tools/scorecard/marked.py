"""Photos on which people have placed 68 points: how near `analyze` and the peers come to them."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import hypot, inf, isnan, nan
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tools.scorecard import outlines
from tools.scorecard.data import prepared
from tools.scorecard.outlines import EYE_DISTANCE_MM, IN_68, IN_MESH, LIPS, POINTS
from tools.scorecard.program import Analysis, Run, number
from tools.scorecard.rows import Case, Figure, Row, outcome_of, share

SIDES = ("left", "right")
PEERS = ("Face Mesh", "Face Landmarker")
# A difference that is off by more than this is wrong. Others notice 3 mm at a brow or the mouth.
_RIGHT_WITHIN_MM = {"corner": 3.0, "fissure": 2.0, "brow": 3.0} | dict.fromkeys(LIPS, 3.0)
_LIP_COLUMNS = dict(zip(LIPS, ("upper_lip", "lower_lip", "dental_show"), strict=True))
_REGIONS = {"corner": "mouth", "fissure": "eye", "brow": "brow"}
# The part of their misses that our first tracker and the Face Landmarker share on the ordinary
# photos, as a standard deviation. It holds any fault that they share too, so it is generous.
_LABEL_NOISE_MM = {"corner": 0.85, "fissure": 0.47, "brow": 1.12}
_Z_90 = 1.645


@dataclass(frozen=True)
class Photo:
    """A photo with its 68 points, in pixels."""

    path: Path
    person: str
    points: NDArray


@dataclass(frozen=True)
class Reading:
    """A photo's left-right differences in mm, by measure. What was not measured is NaN."""

    photo: Photo
    true: dict[str, float]
    ours: dict[str, float]
    stated_error: dict[str, float]
    peers: dict[str, dict[str, float]]
    sides: NDArray  # the program's POINTS
    refusals: str

    def case(self, *, answered: bool, right: bool, note: str, **values: float) -> Case:
        marks = [(x, y, "lime") for x, y in self.photo.points[17:].tolist()]
        marks += [(x, y, "red") for x, y in self.sides.reshape(-1, 2).tolist() if not isnan(x)]
        return Case(
            self.photo.path.name,
            self.photo.person,
            outcome_of(answered=answered, right=right),
            note if answered else self.refusals,
            [self.photo.path],
            values=values,
            marks=marks,
        )


def refusals(analysis: Analysis) -> str:
    """Why a photo is not wholly measured; nothing if it is."""
    if not analysis.frames:
        return "nothing was written"
    line = analysis.frames[0]
    if line["status"] != "ok":
        return line["status"]
    regions = [f"{region}_{side}" for region in _REGIONS.values() for side in SIDES]
    statuses = {region: line[f"status_{region}"] for region in regions}
    return ", ".join(f"{region} {status}" for region, status in statuses.items() if status != "ok")


@cache
def _peer(name: str) -> Any:
    from tools.evaluate import peers  # MediaPipe takes seconds to load, and is seldom needed

    return peers.PEERS[name]()


def _peer_differences(photo: Photo) -> dict[str, dict[str, float]]:
    def write(path: Path) -> None:
        picture = cv2.imread(str(photo.path))
        meshes = {name: _peer(name).mesh(picture) for name in PEERS}
        found = {
            name: outlines.differences(sides)
            for name, mesh in meshes.items()
            if mesh is not None and _same_face(sides := outlines.named(mesh, IN_MESH), photo)
        }
        path.write_text(json.dumps(found))

    return json.loads(prepared(f"peers-{photo.path.stem}.json", write).read_text())


def _same_face(sides: NDArray, photo: Photo) -> bool:
    true = outlines.named(photo.points, IN_68)
    between_eyes_mm = outlines.levelled(outlines.eye_centres(sides).mean(axis=0), true)
    return not np.linalg.norm(between_eyes_mm) > EYE_DISTANCE_MM


def _reading(photo: Photo, analysis: Analysis) -> Reading:
    frame, points = (lines[0] if lines else {} for lines in (analysis.frames, analysis.points))
    sides = np.array(
        [
            [[number(points, f"{n}_{side}_{axis}") for axis in "xy"] for n in POINTS]
            for side in SIDES
        ]
    )
    why_not = refusals(analysis)
    if not _same_face(sides, photo):
        frame, sides, why_not = {}, np.full_like(sides, nan), "another face"
    scale = EYE_DISTANCE_MM / number(frame, "eye_distance_mm")
    lips = {
        name: scale * (number(frame, f"{column}_left_mm") - number(frame, f"{column}_right_mm"))
        for name, column in _LIP_COLUMNS.items()
    }
    true = outlines.differences(outlines.named(photo.points, IN_68))
    return Reading(
        photo,
        true | outlines.lip_differences(photo.points),
        outlines.differences(sides) | lips,
        {name: scale * number(frame, f"error_{region}_mm") for name, region in _REGIONS.items()},
        _peer_differences(photo),
        sides,
        why_not,
    )


def read(run: Run, photos: Sequence[Photo]) -> list[Reading]:
    chosen = [photo for photo in photos if run.wants(photo.person)]
    return list(map(_reading, chosen, run.analyze([photo.path for photo in chosen])))


def _fit(of: Callable[[NDArray, NDArray], float], who: str) -> Callable[[Sequence[Case]], float]:
    def figure(cases: Sequence[Case]) -> float:
        pairs = np.array([(case.values["true"], case.values[who]) for case in cases])
        pairs = pairs[~np.isnan(pairs[:, 1])]
        return float(of(*pairs.T)) if len(pairs) > 1 else nan

    return figure


def _error(true: NDArray, measured: NDArray) -> float:
    return np.abs(measured - true).mean()


def _slope(true: NDArray, measured: NDArray) -> float:
    return np.polyfit(true, measured, 1)[0]


def _against_peers(cases: Sequence[Case]) -> float:
    """Our error over that of the better peer, on the photos that all three measured."""
    values = np.array([[case.values[who] for who in ("true", "ours", *PEERS)] for case in cases])
    true, *measured = values[~np.isnan(values).any(axis=1)].T
    if not len(true):
        return nan
    ours, *peers = (_error(true, each) for each in measured)
    return ours / min(peers)


def wholly_measured(title: str, readings: Sequence[Reading], least: float = -inf) -> Row:
    cases = [each.case(answered=not each.refusals, right=True, note="") for each in readings]
    return Row(f"{title}: wholly measured", cases, [share("right", least)])


def measure_row(
    title: str,
    readings: Sequence[Reading],
    name: str,
    most_mm: float = inf,
    slopes: tuple[float, float] | None = None,
) -> Row:
    """`slopes` is the target range of the measured against the true, where there is one."""
    cases = []
    for each in readings:
        true, ours = each.true[name], each.ours[name]
        peers = {peer: each.peers.get(peer, {}).get(name, nan) for peer in PEERS}
        right, note = abs(ours - true) <= _RIGHT_WITHIN_MM[name], f"{ours:.1f} for {true:.1f} mm"
        cases.append(
            each.case(
                answered=not isnan(ours), right=right, note=note, true=true, ours=ours, **peers
            )
        )
    figures = [Figure("error, mm", _fit(_error, "ours"), most=most_mm)]
    if slopes:
        figures.append(Figure("slope", _fit(_slope, "ours"), least=slopes[0], most=slopes[1]))
    if name not in LIPS:
        figures += [Figure(f"{peer}'s error", _fit(_error, peer)) for peer in PEERS]
        figures.append(Figure("over the better peer's", _against_peers, most=1))
    return Row(f"{title}: {name}", cases, figures)


def interval_row(title: str, readings: Sequence[Reading]) -> Row:
    """A stated error is widened by the labels' own noise."""

    def cases() -> Iterator[Case]:
        for each in readings:
            for name, stated in each.stated_error.items():
                miss = abs(each.ours[name] - each.true[name])
                reach = _Z_90 * hypot(stated, _LABEL_NOISE_MM[name])
                outcome = outcome_of(answered=not isnan(miss + reach), right=miss <= reach)
                note = f"off by {miss:.1f} mm; stated {stated:.1f}"
                case_name = f"{each.photo.path.name} {name}"
                values: Mapping[str, float] = {name: 1}
                yield Case(case_name, each.photo.person, outcome, note, values=values)

    def inside(name: str) -> Figure:
        def of(chosen: Sequence[Case]) -> float:
            outcomes = [case.outcome for case in chosen if name in case.values]
            answered = len(outcomes) - outcomes.count("unanswered")
            return outcomes.count("right") / answered if answered else nan

        return Figure(name, of, "{:.0%}", 0.85, 0.95)

    return Row(f"{title}: inside the 90% interval", list(cases()), [*map(inside, _REGIONS)])
