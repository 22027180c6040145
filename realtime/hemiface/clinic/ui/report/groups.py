"""The report of a change in a group of patients."""

from hemiface.clinic import words
from hemiface.clinic.logic.record import POSE_NAMES
from hemiface.clinic.results.groups import Study
from hemiface.clinic.ui.report import figures
from hemiface.clinic.ui.report.comparison import METHOD, verdict_cell
from hemiface.screens import paper as ink
from hemiface.screens.paper import NOTE, Paper
from hemiface.screens.wording import NOTHING, number

_ARROWS = {"better": "↘", "similar": "=", "worse": "↗", None: NOTHING}


def study_pdf(study: Study) -> bytes:
    title = "Before and after, in a group"
    paper = Paper(title, "", "Not clinically validated.")
    figures.masthead(paper, title, "", [("Patients", str(len(study.table_iii)))])
    warned = (row for row in study.table_iii if row.warnings)
    paper.warnings([f"{row.patient}: {words.warning_names(row.warnings)}." for row in warned])
    paper.paragraph(study.concordance.describe(), ink.STRONG)
    for note in study.notes:
        paper.notice(note)
    count = len(study.expressions)
    labels = [f"E{n}" for n in range(1, count + 1)]
    key = ", ".join(f"{n} {POSE_NAMES[m]}" for n, m in zip(labels, study.expressions, strict=True))

    paper.heading("Table II: the median asymmetry index")
    for kind, field in (("As published", "index"), ("Corrected for head pose", "corrected")):
        medians = [
            [f"{row.group} ({row.count})", *(number(v, 3) for v in getattr(row, field).values())]
            for row in study.table_ii
        ]
        paper.table([kind, *labels], medians, [2.8] + [1] * count)
    paper.paragraph(f"{key}.", NOTE)

    paper.heading("Table III: each patient, against the clinicians' scales")
    rows = []
    for row in study.table_iii:
        verdicts = [row.expressions.get(movement) for movement in study.expressions]
        composites = (NOTHING if value is None else str(value) for value in row.sunnybrook)
        rows.append(
            [
                row.patient,
                *(verdict_cell(verdict, _ARROWS[verdict]) for verdict in verdicts),
                verdict_cell(row.verdict),
                verdict_cell(
                    row.house_brackmann_verdict, " → ".join(map(words.numeral, row.house_brackmann))
                ),
                verdict_cell(row.sunnybrook_verdict, " → ".join(composites)),
                {True: "Yes", False: "No", None: NOTHING}[row.concordant],
            ]
        )
    heads = ["Patient", *labels, "Change", "House-Brackmann", "Sunnybrook", "Agree"]
    paper.table(heads, rows, [3.2] + [1] * count + [2.2, 3.6, 2.8, 1.6])
    paper.paragraph(f"↘ better, = similar, ↗ worse. {METHOD}", NOTE)
    return paper.finish()
