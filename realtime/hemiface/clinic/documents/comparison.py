"""The documents of the change between two examinations, and of that in a group of patients."""

from collections.abc import Iterator, Sequence
from math import nan

from hemiface.clinic import change_words, words
from hemiface.clinic.documents import charts
from hemiface.clinic.documents.examination import OWN_SIDES
from hemiface.clinic.logic.change import ChangeVerdict
from hemiface.clinic.logic.emotrics import PAIRED
from hemiface.clinic.logic.record import POSE_NAMES, Examination
from hemiface.clinic.logic.shifts import paired
from hemiface.clinic.results.assessment import Assessment
from hemiface.clinic.results.comparison import BY_INDEX, Comparison, weak_side
from hemiface.clinic.results.groups import Study
from hemiface.screens.document import (
    Block,
    Cell,
    Document,
    Heading,
    Notice,
    Table,
    Text,
    Tone,
    Verdict,
    notes,
    section,
    warnings,
)
from hemiface.screens.wording import NOTHING, number

_TONES: dict[ChangeVerdict | None, Tone] = {"better": "good", "worse": "flag"}
_ARROWS = {"better": "↘", "similar": "=", "worse": "↗", None: NOTHING}
_METHOD = (
    "Rest, movement and synkinesis are each better or worse when the differences between the sides "
    "change by more than they do in a repeat. One expression alone can change by chance."
)


def comparison_document(
    change: Comparison,
    visits: tuple[Examination, Examination],
    name: str = "",
    pictures: Sequence[Block] = (),
    about: str = "",
    summary: str = "",
) -> Document:
    """`about` is a sentence on their palsy."""
    before, after = change.before, change.after
    patient, days = after.patient or before.patient, [words.day(v.when) for v in visits]
    given = (*(each.label for each in change.treatments), before.clinician.treatment)
    return Document(
        "Before and after",
        body=[
            *warnings(change_words.advice(change)),
            Text(about),
            *verdicts(change),
            *section("Summary", *[Text(summary)] if summary else []),
            *pictures,
            *changes(change),
        ],
        appendix=list(change_details(change, visits)),
        name=name,
        facts=[
            ("Patient code", patient),
            ("Before", days[0]),
            ("After", days[1]),
            ("Treatment", "; ".join(filter(None, given))),
        ],
        who=name or patient,
        when=" to ".join(days),
        footer=f"{after.caveat} {OWN_SIDES}",
    )


def clinicians(change: Comparison) -> Iterator[Block]:
    if own := change.clinician_verdict:
        detail, tone = f"{change_words.clinicians(change)}.", _TONES.get(own, "strong")
        yield Verdict("By the clinician's scores", words.sentence(own), tone, detail)


def verdicts(change: Comparison) -> Iterator[Block]:
    """The clinicians' comes before ours."""
    visits = change.before, change.after
    yield from clinicians(change)
    rows: list[Sequence[str]] = []
    if not change.scores and any(visit.clinician.house_brackmann for visit in visits):
        grades = (words.numeral(visit.clinician.house_brackmann) for visit in visits)
        rows.append(["Clinician's own grade", *grades])
    if not change.stills:
        rows += zip(ESTIMATE_HEADS, *map(estimate_cells, visits), strict=True)
    yield Verdict(
        "Our estimate",
        change_words.verdict(change),
        _TONES.get(change.verdict, "strong"),
        change_words.aspects(change),
        Table(["", "Before", "After"], rows, [2.6, 1, 1]) if rows else None,
    )
    yield from map(Notice, change_words.notes(change))


def changes(change: Comparison) -> Iterator[Block]:
    """What a treatment did, and each side's own millimetres."""
    effects: list[list[Cell]] = []
    for each in change.checkup:
        *cells, moved = change_words.effect(each)
        effects.append([*cells, Text(moved, "flag" if each.weaker else "plain")])
    table = Table(change_words.CHECKUP_HEADS, effects, [1.1, 2.6, 1.3, 2], centred=False)
    yield from section("The treatment and its effect, before → after", table)
    stills = [Text(change_words.still(each)) for each in change.stills]
    yield from section("Each side against the other", *stills)
    if change.expressions and not change.stills:
        yield from _expressions(change)
        yield from _involuntary(change)
    for when, visit in (("Before", change.before), ("After", change.after)):
        yield from notes(f"{when}: {note}" for note in visit.notes)


def change_details(change: Comparison, visits: tuple[Examination, Examination]) -> Iterator[Block]:
    if change.stills:
        yield from _emotrics(change)
    elif change.expressions:
        yield from _indices(change)
        yield from charts.index_curves(*visits)


def verdict_cell(verdict: ChangeVerdict | None, text: str = "") -> Text:
    return Text(text or words.sentence(verdict or NOTHING), _TONES.get(verdict, "plain"))


ESTIMATE_HEADS = ("Weak side", "House-Brackmann, estimated", "Sunnybrook, estimated")


def estimate_cells(visit: Assessment) -> tuple[str, str, str]:
    neither = "neither" if visit.house_brackmann else NOTHING  # no grade says nothing of the sides
    return (
        words.sentence(visit.affected or neither),
        words.numeral(visit.house_brackmann, "no grade"),
        str(visit.sunnybrook.composite) if visit.sunnybrook else NOTHING,
    )


def _from_to(old: float, new: float, digits: int = 1) -> str:
    pair = number(old, digits), number(new, digits)
    return NOTHING if pair == (NOTHING, NOTHING) else " → ".join(pair)


def _expressions(change: Comparison) -> Iterator[Block]:
    rows: list[list[Cell]] = [
        [
            words.pose(each.movement),
            verdict_cell(each.verdict),
            _from_to(*((nan, nan) if each.movement in BY_INDEX else each.asymmetry)),
            _from_to(each.before.right_mm, each.after.right_mm),
            _from_to(each.before.left_mm, each.after.left_mm),
        ]
        for each in change.expressions
    ]
    yield Heading("Each expression, before → after")
    side = weak_side(change.before, change.after)
    lack = f"{side.capitalize()} lacks, mm" if side else "Differ by, mm"
    yield Table(["", "Change", lack, "Right, mm", "Left, mm"], rows, [1.2, 0.8, 1, 1, 1])


def _involuntary(change: Comparison) -> Iterator[Block]:
    def found(size_mm: float | None, visit: Assessment) -> str:
        return words.found_mm(size_mm) if visit.scored_side else "not assessed"

    rows = [
        [
            words.region(each),
            ", ".join(POSE_NAMES[trigger] for trigger in each.triggers),
            *(found(each.before_mm, change.before), found(each.after_mm, change.after)),
        ]
        for each in change.involuntary
    ]
    yield Heading("Regions with involuntary movement")
    if rows:
        yield Table(["Region", "During", "Before", "After"], rows, [1.6, 3, 1, 1], centred=False)
    elif change.before.scored_side and change.after.scored_side:
        yield Text("None was found at either visit.")
    elif change.aspects["synkinesis"]:
        yield Text("None is listed, since a visit shows no weak side. The sides were compared.")
    else:
        yield Text("Not assessed at both visits.")


def _indices(change: Comparison) -> Iterator[Block]:
    rows = [
        [
            words.pose(each.movement),
            _from_to(each.before.corrected.whole, each.after.corrected.whole, 3),
            _from_to(each.before.index.whole, each.after.index.whole, 3),
        ]
        for each in change.expressions
    ]
    yield Heading("The asymmetry index, before → after")
    yield Table(["", "Corrected for head pose", "As published"], rows)
    yield Text(
        "Right and left are each side's movement in that expression, and the weak side lacks their "
        f"difference. A closure is judged by the gap that it leaves. {_METHOD} The vote of Szczapa "
        "et al. (2019) on their index as published, which a turn of the head disturbs, gives: "
        f"{change.published_verdict or 'no verdict'}.",
        "quiet",
    )


def _emotrics(change: Comparison) -> Iterator[Block]:
    old, new = (
        {m: pose.emotrics for m, pose in visit.poses.items() if pose.measured}
        for visit in (change.before, change.after)
    )
    for earlier, later in paired(old, new):
        rows = []
        for item, label in words.EMOTRICS.items():
            was, now = getattr(old[earlier], item), getattr(new[later], item)
            if item in PAIRED:
                rows.append([label, *map(_from_to, was[::-1], now[::-1])])
            else:
                rows.append([label, "", "", _from_to(was, now)])
        yield Heading(f"Emotrics' measures in {POSE_NAMES[later]}, before → after, in mm")
        yield Table(["", "Right", "Left", "Left less right"], rows, [1.7, 1, 1, 1])


def groups_document(study: Study) -> Document:
    """Tables II and III of Szczapa et al. (2019)."""
    count = len(study.expressions)
    labels = [f"E{n}" for n in range(1, count + 1)]
    key = ", ".join(f"{n} {POSE_NAMES[m]}" for n, m in zip(labels, study.expressions, strict=True))
    medians = [
        Table(
            [kind, *labels],
            [
                [f"{row.group} ({row.count})", *(number(v, 3) for v in getattr(row, of).values())]
                for row in study.table_ii
            ],
            [2.8] + [1] * count,
        )
        for kind, of in (("As published", "index"), ("Corrected for head pose", "corrected"))
    ]
    rows: list[list[Cell]] = []
    for row in study.table_iii:
        grades = " → ".join(map(words.numeral, row.house_brackmann))
        composites = " → ".join(words.score("sunnybrook", each) for each in row.sunnybrook)
        votes = map(row.expressions.get, study.expressions)
        rows.append(
            [
                row.patient,
                *(verdict_cell(vote, _ARROWS[vote]) for vote in votes),
                verdict_cell(row.verdict),
                verdict_cell(row.house_brackmann_verdict, grades),
                verdict_cell(row.sunnybrook_verdict, composites),
                {True: "Yes", False: "No", None: NOTHING}[row.concordant],
            ]
        )
    heads = ["Patient", *labels, "Change", "House-Brackmann", "Sunnybrook", "Agree"]
    warned = (row for row in study.table_iii if row.warnings)
    return Document(
        "Before and after, in a group",
        body=[
            *warnings(f"{row.patient}: {words.warning_names(row.warnings)}." for row in warned),
            Text(study.concordance.describe(), "strong"),
            *map(Notice, study.notes),
            *section("Table II: the median asymmetry index", *medians, Text(f"{key}.", "quiet")),
            Heading("Table III: each patient, against the clinicians' scales"),
            Table(heads, rows, [3.2] + [1] * count + [2.2, 3.6, 2.8, 1.6]),
            Text(f"↘ better, = similar, ↗ worse. {_METHOD}", "quiet"),
        ],
        facts=[("Patients", str(len(study.table_iii)))],
        footer=f"Not clinically validated. {OWN_SIDES}",
    )
