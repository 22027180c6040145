"""Measuring a series of photos of one patient."""

from collections.abc import Mapping

from hemiface.measures.gauge import Gauge
from hemiface.measures.values import Measures
from hemiface.tracking.face import Face
from hemiface.vocabulary import Movement


def measure_series(
    faces: Mapping[Movement, Face | None], eye_distance_mm: float | None = None
) -> dict[Movement, Measures]:
    """The resting photo fixes the scale and the line through the eyes for all the others."""
    gauge = Gauge(eye_distance_mm)
    rest = gauge.measure(faces.get("rest"))
    return {
        pose: rest if pose == "rest" else gauge.measure(face, learn=False)
        for pose, face in faces.items()
    }
