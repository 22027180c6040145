"""The scales' items and scores in words, for screens and reports alike."""

from collections.abc import Iterable
from datetime import date, datetime

from hemiface.clinic.logic.course import Answers
from hemiface.clinic.logic.entries import SCALES, SUNNYBROOK_MOVEMENTS, Rating, Scale
from hemiface.clinic.logic.record import POSE_NAMES
from hemiface.clinic.logic.scales import Score
from hemiface.clinic.logic.treatment import Site, Treatment
from hemiface.clinic.results.assessment import Assessment
from hemiface.clinic.results.comparison import InvoluntaryRegion
from hemiface.vocabulary import ROMAN, SIDES, Movement, written_day

FNGS = {
    "brow": "Brow",
    "eye": "Eye",
    "nasolabial_fold": "Nasolabial fold",
    "mouth": "Mouth",
    "secondary": "Secondary movement",
}
EFACE = {
    "brow_at_rest": "Resting\nbrow",
    "fissure_at_rest": "Resting\nfissure",
    "commissure_at_rest": "Resting\ncorner",
    "brow_raise": "Brow raise",
    "gentle_closure": "Gentle\nclosure",
    "full_closure": "Full\nclosure",
    "smile": "Smile",
    "lower_lip": "Lower lip",
    "ocular_synkinesis": "Ocular synkinesis",
}
EMOTRICS = {
    "brow_height_mm": "Brow height",
    "fissure_mm": "Fissure height",
    "mrd1_mm": "Margin reflex distance 1",
    "mrd2_mm": "Margin reflex distance 2",
    "commissure_mm": "Commissure excursion",
    "smile_angle_deg": "Smile angle, degrees",
    "dental_show_mm": "Dental show",
    "corner_difference_mm": "Corner height, L − R",
    "upper_lip_difference_mm": "Upper lip height, L − R",
    "lower_lip_difference_mm": "Lower lip height, L − R",
}
SCALE_NAMES: dict[Scale, str] = {
    "house_brackmann": "House-Brackmann",
    "sunnybrook": "Sunnybrook",
    "eface": "eFACE",
}
SUNNYBROOK_ITEMS = {
    **{f"rest_{part}": f"{part.capitalize()} at rest" for part in ("eye", "cheek", "mouth")},
    **{f"move_{m}": POSE_NAMES[m].capitalize() for m in SUNNYBROOK_MOVEMENTS},
    **{f"synk_{m}": f"Synkinesis in {POSE_NAMES[m]}" for m in SUNNYBROOK_MOVEMENTS},
}
EFACE_ITEMS = {
    "rest_brow": "Brow at rest",
    "rest_fissure": "Fissure at rest",
    "rest_fold": "Fold's depth at rest",
    "rest_corner": "Corner at rest",
    "move_brow": "Brow raise",
    "move_gentle": "Gentle closure",
    "move_full": "Full closure",
    "move_fold_depth": "Fold's depth in a smile",
    "move_fold_angle": "Fold's angle in a smile",
    "move_smile": "Corner in a smile",
    "move_lower_lip": "Lower lip",
    "synk_eye": "Ocular synkinesis",
    "synk_midface": "Midfacial synkinesis",
    "synk_chin": "Mentalis synkinesis",
    "synk_neck": "Platysmal synkinesis",
}
EFACE_PARTS = {"rest": "Static", "move": "Dynamic", "synk": "Synkinesis"}
QUESTIONNAIRES = {
    "face": "FaCE",
    "fdi_physical": "FDI physical",
    "fdi_social": "FDI social",
    "saq": "SAQ",
}
PARTICULARS = {
    "batch": "Batch",
    "dilution": "Dilution",
    "injector": "Given by",
    "adverse_effect": "Adverse effect",
}
RANGES = (
    "A range stands for what is not known: a pose that was not seen, a fold in uneven light, "
    "or the neck, which the camera cannot judge. What the clinician enters overrules the camera."
)


_WARNINGS = {
    "central": "a central cause is not excluded",
    "two_sided": "both sides move too little",
    "eye_not_closing": "an eye does not close",
    "lost_movement": "a movement is lost",
    "several_faces": "several faces could be the patient's",
    "mirror_changed": "the mirroring changes",
}


def warning_names(codes: Iterable[str]) -> str:
    return ", ".join(_WARNINGS[code] for code in codes)


def sentence(words: str) -> str:
    return words[:1].upper() + words[1:]


def pose(movement: Movement) -> str:
    return sentence(POSE_NAMES[movement])


def numeral(grade: int | None, otherwise: str = "–") -> str:
    return ROMAN[grade - 1] if grade else otherwise


def numerals(grades: Score) -> str:
    return " to ".join(map(numeral, dict.fromkeys((grades.low, grades.high))))


day = written_day


def moment(when: date | None) -> str:
    """With the time, if that is known."""
    return f"{day(when)}, {when:%H:%M}" if isinstance(when, datetime) else day(when)


def rater(name: str) -> str:
    return name or "The clinician"


def score(scale: Scale, value: int | None) -> str:
    return numeral(value) if scale == "house_brackmann" else "–" if value is None else str(value)


def scores(rating: Rating) -> str:
    """Such as "House-Brackmann III, Sunnybrook 58"."""
    values = {scale: rating.entries.score(scale) for scale in SCALES}
    return ", ".join(
        f"{SCALE_NAMES[scale]} {score(scale, value)}"
        for scale, value in values.items()
        if value is not None
    )


def rating_lines(ratings: Iterable[Rating]) -> list[str]:
    return [f"{rater(each.rater)}: {scores(each)}" for each in ratings if each.entries.scored]


def site(name: Site) -> str:
    return {"eye": "around the eye", "corner": "mouth corner"}.get(name, name.replace("_", " "))


def dose(treatment: Treatment) -> str:
    """Such as "12 units of Xeomin (right 4, left 8)". Empty if nothing was injected."""
    if not treatment.injections:
        return ""
    sides = ", ".join(f"{s} {treatment.units(s):g}" for s in reversed(SIDES) if treatment.units(s))
    return f"{treatment.units():g} units of {treatment.product} ({sides})"


def treatment(given: Treatment) -> str:
    return ", ".join(filter(None, (given.label, dose(given))))


def particulars(given: Treatment) -> str:
    """Such as "Batch: C7241. Given by: Dr Ito."."""
    said = ((label, getattr(given, field)) for field, label in PARTICULARS.items())
    return " ".join(f"{label}: {text.rstrip('.')}." for label, text in said if text)


def injected(given: Treatment) -> dict[str, float]:
    """The units at each place, such as "Left, chin (mentalis)"."""
    places = {}
    for (side, where), units in given.by_site().items():
        there = (each for each in given.injections if (each.side, each.site) == (side, where))
        muscles = ", ".join(dict.fromkeys(each.muscle for each in there if each.muscle))
        places[f"{side.capitalize()}, {site(where)}{f' ({muscles})' if muscles else ''}"] = units
    return places


def answers(given: Answers) -> str:
    return ", ".join(f"{QUESTIONNAIRES[name]} {total:g}" for name, total in given.totals.items())


def region(target: InvoluntaryRegion) -> str:
    return sentence(
        f"{target.side} {'mouth corner' if target.region == 'mouth' else target.region}"
    )


def found_mm(size_mm: float | None) -> str:
    return "not seen" if size_mm is None else f"{size_mm:.1f} mm"


def faults(each: Assessment) -> str:
    if sum(pose.outcome != "missing" for pose in each.poses.values()) == 1:
        return ""  # one photo, of which the reason tells
    failed = [f"{POSE_NAMES[m]} {each.poses[m].fault}" for m in each.missing]
    return f"Poses not used: {'; '.join(failed)}." if failed else ""


def scale_lines(each: Assessment) -> list[str]:
    if not (each.fngs and each.sunnybrook):
        return []
    return [
        f"Facial Nerve Grading Scale 2.0, estimated: {each.fngs.total} "
        f"(grade {numerals(each.fngs.grade)})",
        f"Sunnybrook composite, estimated: {each.sunnybrook.composite}",
    ]
