"""Grading a face as it is watched, with what the patient's record says, as its report will."""

from datetime import datetime
from functools import partial

from hemiface.clinic.logic.course import conclude_treated
from hemiface.clinic.logic.record import Examination
from hemiface.clinic.storage.examination import in_record
from hemiface.face.grading.conclusion import Conclude, conclude


def conclude_for(code: str, taken_at: datetime | None) -> Conclude:
    """How to grade a visit at that time. Treatments are not applied to an undated visit."""
    if not code.strip() or taken_at is None:
        return conclude
    (visit,) = in_record([Examination(taken_at=taken_at, asked=(), takes=())], code)
    return partial(conclude_treated, visit) if visit.treated or visit.both_sides else conclude
