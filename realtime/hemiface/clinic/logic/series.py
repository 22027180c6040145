"""Measuring a series of photos of one patient."""

from collections.abc import Mapping

from msgspec.structs import replace

from hemiface.face.account.takes import awake, is_shut
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.face.measures.values import Measures, SideMeasures
from hemiface.face.tables.limits import AWAKE_MM
from hemiface.tracking.face import Face
from hemiface.vocabulary import Movement, larger

Faces = Mapping[Movement, Face | None]

BLINK_NOTE = (
    "The resting photo caught a blink, so the open eyes were measured in the brow raise: "
    "the eyes' scores at rest and in synkinesis are rough."
)


def measure_series(faces: Faces, eye_distance_mm: float | None = None) -> dict[Movement, Measures]:
    """All the photos give one scale. The resting one fixes the line through the eyes."""
    measurer, blinked = FaceMeasurer(eye_distance_mm), rest_is_a_blink(faces)
    first: Movement = "brow_raise" if blinked else "rest"
    measurer.measure(faces.get(first))
    for pose, face in faces.items():
        measurer.learn_scale(face if pose != first else None)
    series = {pose: measurer.measure(face, learn=False) for pose, face in faces.items()}
    if blinked:
        rest, raised = series["rest"], series["brow_raise"]
        series["rest"] = replace(
            rest, left=_opened(rest.left, raised.left), right=_opened(rest.right, raised.right)
        )
    return series


def rest_is_a_blink(faces: Faces) -> bool:
    """Whether the resting photo caught a blink, and the brow raise can supply open eyes in its
    place."""
    rest, raised = (
        FaceMeasurer().measure(faces.get("rest")),
        FaceMeasurer().measure(faces.get("brow_raise")),
    )
    # With the eyes quite shut, it may be a closure's photo under the wrong name.
    ajar = not awake(rest) and not is_shut(larger(rest.fissure_mm))
    return ajar and larger(raised.fissure_mm) >= AWAKE_MM


def _opened(rest: SideMeasures, seen: SideMeasures) -> SideMeasures:
    return replace(rest, fissure_mm=seen.fissure_mm, mrd1_mm=seen.mrd1_mm, mrd2_mm=seen.mrd2_mm)
