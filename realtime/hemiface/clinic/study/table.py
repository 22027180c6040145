"""A study as CSV: a row for each visit, why each empty cell is empty, the raters' scores, and a
dictionary."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from hemiface.clinic.reports.examinations import to_csv
from hemiface.clinic.reports.values import Value
from hemiface.clinic.study import columns
from hemiface.clinic.study.columns import AffectedSide
from hemiface.clinic.study.visit import StudyVisit
from hemiface.face.columns import Cell

REASONS = {
    # The visit as a whole.
    "hidden": "Hidden until it has been scored",
    "no_pictures": "No photo or video was measured at this visit",
    "unreadable": "Its files could not be read, or their poses could not be told",
    "mixed_photos": "Its photos are not of one sitting, or not all the same way round",
    "several_faces": "Several faces are in view, and nobody has said which is the patient's",
    "mirror_changed": "The video turns into its own mirror image, so the sides are not known",
    "no_rest": "There is no resting face to measure from",
    # One pose, or one part of the face in it.
    "not_taken": "That pose was not asked for, or is absent",
    "not_performed": "The movement was not made",
    "no_face": "No face was found",
    "covered": "That part of the face was covered, or outside the picture",
    "too_dark": "Too dark",
    "blurred": "Blurred",
    "too_small": "The face was too small in the picture",
    "turned": "The head was turned too far",
    "stretched": "The picture was stretched",
    "not_seen": "A point that it needs, such as an iris, was not seen",
    "no_ratio": "Its pose was not measured, or both sides moved too little for a ratio",
    "none_found": "Looked for, and none was beyond the error and what healthy faces show",
    # The side.
    "side_unknown": "No side was given, and none is clearly weak",
    "side_in_doubt": "The side that was given and the visits do not all agree",
    "both_sides": "Both sides are affected, so neither is a reference",
    "treated": "The healthy side has been injected, so it is no reference",
    # The grade.
    "too_little_seen": "A movement that a grade needs was absent or not seen",
    "two_sided": "Both sides move too little",
    "other_side": "The weak side is not the one that was given",
    "central": "The mouth is weak by itself, for which the scale is not meant",
    "brow_alone": "Only a brow seems weak, which hair can cause",
    "sides_conflict": "One region is weak on the left, and another on the right",
    "unconfirmed": "A movement was one-sided only once, perhaps on purpose",
    "small_efforts": "The movements were too small",
    "needs_pictures": "The chosen model needs pictures of all nine poses",
    # What people enter.
    "not_entered": "Nobody entered it",
    "undated": "The visit's date is not known",
    "no_onset": "The onset is not known",
    "no_injection": "No injection is on record before this visit",
    "not_applicable": "There is nothing to say",
}
FILES = VISITS, MISSING, RATINGS, DICTIONARY = (
    "visits.csv",
    "missing.csv",
    "ratings.csv",
    "dictionary.csv",
)
_KEYS = (("patient", "text", "As in the visits"), ("visit_key", "text", "As in the visits"))
_COLUMNS = {
    MISSING: (
        *_KEYS,
        ("column", "text", "The column of the visits that is empty"),
        ("reason", "text", "Why, as one of the codes that follow"),
    ),
    RATINGS: (
        *_KEYS,
        ("rater", "text", "Who scored; empty if they gave no name"),
        ("scale", "text", "house_brackmann, sunnybrook or eface"),
        ("score", "number", "The grade or the total. One that was changed has two rows"),
        ("blinding", "text", "blind; seen, if our estimate could be seen; or unstated"),
    ),
}


def study_tables(
    visits: Sequence[StudyVisit], models: dict[str, str], dates: bool = True, reveal: bool = False
) -> dict[str, bytes]:
    """By the names in `FILES`. One patient's visits are together, and `models` are this program's.
    Unless `reveal`, nothing but the warnings is said of a visit whose estimate is hidden."""
    missing: list[Sequence[Cell]] = [[name for name, *_ in _COLUMNS[MISSING]]]
    ratings: list[Sequence[Cell]] = [[name for name, *_ in _COLUMNS[RATINGS]]]
    table: list[Sequence[Cell]] = []
    values: list[Value] = []
    for visit, whole in _rows(visits, columns.listed_models(models), reveal):
        values = [each for each in whole if dates or each.name not in columns.DATED]
        keys = visit.patient.code, visit.examination.key
        table.append([each.cell for each in values])
        missing += [(*keys, each.name, each.reason) for each in values if each.missing]
        ratings += [(*keys, *score) for score in visit.scores]
    return {
        VISITS: to_csv([[each.name for each in values], *table]),
        MISSING: to_csv(missing),
        RATINGS: to_csv(ratings),
        DICTIONARY: to_csv(_dictionary(values)),
    }


def _rows(
    visits: Sequence[StudyVisit], models: str, reveal: bool
) -> Iterator[tuple[StudyVisit, list[Value]]]:
    for _, group in groupby(visits, lambda visit: visit.patient.code):
        theirs = list(group)
        affected = _affected(theirs, reveal)
        for visit in theirs:
            yield visit, columns.row(visit, affected, visit.hidden and not reveal, models)


def _affected(visits: Sequence[StudyVisit], reveal: bool) -> AffectedSide:
    """One side for all of a patient's visits, so that it is known after they have recovered."""
    stated = visits[0].patient.affected
    if stated:
        return (
            AffectedSide(None, "both_sides") if stated == "both" else AffectedSide(stated, "given")
        )
    given = {visit.examination.given_side for visit in visits}
    weak = {visit.examination.grade.affected for visit in visits if reveal or not visit.hidden}
    for how, sides in (("given", given - {None}), ("inferred", weak - {None})):
        if sides:
            return (
                AffectedSide(None, "side_in_doubt")
                if len(sides) > 1
                else AffectedSide(sides.pop(), how)
            )
    return AffectedSide(None, "side_unknown")


def _dictionary(values: Sequence[Value]) -> Iterator[Sequence[Cell]]:
    yield "table", "column", "code", "type", "unit", "meaning"
    for each in values:
        yield "visits", each.name, "", each.kind, each.unit, each.meaning
    for file in (RATINGS, MISSING):
        for name, kind, meaning in _COLUMNS[file]:
            yield file.removesuffix(".csv"), name, "", kind, "", meaning
    for code, meaning in REASONS.items():
        yield "missing", "reason", code, "", "", meaning
