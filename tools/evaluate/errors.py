"""Whether the errors that the tracker states are its true errors, on draped heads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.face import Face
from hemiface.tracking.landmarks import EYE_CORNERS, NAMES, centre_brows, rows
from hemiface.tracking.patches import EYE, EYE_DISTANCE_MM, MOUTH, eye_distance_px
from hemiface.tracking.tracker import Tracker
from hemiface.vocabulary import REGIONS, Region
from tools.bench.table import Row, print_table
from tools.simulate import (
    NINE_POSES,
    Controls,
    Patient,
    Scene,
    SideControls,
    Truth,
    aged,
    draw_patient,
    draw_poor_scene,
    draw_scene,
    heads,
    still,
)

Z_90 = 1.645  # The 90% interval reaches this many standard deviations each way.

# Each group's names, and the region that must be clear for them to count.
GROUPS: dict[str, tuple[tuple[str, ...], Region]] = {
    "brows": (EYE.names[:5], "brow"),
    "upper lids": (tuple(name for name in EYE.names if name.startswith("lid_upper")), "eye"),
    "lower lids": (tuple(name for name in EYE.names if name.startswith("lid_lower")), "eye"),
    "eye corners": (("eye_outer", "eye_inner"), "eye"),
    "irises": (EYE.names[-3:], "eye"),
    "mouth corners": (("corner",), "mouth"),
    "lips": (MOUTH.names[1:-2], "mouth"),
}
_SIZE_PX = (480, 360)
_MOVEMENTS_A_SITTING = 3
_GAPS_MM = (0, 1, 2, 4, 9)


@dataclass(frozen=True)
class Misses:
    """Heights on the face, shaped (sitting, pose, photo or video, point). Pose 0 is rest."""

    true_mm: NDArray[np.float64]  # NaN where the region was not measured
    stated_mm: NDArray[np.float64]
    poor: NDArray[np.bool_]  # for each sitting


def sittings(sitters: Sequence[str], rounds: int = 1) -> Iterator[tuple[Patient, Scene]]:
    """Each sitter as a patient of some age and grade, in a good picture and then in a poor one."""
    for seed, (_, sitter) in enumerate(product(range(rounds), sitters)):
        head = (
            aged(sitter, 70) if (seed + seed // len(sitters) * (len(sitters) + 1)) % 2 else sitter
        )
        patient = replace(draw_patient(seed, "train", heads="draped"), head=head)
        yield patient, draw_scene(2 * seed, _SIZE_PX, face_px=220)
        yield patient, draw_poor_scene(2 * seed + 1, _SIZE_PX)


def measure_misses(tracker: Tracker, sitters: Sequence[str], rounds: int = 1) -> Misses:
    found, poor = [], []
    for number, (patient, scene) in enumerate(sittings(sitters, rounds)):
        order = 1 + np.random.default_rng(number).permutation(len(NINE_POSES) - 1)
        tracker.reset()
        poses = []
        for t_s, pose in enumerate(NINE_POSES[n] for n in [0, *order[:_MOVEMENTS_A_SITTING]]):
            picture, truth = still(patient, pose, scene)
            faces = tracker.photo(picture), tracker.track(picture, t_s)
            poses.append([_miss(face, truth) for face in faces])
        found.append(poses)
        poor.append(scene.webcam is not None)
    true_mm, stated_mm = np.moveaxis(np.array(found), 3, 0)
    return Misses(true_mm, stated_mm, np.array(poor))


def run() -> list[Row]:
    tracker, sitters = Tracker("cpu"), heads("test", "draped")
    return [*miss_rows(measure_misses(tracker, sitters)), *gap_rows(tracker, sitters)]


def miss_rows(misses: Misses) -> Iterator[Row]:
    groups = {name: rows(*names).ravel() for name, (names, _) in GROUPS.items()}
    for name, chosen in ({"all points": np.concatenate([*groups.values()])} | groups).items():
        shares, errors = [], []
        for poor in (False, True):
            true = np.abs(misses.true_mm[misses.poor == poor][..., chosen])
            stated = misses.stated_mm[misses.poor == poor][..., chosen]
            shares.append((true <= Z_90 * stated).sum() / np.isfinite(true).sum())
            errors.append(np.nanmean(true))
        yield Row(
            f"{name}: inside the 90% interval, good and poor pictures",
            "{:.1%}, {:.1%} (mean error {:.2f}, {:.2f} mm)".format(*shares, *errors),
            "85-95%",
            met=all(0.85 <= share <= 0.95 for share in shares),
        )
    for region, names, signs in (
        ("brow", ("brow",), [1]),
        ("eye", ("lid_upper", "lid_lower"), [1, -1]),
        ("mouth", ("corner",), [1]),
    ):
        true = misses.true_mm[..., rows(*names)] @ signs @ (1, -1)
        variance = np.square(misses.stated_mm[..., rows(*names)]).sum(axis=(-2, -1))
        alone = np.abs(true) / np.sqrt(variance)
        moved = np.abs(true[:, 1:] - true[:, :1]) / np.sqrt(variance[:, 1:] + variance[:, :1])
        yield Row(
            f"{region}: error of left minus right, as a share of its points' stated errors",
            "{:.2f} in one picture, {:.2f} from rest to a movement".format(
                *(np.nanpercentile(each, 90) / Z_90 for each in (alone, moved))
            ),
        )


def gap_rows(tracker: Tracker, sitters: Sequence[str]) -> Iterator[Row]:
    """The eyes are rolled up behind the smaller gaps, as in sleep."""
    read: dict[bool, list[list[NDArray]]] = {False: [], True: []}
    for patient, scene in sittings(sitters):
        tracker.reset()
        gaps = []
        for t_s, gap_mm in enumerate(_GAPS_MM[::-1]):
            side = SideControls(fissure_mm=gap_mm, gaze_up_deg=25 * (gap_mm < 4))
            picture, truth = still(patient, Controls(side, side), scene)
            miss = _miss(tracker.track(picture, t_s), truth)[0] * truth.eye_distance_mm
            gaps.append(gap_mm + miss[rows("lid_upper", "lid_lower")] @ (1, -1) / EYE_DISTANCE_MM)
        read[scene.webcam is not None].append(gaps[::-1])
    for poor, found in read.items():
        yield Row(
            f"lid gaps of {_GAPS_MM} mm in {'poor' if poor else 'good'} pictures read, median",
            ", ".join(f"{gap:.1f}" for gap in np.nanmedian(found, axis=(0, 2))),
        )
        shut, _, ajar, *_ = np.swapaxes(found, 0, 1)
        told = f"{(shut < 1).mean():.0%}; {(ajar >= 1).mean():.0%}"
        yield Row("  shut eyes under 1 mm; gaps of 2 mm at 1 mm or more", told)


def _miss(face: Face | None, truth: Truth) -> NDArray[np.float64]:
    """Each point's error in height, and its stated error."""
    if face is None or face.error_px is None:
        return np.full((2, len(NAMES)), np.nan)
    wanted = centre_brows(truth.points_px.astype(np.float32))
    dx, dy, _ = np.subtract(*wanted[EYE_CORNERS].mean(axis=1))
    miss_px = (face.points - wanted)[:, :2] @ (dy, -dx) / np.hypot(dx, dy)
    for names, region in GROUPS.values():
        unseen = [side[REGIONS.index(region)] != "ok" for side in face.sight]
        miss_px[rows(*names)[unseen]] = np.nan
    return np.array([miss_px, face.error_px]) * EYE_DISTANCE_MM / eye_distance_px(wanted)


if __name__ == "__main__":
    print_table("Stated errors and lid gaps, simulated", run())
