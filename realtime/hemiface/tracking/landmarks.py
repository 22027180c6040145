"""The one table of landmark numbers. Everything after the tracker speaks of names."""

import numpy as np
from numpy.typing import NDArray

from hemiface.vocabulary import SIDES, Side

# name: its number in the refined face mesh on the patient's (left, right).
_PAIRED: dict[str, tuple[int, int]] = {
    "brow_outer": (300, 70),
    "brow_mid_outer": (293, 63),
    "brow": (334, 105),
    "brow_mid_inner": (296, 66),
    "brow_inner": (336, 107),
    "eye_outer": (263, 33),
    "lid_upper_outer": (387, 160),
    "lid_upper": (386, 159),
    "lid_upper_inner": (385, 158),
    "eye_inner": (362, 133),
    "lid_lower_inner": (380, 153),
    "lid_lower": (374, 145),
    "lid_lower_outer": (373, 144),
    "iris": (473, 468),
    "iris_outer": (474, 471),
    "iris_inner": (476, 469),
    "ala": (327, 98),
    "corner": (291, 61),
    "lip_upper_outer": (269, 39),
    "lip_upper": (267, 37),
    "lip_lower": (314, 84),
    "lip_lower_outer": (405, 181),
    "lip_upper_inner": (311, 81),
    "lip_lower_inner": (402, 178),
    # Beside the corner, which complete the outer and the inner outline of the lips.
    "lip_upper_lateral": (270, 40),
    "lip_lower_lateral": (321, 91),
    "lip_upper_inner_lateral": (415, 191),
    "lip_lower_inner_lateral": (324, 95),
    # Over bone, for the head's own frame.
    "forehead": (297, 67),
    "forehead_outer": (284, 54),
    "temple": (389, 162),
    "ear": (454, 234),
    "cheekbone": (372, 143),
    "nose_root": (465, 245),
    "nose_side": (419, 196),
    "nose_flank": (363, 134),
}
_MIDLINE: dict[str, int] = {
    "forehead_top": 10,
    "nasion": 168,
    "nose_bridge": 197,
    "nose_tip": 4,
    "subnasale": 2,
    "lip_upper_middle": 0,
    "lip_upper_inner_middle": 13,
    "lip_lower_inner_middle": 14,
    "lip_lower_middle": 17,
    "chin": 152,
}

PAIRED = tuple(_PAIRED)
MIDLINE = tuple(_MIDLINE)

# The rows of `Face.points`: the left side, the right side in the same order, then the midline.
NAMES = (*(f"{name}_{side}" for side in SIDES for name in PAIRED), *MIDLINE)
MESH_NUMBERS = np.array(
    [*(pair[s] for s in range(2) for pair in _PAIRED.values()), *_MIDLINE.values()]
)
_ROW = {name: number for number, name in enumerate(NAMES)}


def row(name: str, side: Side | None = None) -> int:
    """The row of a paired point on one side, or of a midline point."""
    return _ROW[f"{name}_{side}" if side else name]


def rows(*names: str) -> NDArray[np.intp]:
    """The rows of points, shaped (side, name). Both sides share a midline point."""
    return np.array([[row(n, side if n in _PAIRED else None) for n in names] for side in SIDES])


# Row i of a face is row MIRROR[i] of its mirror image.
MIRROR = np.array([*rows(*PAIRED)[::-1].ravel(), *(row(name) for name in MIDLINE)])

EYE_CORNERS = rows("eye_outer", "eye_inner")

# The four edges of each side's lips, from the corner to the midline.
LIP_EDGES = {
    "upper": ("lip_upper_lateral", "lip_upper_outer", "lip_upper", "lip_upper_middle"),
    "upper_inner": ("lip_upper_inner_lateral", "lip_upper_inner", "lip_upper_inner_middle"),
    "lower_inner": ("lip_lower_inner_lateral", "lip_lower_inner", "lip_lower_inner_middle"),
    "lower": ("lip_lower_lateral", "lip_lower_outer", "lip_lower", "lip_lower_middle"),
}
BONY = (*PAIRED[PAIRED.index("forehead") :], "forehead_top", "nasion", "nose_bridge", "nose_tip")

# Paths for drawing each side's regions, shaped (side, point).
OUTLINES = {
    "brow": rows(*PAIRED[:5]),
    "eye": rows(*PAIRED[5:13], "eye_outer"),
    "mouth": rows(*LIP_EDGES["upper"][::-1], "corner", *LIP_EDGES["lower"]),
}
INNER_LIPS = rows(*LIP_EDGES["upper_inner"][::-1], "corner", *LIP_EDGES["lower_inner"])

# Each corner, the point beside it on each edge of the lips, and the next one along.
_BESIDE_CORNERS = np.vstack([rows("corner", *edge[:2]) for edge in LIP_EDGES.values()]).T


def completed(values: NDArray[np.float32]) -> NDArray[np.float32]:
    """Points, or their errors, that were stored without those beside the mouth's corners. These
    rows are missing or NaN, and are put midway between their neighbours."""
    corners, beside, further = _BESIDE_CORNERS
    if len(values) < len(NAMES):
        values = np.insert(values, np.sort(beside) - np.arange(len(beside)), np.nan, axis=0)
    between = (values[corners] + values[further]) / 2
    values[beside] = np.where(np.isnan(values[beside]), between, values[beside])
    return values


# The mesh's five points bunch toward the brow's tail, so that its third lies about 6 mm outside the
# middle, where a weak forehead shows less. Each row slides one point along the outline.
_EVEN_BROW = np.array(
    [
        [1, 0, 0, 0, 0],
        [0, 0.55, 0.45, 0, 0],
        [0, 0, 0.45, 0.55, 0],
        [0, 0, 0, 0.7, 0.3],
        [0, 0, 0, 0, 1],
    ],
    np.float32,
)


def centre_brows(points: NDArray[np.float32]) -> NDArray[np.float32]:
    """Named points as the mesh spaces them, with `brow` moved to the brow's middle."""
    centred = points.copy()
    centred[OUTLINES["brow"]] = _EVEN_BROW @ points[OUTLINES["brow"]]
    return centred
