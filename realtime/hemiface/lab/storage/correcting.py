"""A frame as it would have been had its points been where a rater put them."""

from collections.abc import Iterable
from dataclasses import replace
from math import isnan

from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.store import columns
from hemiface.store.part import StoredFrame
from hemiface.store.ratings import Correction
from hemiface.store.session import Session
from hemiface.tracking.landmarks import NAMES

_NEVER_NEGATIVE = ("index_", "corrected_", "fissure_", "dental_show_")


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
    row = list(columns.measures_row(stored.measures))
    pairs = zip(columns.measures_row(before), columns.measures_row(after), strict=True)
    for at, (name, (old, new)) in enumerate(zip(columns.MEASURES, pairs, strict=True)):
        if name not in columns.TEXT_COLUMNS and old != new:
            value = new if isnan(old) or isnan(row[at]) else row[at] + new - old
            row[at] = 0.0 if value < 0 and name.startswith(_NEVER_NEGATIVE) else value
    return stored._replace(face=face, measures=columns.to_measures(row))
