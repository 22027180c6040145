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
    """The rows of paired points, shaped (side, name)."""
    return np.array([[row(name, side) for name in names] for side in SIDES])


# Row i of a face is row MIRROR[i] of its mirror image.
MIRROR = np.array([*rows(*PAIRED)[::-1].ravel(), *(row(name) for name in MIDLINE)])

EYE_CORNERS = rows("eye_outer", "eye_inner")

# Paths for drawing each side's regions, shaped (side, point).
OUTLINES = {
    "brow": rows(*PAIRED[:5]),
    "eye": rows(*PAIRED[5:13], "eye_outer"),
    "mouth": np.column_stack(
        [
            [row("lip_upper_middle")] * 2,
            rows("lip_upper", "lip_upper_outer", "corner", "lip_lower_outer", "lip_lower"),
            [row("lip_lower_middle")] * 2,
        ]
    ),
}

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


# The mesh numbers that the network's finer outputs replace, in the order of those outputs.
# fmt: off
_LIPS = (
    61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291, 185, 40, 39, 37, 0, 267, 269, 270, 409,
    78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308, 191, 80, 81, 82, 13, 312, 311, 310, 415,
    76, 77, 90, 180, 85, 16, 315, 404, 320, 307, 306, 184, 74, 73, 72, 11, 302, 303, 304, 408,
    62, 96, 89, 179, 86, 15, 316, 403, 319, 325, 292, 183, 42, 41, 38, 12, 268, 271, 272, 407,
)
_RIGHT_EYE = (
    33, 7, 163, 144, 145, 153, 154, 155, 133, 246, 161, 160, 159, 158, 157, 173, 130, 25, 110, 24,
    23, 22, 26, 112, 243, 247, 30, 29, 27, 28, 56, 190, 226, 31, 228, 229, 230, 231, 232, 233, 244,
    113, 225, 224, 223, 222, 221, 189, 35, 124, 46, 53, 52, 65, 143, 111, 117, 118, 119, 120, 121,
    128, 245, 156, 70, 63, 105, 66, 107, 55, 193,
)
_LEFT_EYE = (
    263, 249, 390, 373, 374, 380, 381, 382, 362, 466, 388, 387, 386, 385, 384, 398, 359, 255, 339,
    254, 253, 252, 256, 341, 463, 467, 260, 259, 257, 258, 286, 414, 446, 261, 448, 449, 450, 451,
    452, 453, 464, 342, 445, 444, 443, 442, 441, 413, 265, 353, 276, 283, 282, 295, 372, 340, 346,
    347, 348, 349, 350, 357, 465, 383, 300, 293, 334, 296, 336, 285, 417,
)
# fmt: on
MESH_REFINED = np.array([*_LIPS, *_RIGHT_EYE, *_LEFT_EYE, *range(468, 478)])
# Each iris, the right one first, takes its depth from the rim of its lids.
MESH_LIDS = np.array([_RIGHT_EYE[:16], _LEFT_EYE[:16]])
