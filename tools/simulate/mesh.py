"""A head as published, and the geometry used to prepare it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csgraph

from hemiface.errors import HemifaceError
from tools.paths import DATA

SKIN, EYEBALLS, CARUNCLES, TEETH, WIG = 0, (1, 3), (2, 4), (5, 6), 7


@dataclass(frozen=True)
class Mesh:
    vertices: NDArray
    triangles: NDArray
    uv: NDArray
    part: NDArray
    texture: NDArray
    morphs: dict[str, NDArray]

    def of(self, *parts: int) -> NDArray:
        return self.triangles[np.isin(self.part[self.triangles[:, 0]], parts)]


def read_mesh(name: str) -> Mesh:
    """The head, with a wig's texture put where the skin's has the trousers."""
    path = DATA / "heads" / f"{name}.npz"
    if not path.is_file():
        raise HemifaceError(f"{path} is missing: set HEMIFACE_SHARED to the folder with heads/.")
    with np.load(path) as file:
        data = dict(file)
    texture, *wig = (
        cv2.imdecode(np.frombuffer(data[key].tobytes(), np.uint8), cv2.IMREAD_COLOR)
        for key in sorted(data)
        if key.startswith("texture_")
    )
    uv, part = data["uv"].astype(np.float32), data["vertex_part"]
    if wig:
        texture[1024:1792, 768:1536] = cv2.resize(wig[0], (768, 768), interpolation=cv2.INTER_AREA)
        uv[part == WIG] = (uv[part == WIG].clip(0.005, 0.995) * 768 + (768, 1024)) / 2048
    morphs = dict(zip(data["morph_names"], data["morphs"].astype(np.float32), strict=True))
    # As published the lids stand further proud of the eye than a person's, and hide it in a nod.
    data["vertices"][np.isin(part, EYEBALLS), 2] += 0.6
    return Mesh(data["vertices"], data["triangles"].astype(np.int32), uv, part, texture, morphs)


def ramp(value: NDArray | float, start: float, end: float) -> NDArray:
    """Smoothly from 0 at `start` to 1 at `end`."""
    t = np.clip((value - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)


def cast(vertices: NDArray, triangles: NDArray, x: float, y: float) -> tuple[NDArray, NDArray]:
    """The nearest surface seen from the front at (x, y): three vertices and their weights.
    Off the surface, the nearest vertex."""
    a, b, c = (vertices[triangles[:, i], :2] - (x, y) for i in range(3))
    areas = np.column_stack([np.cross(b, c), np.cross(c, a), np.cross(a, b)])
    inside = np.flatnonzero((areas >= 0).all(1) & (areas.sum(1) > 1e-9))
    if not len(inside):
        return triangles[np.linalg.norm(a, axis=1).argmin()], np.array([1.0, 0, 0])
    weights = areas[inside] / areas[inside].sum(1, keepdims=True)
    best = (weights * vertices[triangles[inside], 2]).sum(1).argmax()
    return triangles[inside[best]], weights[best]


def groups(keys: NDArray) -> NDArray:
    """The same number for rows that are equal."""
    mixed = np.round(keys).astype(np.int64) @ (1_000_003 ** np.arange(keys.shape[1]))
    return np.unique(mixed, return_inverse=True)[1]


def group_mean(values: NDArray, group: NDArray) -> NDArray:
    """Each row replaced by the mean of its group."""
    sums = np.column_stack([np.bincount(group, column) for column in values.T])
    return (sums / np.bincount(group)[:, None])[group]


def normals(vertices: NDArray, triangles: NDArray, welded: NDArray) -> NDArray:
    """Unit normals, smooth across the vertices that `welded` numbers alike."""
    a, b, c = (vertices[triangles[:, i]] for i in range(3))
    faces, corners = np.cross(b - a, c - a).repeat(3, axis=0), welded[triangles].ravel()
    sums = np.column_stack([np.bincount(corners, axis, len(vertices)) for axis in faces.T])[welded]
    return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)


def simplify(mesh: Mesh) -> tuple[NDArray, NDArray]:
    """A group for each vertex, and the triangles left once each group has merged to its mean.
    Only the face and the eyes keep all their detail."""
    x, y, z = mesh.vertices.T
    teeth = np.isin(mesh.part, TEETH)
    face = (z > -45) & (y > -135) & (y < 75) & (mesh.part != WIG)
    collar = (z > -110) & (y < -110) & (np.abs(x) < 85)
    cell_mm = np.select(
        [teeth & (z > -8), teeth, face, mesh.part == WIG, collar, (y < -175) | (z < -130)],
        [1.8, 7.0, 0.01, 5.0, 2.0, 14.0],
        6.0,
    )
    place = groups(np.column_stack([mesh.vertices / cell_mm[:, None], mesh.part, cell_mm]))
    # Vertices on either side of a texture seam move together but stay apart.
    edges = mesh.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    edges = edges[place[edges[:, 0]] == place[edges[:, 1]]]
    graph = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(len(x), len(x)))
    merged = csgraph.connected_components(graph, directed=False)[1]
    triangles = np.unique(merged, return_index=True)[1][merged][mesh.triangles]
    corners = place[triangles]
    return place, triangles[(corners != np.roll(corners, 1, 1)).all(1)]
