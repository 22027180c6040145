"""The document of one examination."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from hemiface.clinic import words
from hemiface.clinic.logic.emotrics import PAIRED, Emotrics
from hemiface.clinic.logic.entries import SCALES, SUNNYBROOK_MOVEMENTS, leading
from hemiface.clinic.logic.scales import Fngs, Sunnybrook
from hemiface.clinic.logic.treatment import Treatment
from hemiface.clinic.results.assessment import Assessment
from hemiface.screens.document import (
    Bars,
    Block,
    Cell,
    Chart,
    Document,
    Heading,
    Inks,
    Notice,
    Points,
    Table,
    Text,
    Tone,
    Verdict,
    notes,
    section,
    warnings,
)
from hemiface.screens.wording import NOTHING, number
from hemiface.vocabulary import ROMAN, Movement

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OWN_SIDES = "Right and left are the patient's own."
_FULL_MM = 14.0  # the bars' length: a broad healthy smile
_EMOTRICS_POSES: tuple[Movement, ...] = ("rest", "brow_raise", "eyes_gentle", "smile_open")


def examination_document(
    each: Assessment,
    name: str = "",
    pictures: Sequence[Block] = (),
    given: Sequence[Treatment] = (),
    about: str = "",
    summary: str = "",
) -> Document:
    """`given` are the treatments of that day, and `about` is a sentence on their palsy."""
    treated = [*(treatment.label for treatment in given), each.clinician.treatment]
    return Document(
        "Facial nerve examination",
        body=[
            *warnings(each.advice),
            Text(about),
            *_clinician(each),
            *estimate(each),
            *section("Summary", *[Text(summary)] if summary else []),
            *pictures,
        ],
        appendix=[*ratings(each), *details(each)],
        name=name,
        facts=[
            ("Patient code", each.patient),
            ("Examined", words.moment(each.taken_at)),
            ("Protocol", each.protocol) if each.protocol else ("Source", each.source),
            ("Treatment at this visit", "; ".join(filter(None, treated))),
        ],
        who=name or each.patient,
        when=words.day(each.taken_at),
        footer=f"{each.caveat} {OWN_SIDES}",
    )


def estimate(each: Assessment) -> Iterator[Block]:
    """Our grade and findings. One photo has its measures in place of a grade."""
    if not each.poses:
        return
    if _is_one_photo(each):
        yield from section("Findings", *[_findings(each)] if each.reasons else [])
        yield from emotrics_table(each)
        yield Text(each.reason)
    else:
        detail = each.side_words and f"{each.side_words}."
        tone: Tone = "good" if each.house_brackmann else "strong"
        yield Verdict("Our estimate", each.headline, tone, detail, _probabilities(each))
        yield from [Notice(each.reason)] if each.reason else []
        yield _findings(each)
        yield Text(words.faults(each), "flag")
        yield from map(Text, words.scale_lines(each))
    yield from notes(each.notes)


def details(each: Assessment) -> Iterator[Block]:
    """The machine's scales, ranges and indices."""
    if not each.poses:
        return
    if each.fngs and each.sunnybrook:
        yield from _scales(each.fngs, each.sunnybrook)
    if len(each.poses) - len(each.missing) > 1:
        yield from _movements(each)
    if each.auto_eface:
        ratios = [number(getattr(each.auto_eface, item), 0, "%") for item in words.EFACE]
        yield Heading("Auto-eFACE ratios, estimated")
        yield _one_row(list(words.EFACE.values()), ratios)
        yield Text(
            f"The {each.scored_side} side against the other, so 100% is even. Closures are against "
            "its own rest, so 100% is shut. The resting fissure is the other side against this "
            "one.",
            "quiet",
        )
    if not _is_one_photo(each):
        yield from emotrics_table(each, _EMOTRICS_POSES)
    yield Text(
        "Millimetres are scaled by the iris, unless a distance between the pupils was given. "
        f"The estimate is from the model {each.model}.",
        "quiet",
    )


def ratings(each: Assessment) -> Iterator[Block]:
    """Each rater's totals, and their sheets as far as they are filled in."""
    rows: list[list[Cell]] = []
    for rating in each.ratings:
        marks = ("*" if each.poses and rating.is_blind(scale) else "" for scale in SCALES)
        scores = (words.score(scale, rating.entries.score(scale)) for scale in SCALES)
        if rating.entries.scored:
            totals = (Text(a + b, "strong") for a, b in zip(scores, marks, strict=True))
            rows.append([words.rater(rating.rater), *totals])
    table = Table(["Rater", *words.SCALE_NAMES.values()], rows, [2, 1, 1, 1])
    yield from section("The clinicians' scores", table)
    if each.poses and any(rating.is_blind(scale) for rating in each.ratings for scale in SCALES):
        yield Text("* Entered before our estimate was seen.", "quiet")
    for rating in each.ratings:
        by, entries = rating.rater or "the clinician", rating.entries
        yield from _sheet(f"Sunnybrook, by {by}", words.SUNNYBROOK_ITEMS, entries.sunnybrook_items)
        yield from _sheet(f"eFACE, by {by}", words.EFACE_ITEMS, entries.eface_items)


def emotrics_table(each: Assessment, poses: Sequence[Movement] = ()) -> list[Block]:
    """Of these poses, if there are more to choose from; otherwise of all that were measured."""
    seen = {m: pose for m, pose in each.poses.items() if pose.measured}
    if 0 < len(poses) < len(seen):
        seen = {m: pose for m, pose in seen.items() if m in poses}
    heads = [words.pose(m) + (" (manual)" if pose.manual else "") for m, pose in seen.items()]
    columns = [emotrics_cells(pose.emotrics) for pose in seen.values()]
    rows = list(zip(words.EMOTRICS.values(), *columns, strict=True)) if seen else []
    table = Table(["Right  |  Left", *heads], rows, [1.7] + [1] * len(seen))
    return section("Emotrics' measures, in millimetres", table)


def emotrics_cells(measures: Emotrics) -> list[str]:
    """In the order of `words.EMOTRICS`, with the right side first."""
    values = ((item, getattr(measures, item)) for item in words.EMOTRICS)
    return [
        "  |  ".join(map(number, value[::-1])) if item in PAIRED else number(value)
        for item, value in values
    ]


def _is_one_photo(each: Assessment) -> bool:
    return sum(pose.outcome != "missing" for pose in each.poses.values()) == 1 and not each.protocol


def _clinician(each: Assessment) -> Iterator[Block]:
    lead = leading(each.ratings)
    if lead.entries.scored:
        others = (rating for rating in each.ratings if rating.rater != lead.rater)
        detail = " ".join(f"{line}." for line in words.rating_lines(others))
        yield Verdict(words.rater(lead.rater), words.scores(lead), "strong", detail)


def _findings(each: Assessment) -> Points:
    return Points([words.sentence(reason) for reason in each.reasons])


def _probabilities(each: Assessment) -> Chart | None:
    chances, grade = each.probabilities, each.house_brackmann
    if not (chances and grade):
        return None

    def draw(figure: "Figure", inks: Inks) -> None:
        axes = figure.add_axes((0, 0.22, 1, 0.56), frameon=False, ylim=(0, 1), yticks=[])
        colours = [inks.accent if n == grade else inks.rule for n in range(1, len(ROMAN) + 1)]
        bars = axes.bar(ROMAN, [max(p, 0.02) for p in chances], color=colours, linewidth=0)
        axes.bar_label(bars, [f"{p:.0%}" for p in chances], padding=2, color=inks.muted, size=8)
        axes.tick_params(length=0, colors=inks.text, labelsize=8)

    said = ", ".join(f"{numeral} {p:.0%}" for numeral, p in zip(ROMAN, chances, strict=True))
    return Chart(draw, 76, f"Probabilities: {said}.")


def _sheet(title: str, labels: dict[str, str], items: dict[str, int]) -> list[Block]:
    """Rest, movement and synkinesis stand side by side, as on the paper forms."""
    parts: list[list[tuple[Cell, Cell]]] = [
        [
            (label, Text(str(items.get(name, NOTHING)), "strong"))
            for name, label in labels.items()
            if name.startswith(part)
        ]
        for part in words.EFACE_PARTS
    ]
    lines = zip_longest(*parts, fillvalue=("", "")) if items else ()
    rows = [[cell for label, score in line for cell in (label, score)] for line in lines]
    heads = ["At rest", "", "Movement", "", "Synkinesis", ""]
    return section(title, Table(heads, rows, [3.4, 1.1, 3.8, 1.1, 4.5, 0.8], centred=False))


def _one_row(heads: Sequence[str], cells: Sequence[Cell]) -> Table:
    return Table(["", *heads], [["", *cells]], [0.1] + [1] * len(heads))


def _scales(fngs: Fngs, scale: Sunnybrook) -> Iterator[Block]:
    regions = [str(getattr(fngs, item)) for item in words.FNGS]
    totals = [Text(str(fngs.total), "strong"), Text(words.numerals(fngs.grade), "strong")]
    yield Heading("Facial Nerve Grading Scale 2.0, estimated")
    yield _one_row([*words.FNGS.values(), "Total", "Grade"], [*regions, *totals])
    yield Text("Regions: 1 is normal and 6 no movement. Secondary movement: 0 to 3.", "quiet")
    yield Heading(f"Sunnybrook, estimated: composite {scale.composite}")
    rows = [
        ["Voluntary (5 is complete)", *map(str, scale.voluntary.values())],
        ["Synkinesis (0 is none)", *map(str, scale.synkinesis.values())],
    ]
    yield Table(["", *map(words.pose, SUNNYBROOK_MOVEMENTS)], rows, [2] + [1] * 5)
    at_rest = ["At rest (0 is normal)", *map(str, scale.rest.values())]
    yield Table(["", *map(words.sentence, scale.rest)], [at_rest], [2, 1, 1, 1, 2])
    yield Text(words.RANGES, "quiet")


def _movements(each: Assessment) -> Iterator[Block]:
    rows: list[list[Cell]] = [
        [
            words.pose(movement),
            *(number(index.whole, 3) for index in (pose.index, pose.corrected)),
            *(number(pose.right_mm), number(pose.left_mm)),
            Text(words.sentence(pose.fault).partition(",")[0], "quiet")
            if pose.fault
            else Bars(pose.left_mm / _FULL_MM, pose.right_mm / _FULL_MM),
        ]
        for movement, pose in each.poses.items()
    ]
    heads = ["Pose", "Index", "Corrected", "Right, mm", "Left, mm", "Right  |  Left   "]
    yield Heading("Each side's movement")
    yield Table(heads, rows, [1.6, 1, 1.1, 1, 1, 2.4])
    yield Text(
        "Movement is from rest, along the muscle's pull: a corner dragged the other way is "
        "negative. A weak corner's finding averages the smiles. The asymmetry index, 0 for an even "
        "face, is that of Szczapa et al. (2019), as published and corrected for head pose.",
        "quiet",
    )
