"""A frame as it would have been had its points been where a rater put them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.face.measures.row import MEASURES, from_row, to_row
from hemiface.store.part import StoredFrame
from hemiface.store.ratings import Correction
from hemiface.store.session import Session
from hemiface.tracking.landmarks import NAMES

_NEVER_NEGATIVE = np.array(
    [name.startswith(("index_", "corrected_", "fissure_", "dental_show_")) for name in MEASURES]
)


def with_moved_points(
    session: Session, stored: StoredFrame, moves: Iterable[Correction]
) -> StoredFrame:
    moves = [move for move in moves if move.point in NAMES]
    if stored.face is None or not moves:
        return stored
    points = stored.face.points.copy()
    for move in moves:
        points[NAMES.index(move.point), :2] = move.x_px, move.y_px
    face = replace(stored.face, points=points)
    if session.metadata.photos:
        measures = FaceMeasurer(session.analysis.settings.eye_distance_mm).measure(face)
        return stored._replace(face=face, measures=measures)

    # The stored measures depend on what was learnt from earlier frames, perhaps by an older
    # version. So only the difference that the move makes is measured here, and added to them.
    measurer = FaceMeasurer(stored.measures.eye_distance_mm)
    measurer.measure(stored.face)
    before, after = (measurer.measure(each, learn=False) for each in (stored.face, face))
    row, old, new = (np.array(to_row(each)) for each in (stored.measures, before, after))
    moved = np.where(np.isnan(old) | np.isnan(row), new, row + new - old)
    moved[_NEVER_NEGATIVE & (moved < 0)] = 0.0
    row = np.where(old == new, row, moved)
    measures = from_row(row, stored.measures.sight, stored.measures.status)
    return stored._replace(face=face, measures=measures)
