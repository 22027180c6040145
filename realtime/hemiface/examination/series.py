"""Measuring a series of photos of one patient."""

from collections.abc import Mapping

from msgspec.structs import replace

from hemiface.events.recognise import larger
from hemiface.examination.takes import AWAKE_MM
from hemiface.measures.gauge import Gauge
from hemiface.measures.values import Measures, SideMeasures
from hemiface.tracking.face import Face
from hemiface.vocabulary import Movement

Faces = Mapping[Movement, Face | None]

BLINK_NOTE = (
    "The resting photo caught a blink, so the open eyes were measured in the brow raise: "
    "the eyes' scores at rest and in synkinesis are rough."
)
_AJAR_MM = 1.5  # under this it may be a closure's photo under the wrong name


def measure_series(faces: Faces, eye_distance_mm: float | None = None) -> dict[Movement, Measures]:
    """The resting photo fixes the scale and the line through the eyes for all the others."""
    gauge, blinked = Gauge(eye_distance_mm), rest_is_a_blink(faces)
    gauge.measure(faces.get("brow_raise" if blinked else "rest"))
    series = {pose: gauge.measure(face, learn=False) for pose, face in faces.items()}
    if blinked:
        rest, awake = series["rest"], series["brow_raise"]
        series["rest"] = replace(
            rest, left=_opened(rest.left, awake.left), right=_opened(rest.right, awake.right)
        )
    return series


def rest_is_a_blink(faces: Faces) -> bool:
    """And the brow raise can stand in for its eyes."""
    rest, raised = Gauge().measure(faces.get("rest")), Gauge().measure(faces.get("brow_raise"))
    rest_mm, raised_mm = (larger((m.left.fissure_mm, m.right.fissure_mm)) for m in (rest, raised))
    return _AJAR_MM <= rest_mm < AWAKE_MM <= raised_mm


def _opened(rest: SideMeasures, awake: SideMeasures) -> SideMeasures:
    return replace(rest, fissure_mm=awake.fissure_mm, mrd1_mm=awake.mrd1_mm, mrd2_mm=awake.mrd2_mm)
