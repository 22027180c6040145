"""Finds the named points on a head at rest, from its own geometry wherever that defines them."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from hemiface.tracking.landmarks import LIP_EDGES, MESH_NUMBERS, MIRROR, row, rows
from hemiface.vocabulary import SIDES
from tools.simulate.mesh import CARUNCLES, EYEBALLS, SKIN, Mesh, cast
from tools.simulate.raster import fill, pack

SIGNS = (1, -1)  # of x, on the patient's left and right
LID_COLUMNS = {"_inner": 0.33, "": 0.52, "_outer": 0.71}  # of the way from the inner corner


@dataclass(frozen=True)
class Opening:
    """The gap between one eye's lids as seen from the front, from its inner corner outward."""

    out_mm: NDArray
    upper_mm: NDArray
    lower_mm: NDArray

    def at(self, out_mm: NDArray | float) -> tuple[NDArray, NDArray]:
        return (
            np.interp(out_mm, self.out_mm, self.upper_mm),
            np.interp(out_mm, self.out_mm, self.lower_mm),
        )

    def column(self, share: float) -> float:
        return float(self.out_mm[0] + share * (self.out_mm[-1] - self.out_mm[0]))


def front_view(
    vertices: NDArray, triangles: NDArray, uv: NDArray, texture: NDArray, half_mm: float
) -> NDArray:
    """An unlit picture without perspective, 1000 pixels square, centred on the origin."""
    pixels = vertices * (500 / half_mm, -500 / half_mm, 1) + (500, 500, 0)
    placed = np.column_stack([pixels, uv, np.ones(len(uv))]).astype(np.float32)
    picture = np.full((1000, 1000, 3), 128, np.uint8)
    fill(picture, placed, triangles, len(triangles), pack(texture), np.ones(3))
    return picture


def openings(mesh: Mesh) -> list[Opening]:
    """Each eye's visible opening, to an eighth of a millimetre."""
    shades = np.array([[[0] * 3, [255] * 3]] * 2, np.uint8)
    uv = (mesh.part != SKIN)[:, None].repeat(2, axis=1)
    seen = (
        front_view(mesh.vertices, mesh.of(SKIN, *EYEBALLS, *CARUNCLES), uv, shades, 62.5)[..., 0]
        > 64
    )
    found = []
    for half in (seen[380:620, 500:950], seen[380:620, 499:49:-1]):
        _, labels, stats, _ = cv2.connectedComponentsWithStats(half.astype(np.uint8))
        eye = labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
        columns = np.flatnonzero(eye.any(0))
        upper = 15 - eye[:, columns].argmax(0) / 8
        lower = eye[::-1, columns].argmax(0) / 8 - 15
        upper[[0, -1]] = lower[[0, -1]] = (upper + lower)[[0, -1]] / 2
        found.append(Opening((columns + 0.5) / 8, upper, lower))
    return found


def _tracked(mesh: Mesh) -> NDArray:
    """Where the face mesh puts its points on the resting face, made the same on both sides.
    This only chooses the spots of skin; how they move comes from the head alone."""
    import mediapipe  # takes seconds, and is needed once for each head

    triangles = mesh.of(SKIN, *EYEBALLS, *CARUNCLES)
    picture = front_view(mesh.vertices, triangles, mesh.uv, mesh.texture, 200)
    with mediapipe.solutions.face_mesh.FaceMesh(True, refine_landmarks=True) as tracker:
        marks = tracker.process(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)).multi_face_landmarks[0]
    points = np.array([(mark.x - 0.5, 0.5 - mark.y) for mark in marks.landmark])[MESH_NUMBERS] * 400
    return (points + points[MIRROR] * (-1, 1)) / 2


def survey(mesh: Mesh, eyes: list[Opening]) -> tuple[NDArray, NDArray, NDArray]:
    """For each named point: where it rests, and the three vertices and weights that move it."""
    skin, vertices = mesh.of(SKIN), mesh.vertices
    skin = skin[(vertices[skin[:, 0], 2] > -110) & (np.abs(vertices[skin[:, 0], 1]) < 150)]
    flat = _tracked(mesh)
    held = flat.copy()  # where each point takes hold of the skin: just clear of any opening

    def depth(x: float, y: float, triangles: NDArray) -> float:
        corners, weights = cast(vertices, triangles, x, y)
        return weights @ vertices[corners, 2]

    # The inner lips are the edges of the skin that show when the mouth is a little open.
    smile = mesh.morphs["LsmileOpen"] + mesh.morphs["RsmileOpen"]
    parted = vertices + 0.3 * mesh.morphs["MouthOpen"] + 0.5 * smile * (0, 1, 1)
    middle = flat[row("lip_lower_inner_middle")]
    near = np.linalg.norm(vertices[skin[:, 0], :2] - middle, axis=1) < 35
    lips = skin[near & (vertices[skin[:, 0], 2] > depth(middle[0], middle[1] - 4, skin) - 22)]
    uppers, lowers = (rows(*LIP_EDGES[f"{lip}_inner"]).ravel() for lip in ("upper", "lower"))
    margins = {}
    for pair in set(zip(uppers.tolist(), lowers.tolist(), strict=True)):
        x, y = flat[pair[0]]
        for number, step in zip(pair, (-0.2, 0.2), strict=True):
            last_z = np.inf
            for height in y - 1.5 - step * np.arange(40, -30, -1):
                hold = cast(parted, lips, x, height)
                _, found_y, z = hold[1] @ parted[hold[0]]
                if abs(found_y - height) > 0.01 or (last_z < np.inf and abs(z - last_z) > 2.5):
                    break
                margins[number], last_z = hold, z

    depths = {}
    for side, sign, eye, ball in zip(SIDES, SIGNS, eyes, EYEBALLS, strict=True):
        for name, share, clear_mm in (("eye_inner", 0.0, -0.6), ("eye_outer", 1.0, 0.6)):
            out = eye.column(share)
            flat[row(name, side)] = sign * out, eye.at(out)[0]
            held[row(name, side)] = sign * (out + clear_mm), eye.at(out)[0]
        for suffix, share in LID_COLUMNS.items():
            out = eye.column(share)
            heights = np.array(eye.at(out))
            for lid, y, clear_mm in zip(("upper", "lower"), heights, (0.5, -0.5), strict=True):
                number = row(f"lid_{lid}{suffix}", side)
                flat[number], held[number] = (sign * out, y), (sign * out, y + clear_mm)
                # Both margins at one depth, so that they meet from every angle when shut.
                depths[number] = depth(sign * out, heights.mean(), mesh.of(ball)) + 1
    holds = [margins.get(number) or cast(vertices, skin, *xy) for number, xy in enumerate(held)]
    corners, weights = map(np.array, zip(*holds, strict=True))
    points = (vertices[corners] * weights[..., None]).sum(1)
    points[list(depths), :2] = flat[list(depths)]
    points[rows("eye_inner", "eye_outer"), :2] = flat[rows("eye_inner", "eye_outer")]
    points[list(depths), 2] = list(depths.values())
    return points, corners, weights
