"""Labels for real photos, from where three trackers agree: MediaPipe's two, and the shipped one.

Their mean is nearer to manually placed points than any one of them. It leans toward symmetry, so
asymmetry is taught by warps, whose displacement is exact.
"""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.face import Face, Picture
from hemiface.tracking.landmarks import BONY, EYE_CORNERS, MIRROR, NAMES, rows
from hemiface.tracking.neutral import NEUTRAL
from hemiface.tracking.patches import EYE, EYE_DISTANCE_MM, MOUTH, eye_distance_px
from tools.paths import REAL
from tools.simulate.draped.sitters import read_sitter
from tools.train.tracker.split import learning_sitters
from tools.train.tracker.tile import Labelled

_FAIRFACE = REAL / "fairface" / "train"
_COVERS = Path(__file__).with_name("covers.csv")
_KEPT_EVERY = 8  # the scorecard's photos, which are never opened here
# Of `sharpness`: labels are trusted fully above the first, and no photo under the second is used.
_SHARP, _SOFT = 0.33, 0.23
_MARGIN_PX = 48  # the detectors need room around a face

# For the brow, the eye and the mouth: the points that a cover of it hides, shaped (side, point).
_REGIONS = (
    rows("brow_mid_inner", "brow"),
    rows(*(name for name in EYE.names if name.startswith(("lid", "iris")))),
    rows(*MOUTH.names[:-2]),
)
EYES_AND_MOUTH = rows("lid_upper", "corner")
_BROWS, _EYES, _FIRM = rows(*EYE.names[:5]), rows(*EYE.names[5:]), rows(*BONY, *EYE.names[5:10:4])
_UPPER, _LOWER = (rows(f"lid_{n}_inner", f"lid_{n}", f"lid_{n}_outer") for n in ("upper", "lower"))
_OWN = np.hstack([EYE.rows, rows("corner")]).ravel()  # where the shipped tracker has a say
# The lips follow their corner's correction by less the nearer they are to the midline.
_FOLLOWING = (NEUTRAL[rows(*MOUTH.names[1:-2])[0], 0] / NEUTRAL[MOUTH.rows[0, 0], 0]) ** 2
# On simulated heads, the true yaw and pitch are these gains and offsets of the two peers' mean.
_POSE_GAINS, _POSE_OFFSETS_DEG = np.array([1.13, 1.17]), np.array([0.0, 2.4])


def fairface() -> list[Labelled]:
    """The photos in covers.csv, which says of each region whether something hides it."""
    with _COVERS.open(newline="") as file:
        covers = {int(number): marks for number, marks in list(csv.reader(file))[1:]}
    assert all(number % _KEPT_EVERY for number in covers)
    return label([(_FAIRFACE / f"{n}.jpg").read_bytes() for n in covers], list(covers.values()))


def studio() -> list[Labelled]:
    """The training sitters, at rest and smiling. They are far sharper than FairFace."""
    resting = [read_sitter(name).photo for name in learning_sitters()]
    paths = {*resting, *(path.with_stem(path.stem.replace("rest", "smile")) for path in resting)}
    return label([path.read_bytes() for path in sorted(paths)], ["000000"] * len(paths))


def label(photos: Sequence[bytes], covers: Sequence[str]) -> list[Labelled]:
    from hemiface.tracking.tracker import Tracker  # A machine that only learns needs no teacher.
    from tools.evaluate.peers import PEERS

    teachers = [*(peer() for peer in PEERS.values()), Tracker("cpu").photo]
    opinions = [[_ask(teacher, _decoded(photo)) for teacher in teachers] for photo in photos]
    return agreed(photos, np.array(opinions), covers)


def _decoded(photo: bytes) -> Picture:
    return np.asarray(cv2.imdecode(np.frombuffer(photo, np.uint8), cv2.IMREAD_COLOR), np.uint8)


def _ask(teacher: Callable[[Picture], Face | None], picture: Picture) -> NDArray:
    """The mean of its points on the picture and on its mirror image, or NaN."""
    padded = np.pad(picture, ((_MARGIN_PX,) * 2, (_MARGIN_PX,) * 2, (0, 0)), "edge")
    plain, flipped = teacher(padded), teacher(np.ascontiguousarray(padded[:, ::-1]))
    if plain is None or flipped is None:
        return np.full((len(NAMES), 3), np.nan)
    return (plain.points + flipped.mirror_image().points) / 2 - (_MARGIN_PX, _MARGIN_PX, 0)


def sharpness(picture: Picture) -> float:
    """Fine detail over coarse, in the middle of a FairFace photo."""
    grey = cv2.cvtColor(picture[40:190, 40:184], cv2.COLOR_BGR2GRAY).astype(np.float32)
    fine, middle, coarse = (cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (0.7, 1.4, 4))
    return float((fine - middle).std() / ((middle - coarse).std() + 1e-3))


def agreed(photos: Sequence[bytes], opinions: NDArray, covers: Sequence[str]) -> list[Labelled]:
    """`opinions` is shaped (photo, teacher, point, xyz), with ours last."""
    alone = np.isnan(opinions[:, 1, 0, 0])  # The Landmarker finds no face under many covers.
    opinions = np.where(np.isnan(opinions), opinions[:, :1], opinions)
    peers = opinions[:, :2].mean(axis=1)
    # As complex numbers, in millimetres along the line of the eyes and down from it.
    across = np.array([np.subtract(*each[EYE_CORNERS].mean(axis=1))[:2] for each in peers]) @ (
        1,
        1j,
    )
    step = across / abs(across) * [eye_distance_px(each) / EYE_DISTANCE_MM for each in peers]
    flat = opinions[..., :2] @ (1, 1j) / step[:, None, None]
    said, weights = _consensus(flat)
    points = np.dstack([(said * step[:, None]).real, (said * step[:, None]).imag, peers[..., 2]])

    faces = []
    for n, (photo, marks) in enumerate(zip(photos, covers, strict=True)):
        picture, covered = _decoded(photo), np.full(len(NAMES), np.nan, np.float32)
        detail = sharpness(picture) if len(picture) == 224 else _SHARP
        own = weights[n] * np.interp(detail, (_SOFT, _SHARP), (0.35, 1)) * (0.4 if alone[n] else 1)
        for side in range(2):
            moving = (_BROWS[side], _EYES[side], MOUTH.rows[side])
            for mark, hidden, unsure in zip(marks[3 * side :], _REGIONS, moving, strict=False):
                # Both sides share the midline, which is known only where they agree.
                covered[hidden[side]] = {"0": 0, "1": 1}.get(mark, np.nan)
                own[unsure] *= {"0": 1, "1": 0.015}.get(mark, 0.2)
        if marks[2] != marks[5]:
            covered[np.intersect1d(*_REGIONS[2])] = np.nan
        own[~((points[n, :, :2] > 0) & (points[n, :, :2] < picture.shape[1::-1])).all(axis=1)] *= (
            0.3
        )
        pose = _pose(peers[n]) * _POSE_GAINS + _POSE_OFFSETS_DEG
        sharp = detail > (_SOFT + _SHARP) / 2
        faces.append(
            Labelled(
                photo, points[n].astype("f4"), own.astype("f4"), covered, (*pose,), True, sharp
            )
        )
    return faces


def _consensus(flat: NDArray) -> tuple[NDArray, NDArray]:
    """Each point's place, and how well the teachers agree on it."""
    ours, peers = flat[:, 2], flat[:, :2].copy()
    # Our points say what each name means. The peers' are shifted to match, alike on both sides.
    apart = ours[:, None] - peers
    shift = np.median(apart.real, axis=0) + 1j * np.median(apart.imag, axis=0)
    peers[..., _OWN] += ((shift - shift[:, MIRROR].conj()) / 2)[:, _OWN]
    # They also open a narrow eye and narrow a wide one, so their gaps are put on our scale.
    own_gap = (ours[:, _LOWER] - ours[:, _UPPER]).imag
    for peer in peers.swapaxes(0, 1):
        gap = (peer[:, _LOWER] - peer[:, _UPPER]).imag
        slope, offset = np.polyfit(gap.ravel(), own_gap.ravel(), 1)
        wider = np.maximum(slope * gap + offset, 0) - gap
        peer[:, _UPPER] -= 0.7j * wider
        peer[:, _LOWER] += 0.3j * wider

    said = peers.mean(axis=1)
    share = np.zeros(said.shape)
    share[:, _OWN] = 0.36 * np.exp(-((abs(ours - said)[:, _OWN] / 4) ** 4))
    # Neither peer can shut an eye, so one that they call narrow is as narrow as we say.
    peers_gap = (said[:, _LOWER] - said[:, _UPPER]).imag[..., 1]
    narrow = np.interp(own_gap[..., 1], (1, 4), (1, 0)) * np.interp(peers_gap, (3, 5), (1, 0))
    for lid in (_UPPER, _LOWER):
        share[:, lid] = np.maximum(share[:, lid], narrow[..., None])
    change = share * (ours - said)
    change[:, rows(*MOUTH.names[1:-2])] = change[:, rows("corner")] * _FOLLOWING

    spread_mm = abs((peers[:, 0] - peers[:, 1]).imag) / 2
    three = np.dstack([peers[:, 0], peers[:, 1], ours]).imag[:, _OWN].std(axis=2)
    spread_mm[:, _OWN] = three * np.where(share[:, _OWN] > 0.8, 0.5, 1)
    return said + change, 1 / (1 + (spread_mm / 1.1) ** 2)


def _pose(points: NDArray) -> NDArray:
    """Yaw and pitch, from the turn that best takes the average face to the firm points."""
    seen, shape = points[_FIRM].reshape(-1, 3) * (1, -1, -1), NEUTRAL[_FIRM].reshape(-1, 3)
    u, _, vt = np.linalg.svd((seen - seen.mean(axis=0)).T @ (shape - shape.mean(axis=0)))
    across_z, up_z, forward_z = (u @ vt)[2]
    return np.degrees([np.arcsin(-across_z), np.arctan2(-up_z, forward_z)])
