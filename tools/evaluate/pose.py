"""How much a left-right difference changes when a simulated head turns or nods by 20°."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hemiface.face.measures.head import eye_centres
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.face.measures.sides import measure_sides
from hemiface.face.measures.values import SideMeasures
from hemiface.tracking.face import Face
from hemiface.tracking.neutral import EYE_DISTANCE_MM
from hemiface.vocabulary import Movement
from tools.bench.table import Row
from tools.evaluate import filmed
from tools.evaluate.peers import PEERS
from tools.simulate import Patient, Scene, draw_patient, draw_scene, still
from tools.simulate.families import HeadKind, Split

PATIENTS = 40
_TARGET_MM = np.array([0.7, 0.5, 0.7])
_VIEWS = ((0, 0), (20, 0), (-20, 0), (0, 20), (0, -20))  # yaw, pitch
_MOVES = {"turn": slice(0, 2), "nod": slice(2, 4)}


def case(split: Split, heads: HeadKind, seed: int) -> tuple[Patient, list[tuple[Movement, Scene]]]:
    scene = draw_scene(seed)
    return draw_patient(seed, split, heads=heads), [
        ("rest", replace(scene, yaw_deg=yaw, pitch_deg=pitch)) for yaw, pitch in _VIEWS
    ]


def _differences(left: SideMeasures, right: SideMeasures) -> list[float]:
    return [getattr(left, f) - getattr(right, f) for f in ("corner_mm", "fissure_mm", "brow_mm")]


def ours(face: Face | None) -> list[float]:
    measures = FaceMeasurer().measure(face)
    return _differences(measures.left, measures.right)


def plain(face: Face | None) -> list[float]:
    """Across the line through the eyes, as other tools measure."""
    if face is None:
        return [np.nan] * 3
    left, right = eye_centres(face.points) @ (1, -1j)
    level = (face.points[:, :2] @ (1, -1j) - (left + right) / 2) * EYE_DISTANCE_MM / (left - right)
    return _differences(*measure_sides(np.column_stack([level.real, level.imag])))


def changes_mm(differences: list[list[float]]) -> NDArray:
    return np.abs(np.subtract(differences[1:], differences[0]))


def _our_changes(split: Split, heads: HeadKind, seed: int) -> NDArray:
    patient, shots = case(split, heads, seed)
    return changes_mm([ours(face) for shot in shots for face in filmed.photos(patient, [shot])])


def _triple(changes: NDArray) -> str:
    return " / ".join(f"{mm:.2f}" for mm in np.nanmean(changes, axis=(0, 1)))


def run(split: Split = "test") -> list[Row]:
    return [*table(split, "avatar", "avatars"), *table(split, "draped", "draped")]


def table(split: Split, heads: HeadKind, title: str) -> list[Row]:
    seeds = range(400, 400 + PATIENTS)
    own = np.array(filmed.on_every_core(partial(_our_changes, split, heads), seeds))
    trackers = {name: make() for name, make in PEERS.items()}
    peers: dict[str, list[NDArray]] = {name: [] for name in trackers}
    for seed in seeds:
        patient, shots = case(split, heads, seed)
        pictures = [still(patient, *shot).picture for shot in shots]
        for name, track in trackers.items():
            peers[name].append(changes_mm([plain(track(picture)) for picture in pictures]))
    tones = np.array([draw_patient(seed, split, heads=heads).skin_tone for seed in seeds])

    rows = []
    for move, views in _MOVES.items():
        changes = own[:, views]
        rows += [
            Row(
                f"{title}, 20° {move}: change in corner / fissure / brow difference, mm",
                f"{_triple(changes)} ({np.mean(~np.isnan(changes)):.0%} measured)",
                " / ".join(map(str, _TARGET_MM)),
                met=bool((np.nanmean(changes, axis=(0, 1)) <= _TARGET_MM).all()),
            ),
            *(Row(f"  {tone} skin", _triple(changes[tones == tone])) for tone in np.unique(tones)),
            *(Row(f"  {name}", _triple(np.array(all_)[:, views])) for name, all_ in peers.items()),
        ]
    return rows
