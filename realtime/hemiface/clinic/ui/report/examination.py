"""The report of one examination."""

from collections.abc import Sequence
from itertools import zip_longest

from PySide6.QtCore import QRectF

from hemiface.clinic import words
from hemiface.clinic.logic.emotrics import PAIRED
from hemiface.clinic.logic.entries import SCALES, SUNNYBROOK_MOVEMENTS, leading
from hemiface.clinic.logic.scales import Fngs, Score, Sunnybrook
from hemiface.clinic.logic.treatment import Treatment
from hemiface.clinic.results.assessment import Assessment
from hemiface.clinic.ui.portrait import Portraits
from hemiface.clinic.ui.report import figures, pictures
from hemiface.screens import paper as ink
from hemiface.screens.paper import CENTRE, MARGIN, NOTE, STRONG, WIDTH, Cell, Paper, Style
from hemiface.screens.wording import number

_FULL_MM = 14.0  # the bars' length: a broad healthy smile
_EMOTRICS_POSES = ("rest", "brow_raise", "eyes_gentle", "smile_open")


def examination_pdf(
    each: Assessment,
    name: str = "",
    portraits: Portraits | None = None,
    given: Sequence[Treatment] = (),
    about: str = "",
    summary: str = "",
) -> bytes:
    """`given` are the treatments of that day, and `about` is a sentence on their palsy."""
    title = "Facial nerve examination"
    paper = Paper(title, name or each.patient, each.caveat, words.day(each.taken_at))
    facts = [
        ("Patient code", each.patient),
        ("Examined", words.moment(each.taken_at)),
        ("Protocol", each.protocol) if each.protocol else ("Source", each.source),
        (
            "Treatment at this visit",
            "; ".join(filter(None, (*(t.label for t in given), each.clinician.treatment))),
        ),
    ]
    figures.masthead(paper, title, name, facts, about)
    paper.warnings(each.advice)
    if each.clinician.scored or sum(pose.outcome != "missing" for pose in each.poses.values()) != 1:
        _result(paper, each)
    if each.reason:
        paper.notice(each.reason)
    figures.summary(paper, summary)
    _ratings(paper, each)
    pictures.of_visit(paper, portraits or {})
    for treatment in given:
        if treatment.injections:
            pictures.injections(paper, treatment)
    if not each.poses:
        return paper.finish()
    if each.reasons or words.faults(each):
        _findings(paper, each)
    if each.fngs and each.sunnybrook:
        _fngs(paper, each.fngs)
        _sunnybrook(paper, each.sunnybrook)
        paper.paragraph(words.RANGES, NOTE)
    if len(each.poses) - len(each.missing) > 1:
        _movements(paper, each)
    if each.auto_eface:
        paper.heading("Auto-eFACE ratios, estimated")
        ratios = [number(getattr(each.auto_eface, item), 0, "%") for item in words.EFACE]
        paper.table(["", *words.EFACE.values()], [["", *ratios]], [0.05] + [1] * len(ratios))
        side = each.scored_side
        paper.paragraph(
            f"The {side} side against the other, so 100% is even. Closures are against its own "
            "rest, so 100% is shut. The resting fissure is the other side against this one.",
            NOTE,
        )
    _emotrics(paper, each)
    paper.heading("Notes", 20)
    scale = "Millimetres are scaled by the iris, unless a distance between the pupils was given."
    for note in (*each.notes, scale, f"The estimate is from the model {each.model}."):
        paper.paragraph(note, NOTE)
    return paper.finish()


def _result(paper: Paper, each: Assessment) -> None:
    top, height, lead = paper.y, 142, leading(each.ratings)
    paper.block(MARGIN, top, WIDTH, height, ink.TINT, 8)
    x = MARGIN + 20
    paper.text(x, top + 14, 190, "House-Brackmann, by the clinician", ink.LABEL)
    if own := lead.entries.house_brackmann:
        paper.text(x, top + 26, 190, words.numeral(own), Style(56, bold=True))
        paper.text(x, top + 106, 190, lead.rater, Style(11, bold=True))
    else:
        paper.text(x, top + 60, 190, "Not entered", Style(13, ink.MUTED))
    paper.line([(x + 200, top + 16), (x + 200, top + height - 16)], ink.RULE, 1)

    x += 220
    paper.text(x, top + 14, 240, "House-Brackmann, estimated", ink.LABEL)
    if each.house_brackmann and each.probabilities:
        numeral = words.numeral(each.house_brackmann)
        paper.text(x, top + 42, 200, numeral, Style(38, ink.ACCENT, True))
        chart = QRectF(x + 200, top + 12, 232, height - 22)
        figures.probability_bars(paper, chart, each.probabilities, each.house_brackmann)
    else:
        paper.text(x, top + 50, 420, each.headline, Style(26, ink.MUTED, True))
    paper.text(x, top + 106, 196, each.side_words, Style(11, bold=True))
    paper.y += height


def _ratings(paper: Paper, each: Assessment) -> None:
    """A column for each rater, and the sheets as far as anyone has filled them in."""
    ratings = [
        rating
        for rating in each.ratings
        if rating.entries.scored or rating.entries.sunnybrook_items or rating.entries.eface_items
    ]
    if not ratings:
        return
    paper.heading("The clinicians' scores")
    rows: list[list[Cell]] = [
        [
            words.rater(rating.rater),
            *(
                (
                    words.score(scale, rating.entries.score(scale)) + "*" * rating.is_blind(scale),
                    STRONG,
                )
                for scale in SCALES
            ),
        ]
        for rating in ratings
    ]
    paper.table(["Rater", *words.SCALE_NAMES.values()], rows, [2, 1, 1, 1])
    if each.poses and any(rating.is_blind(scale) for rating in ratings for scale in SCALES):
        paper.paragraph("* Entered before our estimate was seen.", NOTE)
    for title, labels, field in (
        ("Sunnybrook", words.SUNNYBROOK_ITEMS, "sunnybrook_items"),
        ("eFACE", words.EFACE_ITEMS, "eface_items"),
    ):
        for rating in ratings:
            if items := getattr(rating.entries, field):
                _sheet(paper, f"{title}, by {rating.rater or 'the clinician'}", labels, items)


def _sheet(paper: Paper, title: str, labels: dict[str, str], items: dict[str, int]) -> None:
    """Rest, movement and synkinesis stand side by side, as on the paper forms."""
    parts = [
        [
            (label, str(items.get(name, "–")))
            for name, label in labels.items()
            if name.startswith(part)
        ]
        for part in words.EFACE_PARTS
    ]
    rows = [
        [cell for label, score in row for cell in (label, (score, STRONG))]
        for row in zip_longest(*parts, fillvalue=("", ""))
    ]
    paper.heading(title, 24 * len(rows) + 20)
    heads = ["At rest", "", "Movement", "", "Synkinesis", ""]
    paper.table(heads, rows, [3.4, 1.1, 3.8, 1.1, 4.5, 0.7], ink.LEFT)


def _findings(paper: Paper, each: Assessment) -> None:
    paper.heading("Findings", 180)
    top, width = paper.y, WIDTH - 220
    lines = [(words.sentence(reason), ink.ACCENT) for reason in each.reasons]
    for text, colour in lines + [(words.faults(each), ink.FLAG)] * bool(each.missing):
        paper.dot(MARGIN + 3, paper.y + 9, 2.2, colour)
        paper.y += paper.text(MARGIN + 14, paper.y, width, text) + 4
    if each.scored_side:
        lit = {(found.side, found.region) for found in each.involuntary}
        x = MARGIN + WIDTH - 90
        figures.face(paper, (x, top + 56), lit)
        caption = "Marked: involuntary movement" if lit else "No involuntary movement found"
        paper.text(x - 90, top + 136, 180, caption, NOTE, CENTRE)
        paper.y = max(paper.y, top + 146)


def score_cell(score: Score, bold: bool = False) -> Cell:
    return str(score), Style(12, ink.INK if bold or score.value is not None else ink.MUTED, bold)


def _fngs(paper: Paper, scale: Fngs) -> None:
    paper.heading("Facial Nerve Grading Scale 2.0, estimated")
    scores = [score_cell(getattr(scale, item)) for item in words.FNGS]
    totals = [score_cell(scale.total, True), (words.numerals(scale.grade), STRONG)]
    shares = [0.05, 1, 1, 1.3, 1, 1.6, 1, 1]
    paper.table(["", *words.FNGS.values(), "Total", "Grade"], [["", *scores, *totals]], shares)
    paper.paragraph("Regions: 1 is normal and 6 no movement. Secondary movement: 0 to 3.", NOTE)


def _sunnybrook(paper: Paper, scale: Sunnybrook) -> None:
    paper.heading(f"Sunnybrook, estimated: composite {scale.composite}", 150)
    paper.table(
        ["", *map(words.pose, SUNNYBROOK_MOVEMENTS)],
        [
            ["Voluntary (5 is complete)", *map(score_cell, scale.voluntary.values())],
            ["Synkinesis (0 is none)", *map(score_cell, scale.synkinesis.values())],
        ],
        [1.8] + [1] * 5,
    )
    at_rest = ["At rest (0 is normal)", *map(score_cell, scale.rest.values())]
    paper.table(["", *map(words.sentence, scale.rest), "", ""], [at_rest], [1.8] + [1] * 5)


def _movements(paper: Paper, each: Assessment) -> None:
    paper.heading("Each side's movement", 250)
    poses = list(each.poses.items())
    rows: list[list[Cell]] = []
    for movement, pose in poses:
        indices = [number(index.whole, 3) for index in (pose.index, pose.corrected)]
        rows.append([words.pose(movement), *indices, number(pose.right_mm), number(pose.left_mm)])

    def bars(row: int, box: QRectF) -> None:
        pose = poses[row][1]
        if pose.fault:
            text = words.sentence(pose.fault).partition(",")[0]
            paper.text(box.left(), box.top() + 4, box.width(), text, Style(10, ink.FLAG), CENTRE)
        else:
            figures.side_bars(paper, box, pose.left_mm, pose.right_mm, _FULL_MM)

    heads = ["Pose", "Index", "Corrected", "Right, mm", "Left, mm", "Right  |  Left   "]
    paper.table(heads, rows, [1.4, 1, 1, 1, 1, 2.8], beside=bars)
    paper.paragraph(
        "Movement is from rest, along the muscle's pull: a corner dragged the other way is "
        "negative. A weak corner's finding averages the smiles. The asymmetry index, 0 for an even "
        "face, is that of Szczapa et al. (2019), as published and corrected for head pose.",
        NOTE,
    )


def _emotrics(paper: Paper, each: Assessment) -> None:
    seen = [m for m, pose in each.poses.items() if pose.measured]
    usual = [m for m in seen if m in _EMOTRICS_POSES or len(seen) <= len(_EMOTRICS_POSES)]
    if not (shown := {m: each.poses[m] for m in usual}):
        return
    paper.heading("Emotrics' measures, in millimetres", 260)
    rows = []
    for item, label in words.EMOTRICS.items():
        values = [getattr(pose.emotrics, item) for pose in shown.values()]
        pairs = (value[::-1] if item in PAIRED else [value] for value in values)
        rows.append([label, *("  |  ".join(map(number, pair)) for pair in pairs)])
    heads = [words.pose(m) + " (manual)" * pose.manual for m, pose in shown.items()]
    paper.table(["Right  |  Left", *heads], rows, [1.5] + [1] * len(shown))
