"""The grade on simulated patients from unseen head families."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import zip_longest

import numpy as np

from hemiface.clinic.logic.record import graded
from hemiface.clinic.logic.sorting import sort_poses
from hemiface.clinic.results.assessment import Assessment, assessment
from hemiface.face.grading.classifier import OUR_MODELS, Classifier, open_classifier
from hemiface.face.grading.estimate import Grade
from hemiface.face.grading.mosaic import POSES
from hemiface.vocabulary import other
from tools.bench.table import Row
from tools.evaluate import filmed
from tools.evaluate.visits import of_faces, share_row
from tools.parts import some
from tools.simulate import Function, Patient
from tools.simulate.families import alternating
from tools.train import cohort
from tools.train.agreement import Agreement, calibration_error

PATIENTS = 240
MIRRORED = 24
TWO_SIDED = 18


@dataclass(frozen=True)
class _Seen:
    patient: Patient
    assessed: Assessment
    by_mosaic: dict[str, Grade]
    sorted_right: int  # of the nine photos, when their names are taken away


@cache
def _mosaic_models() -> dict[str, Classifier]:
    return {name: open_classifier(path) for name, path in OUR_MODELS.items() if name != "measures"}


def _stills(number: int) -> _Seen:
    patient, sitting = cohort.patient(number, "test"), cohort.shots(number, "test")
    faces, tiles = cohort.photographed(patient, sitting)
    examined = of_faces(faces)
    by_mosaic = {name: graded(examined, m, tiles).grade for name, m in _mosaic_models().items()}
    told = sort_poses(list(faces.values()))
    right = sum(told.get(pose) == place for place, pose in enumerate(POSES))
    return _Seen(patient, assessment(examined), by_mosaic, right)


def _mirrored(number: int) -> Grade:
    sitting = [
        (pose, replace(scene, mirrored=True)) for pose, scene in cohort.shots(number, "test")
    ]
    return of_faces(cohort.tracked(cohort.patient(number, "test"), sitting)).grade


def _two_sided(number: int) -> Grade:
    """Both sides have the same function, from none to a half."""
    function = Function(*[0.5 * number / (TWO_SIDED - 1)] * 5)
    patient = replace(cohort.patient(6 * number, "test"), other_function=function)
    return of_faces(cohort.tracked(patient, cohort.shots(6 * number, "test"))).grade


def run() -> list[Row]:
    seen = filmed.on_every_core(_stills, range(some(PATIENTS)))
    truths = [each.patient.grade for each in seen]
    ours = [each.assessed for each in seen]
    sides = [s.assessed.affected == s.patient.side for s in seen if s.patient.grade >= 3]
    mirrored = zip(filmed.on_every_core(_mirrored, range(some(MIRRORED))), ours, strict=False)
    same = [
        (a.house_brackmann, a.affected) == (b.house_brackmann, b.affected and other(b.affected))
        for a, b in mirrored
    ]
    feeble = filmed.on_every_core(_two_sided, range(some(TWO_SIDED)))
    given = [
        s.assessed.house_brackmann == s.patient.grade for s in seen if s.assessed.probabilities
    ]
    rows = [
        share_row("Stills: exact, of those graded", given, 0.79),
        *_agreement_rows("Stills", truths, ours, (0.8, 0.99, 0.9)),
        share_row("Stills: the side, in grades III-VI", sides, 0.99),
        share_row("Mirrored: the same grade, on the other side", same, 1.0),
    ]
    for kind in ("healthy", "flaccid", "synkinetic"):
        hits = [
            s.assessed.house_brackmann == s.patient.grade for s in seen if s.patient.kind == kind
        ]
        rows.append(share_row(f"Stills, {kind}: exact", hits))
    for heads in ("avatar", "draped"):
        hits = [
            s.assessed.house_brackmann == s.patient.grade
            for number, s in enumerate(seen)
            if alternating(number) == heads
        ]
        rows.append(share_row(f"Stills, {heads} heads: exact", hits))
    return [
        *rows,
        *_regional_rows(seen),
        share_row("Two-sided weakness: warned of", [g.warnings.two_sided for g in feeble], 1.0),
        share_row("Unnamed photos: all nine poses told", [s.sorted_right == 9 for s in seen]),
        Row("Unnamed photos: poses told", f"{np.mean([s.sorted_right for s in seen]) / 9:.1%}"),
        *(
            row
            for name in seen[0].by_mosaic
            for row in _agreement_rows(name, truths, [s.by_mosaic[name] for s in seen], (0.52,))
        ),
    ]


def _agreement_rows(
    name: str, truths: list[int], grades: Sequence[Assessment | Grade], targets: Sequence[float]
) -> list[Row]:
    agreement = Agreement.of(truths, [grade.house_brackmann for grade in grades])
    given = [(t, g.probabilities) for t, g in zip(truths, grades, strict=True) if g.probabilities]
    error = calibration_error(*map(np.array, zip(*given, strict=True)))
    figures = (
        ("exact", agreement.within(0), ".1%"),
        ("within one grade", agreement.within(1), ".1%"),
        ("weighted kappa", agreement.kappa, ".3f"),
    )
    return [
        *(
            Row(f"{name}: {what}", f"{value:{form}}", f"{least:{form}}", met=value >= least)
            if least
            else Row(f"{name}: {what}", f"{value:{form}}")
            for (what, value, form), least in zip_longest(figures, targets)
        ),
        Row(f"{name}: no grade, counted as wrong", f"{agreement.ungraded} of {agreement.count}"),
        Row(f"{name}: calibration error", f"{error:.1%}"),
        Row(
            f"{name}: confusion, true I to VI",
            " / ".join(" ".join(map(str, r[:6])) for r in agreement.confusion),
        ),
    ]


def _regional_rows(seen: list[_Seen]) -> list[Row]:
    rows = []
    for place, region in ((0, "brow"), (1, "eye"), (3, "mouth")):
        apart = [
            abs(getattr(each.assessed.fngs, region).high - each.patient.regional_scores[place])
            for each in seen
            if each.assessed.fngs
        ]
        exact, near = (np.mean(np.less_equal(apart, steps)) for steps in (0, 1))
        rows.append(Row(f"Regional score, {region}: exact; within one", f"{exact:.0%}; {near:.0%}"))
    return rows
