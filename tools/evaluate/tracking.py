"""The points against the truth of simulated heads of both kinds, that nothing was trained on.

Each trial is a short video: a face at rest, then one side moves while the other is frozen.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hemiface.clinic.study.statistics import bootstrap
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.tracking.face import Face, Picture
from hemiface.tracking.tracker import Tracker
from tools.bench.table import Row, print_table
from tools.evaluate.peers import PEERS
from tools.parts import some
from tools.simulate import (
    Controls,
    Patient,
    Scene,
    SideControls,
    aged,
    draw_poor_scene,
    draw_scene,
    heads,
    still,
)
from tools.simulate.families import HeadKind, Split

OURS = "Hemiface"
MEASURES = ("brow", "fissure", "corner")
_SCENES_PER_HEAD = {"avatar": 6, "draped": 2}
_OLDER_YEARS = 70
_FRAMES_PER_POSE = 3
_SHUT_MM = 0.5
_GAP_MM = 2.0
_REST = SideControls()


@dataclass(frozen=True)
class Trials:
    """Millimetres shaped (trial, pose, side, measure). The moving side is first, and so is rest."""

    tones: NDArray[np.str_]
    true: NDArray[np.float64]
    measured: dict[str, NDArray[np.float64]]


def _poses(rng: np.random.Generator) -> list[SideControls]:
    """Rest, a movement for each of `MEASURES`, a shut eye, and an eye that nearly shuts."""
    smile_mm = rng.uniform(3, 12)
    return [
        _REST,
        SideControls(brow_mm=rng.uniform(2, 11)),
        SideControls(fissure_mm=rng.uniform(1, 7)),
        SideControls(smile_mm=smile_mm)
        if rng.random() < 0.5
        else SideControls(open_smile_mm=smile_mm),
        SideControls(fissure_mm=0, lower_lid_mm=rng.uniform(0, 2)),
        SideControls(fissure_mm=_GAP_MM, gaze_up_deg=rng.uniform(0, 30)),
    ]


def film(
    split: Split = "test",
    peers: bool = True,
    kind: HeadKind = "avatar",
    scene_of: Callable[[int], Scene] = draw_scene,
) -> Trials:
    """Half of the draped trials have older skin."""
    ours = Tracker("cpu")
    tones, true, measured = [], [], []
    for seed, head in enumerate(
        np.repeat(heads(split, kind), some(_SCENES_PER_HEAD[kind])).tolist()
    ):
        ours.reset()
        older = kind == "draped" and seed % 4 in (1, 2)
        patient = Patient(aged(head, _OLDER_YEARS) if older else head)
        scene, order = scene_of(seed), slice(None, None, 1 - seed % 2 * 2)
        trackers: dict[str, Callable[..., Face | None]] = {OURS: ours.track}
        if peers:
            trackers |= {name: _timeless(peer(video=True)) for name, peer in PEERS.items()}
        truths, found, frame = [], [], 0
        for pose in _poses(np.random.default_rng(seed)):
            for _ in range(_FRAMES_PER_POSE):
                frame += 1
                controls = Controls(_REST, pose) if seed % 2 else Controls(pose, _REST)
                picture, truth = still(patient, controls, scene)
                faces = [track(picture, frame / 10) for track in trackers.values()]
            truths.append(_values((truth.left, truth.right))[order])
            found.append([_gauged(face, truth.eye_distance_mm)[order] for face in faces])
        tones.append(patient.skin_tone)
        true.append(truths)
        measured.append(found)
    by_tracker = dict(zip(trackers, np.moveaxis(np.array(measured), 2, 0), strict=True))
    return Trials(np.array(tones), np.array(true), by_tracker)


def run() -> list[Row]:
    poor = film(peers=False, kind="draped", scene_of=draw_poor_scene)
    return [
        *table(film(), "avatars"),
        *table(film(kind="draped"), "draped"),
        *_brief("draped, poor webcam", poor.true, poor.measured[OURS]),
    ]


def table(trials: Trials, title: str) -> list[Row]:
    found = list(_rows(title, trials.true, trials.measured[OURS]))
    for name, measured in trials.measured.items():
        if name != OURS:
            found += _brief(f"{title}, {name}", trials.true, measured)
    for tone in sorted(set(trials.tones)):
        own = trials.tones == tone
        found += _brief(f"{title}, {tone} skin", trials.true[own], trials.measured[OURS][own])
    return found


def _timeless(track: Callable[[Picture], Face | None]) -> Callable[..., Face | None]:
    return lambda picture, _: track(picture)


def _values(sides: tuple) -> NDArray[np.float64]:
    return np.array([[getattr(side, f"{name}_mm") for name in MEASURES] for side in sides], float)


def _gauged(face: Face | None, eye_distance_mm: float) -> NDArray[np.float64]:
    """On the true scale, so that the points are judged and not the size of the head's iris."""
    if face is None:
        return np.full((2, 3), np.nan)
    measures = FaceMeasurer(eye_distance_mm).measure(face)
    return _values((measures.left, measures.right))


def _excursions(true: NDArray, measured: NDArray, number: int) -> tuple[NDArray, ...]:
    """True, measured, and shown on the frozen side beyond what the skin there really moved."""
    moved, seen = (
        each[:, 1 + number, :, number] - each[:, 0, :, number] for each in (true, measured)
    )
    known = ~np.isnan(seen).any(axis=1)
    return moved[known, 0], seen[known, 0], (seen - moved)[known, 1]


def _through_zero(true: NDArray, measured: NDArray) -> NDArray:
    """The slope of a line that must pass through rest."""
    return (true * measured).sum(axis=-1) / np.square(true).sum(axis=-1)


def _frozen_percent(true: NDArray, shown: NDArray) -> NDArray:
    return 100 * np.median(np.abs(shown / true), axis=-1)


def _closure(measured: NDArray) -> tuple[NDArray, float]:
    """What shut eyes read, and how often half the gap tells it from shut. Unmeasured is wrong."""
    shut, gap = measured[:, 4, 0, 1], measured[:, 5, 0, 1]
    return shut[~np.isnan(shut)], float(np.mean([shut < _GAP_MM / 2, gap >= _GAP_MM / 2]))


def _rows(title: str, true: NDArray, measured: NDArray) -> Iterator[Row]:
    title = f"{title}, {len(true)} trials"
    yield Row(f"{title}: values measured", f"{1 - np.isnan(measured).mean():.1%}")
    for number, name in enumerate(MEASURES):
        moved, seen, shown = _excursions(true, measured, number)
        fit, frozen = (
            bootstrap(_through_zero, moved, seen),
            bootstrap(_frozen_percent, moved, shown),
        )
        yield Row(
            f"{title}: {name} excursion, slope", str(fit), "0.9 to 1.1", met=0.9 <= fit.value <= 1.1
        )
        yield Row(
            f"{title}: {name} shown on the frozen side, median %",
            str(frozen),
            "5",
            met=frozen.value < 5,
        )
    shut, told = _closure(measured)
    reading = bootstrap(lambda values: values.mean(axis=-1), shut)
    yield Row(
        f"{title}: a shut eye, mean mm", str(reading), f"{_SHUT_MM}", met=reading.value < _SHUT_MM
    )
    yield Row(
        f"{title}: shut eyes that read under {_SHUT_MM} mm", f"{np.mean(shut < _SHUT_MM):.0%}"
    )
    yield Row(f"{title}: a 2 mm gap told from shut", f"{told:.0%}", "95%", met=told >= 0.95)


def _brief(title: str, true: NDArray, measured: NDArray) -> list[Row]:
    each = [_excursions(true, measured, number) for number in range(len(MEASURES))]
    slopes = " / ".join(f"{_through_zero(moved, seen):.2f}" for moved, seen, _ in each)
    frozen = " / ".join(f"{_frozen_percent(moved, shown):.1f}" for moved, _, shown in each)
    shut, told = _closure(measured)
    title = f"{title} ({len(true)})"
    return [
        Row(f"{title}: {' / '.join(MEASURES)}", f"slope {slopes}; frozen {frozen} %"),
        Row(f"{title}: closure", f"shut {shut.mean():.2f} mm; gap told {told:.0%}"),
    ]


if __name__ == "__main__":
    print_table("Simulated heads", run())
