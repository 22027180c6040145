"""The Face Research Lab London Set: real healthy faces, with the set's own points at rest."""

import csv

import numpy as np
from numpy.typing import NDArray

from tools.paths import DATA

FOLDER = DATA / "london"

# The set's numbers on the patient's (left, right). Runs go from the ear toward the nose.
NUMBERS = {
    "eye_outer": ([27], [18]),
    "eye_inner": ([23], [22]),
    "upper_lid": ([26, 25, 24], [19, 20, 21]),
    "lower_lid": ([33, 32, 31], [28, 29, 30]),
    "brow_top": ([82, 81, 80, 79, 78, 77], [71, 72, 73, 74, 75, 76]),
    "iris_rim": ([16, 12], [4, 8]),
    "corner": ([93], [87]),
}


def marked() -> dict[str, NDArray[np.float64]]:
    """Each sitter's number, and the 189 points of their resting photo."""
    with (FOLDER / "points.csv").open(newline="") as file:
        lines = list(csv.reader(file))[1:]
    return {line[0][:3]: np.array(line[1:], float).reshape(-1, 2) for line in lines}


def held_out() -> list[str]:
    """Every fourth sitter. The tracker is not trained on them."""
    return sorted(marked())[3::4]
