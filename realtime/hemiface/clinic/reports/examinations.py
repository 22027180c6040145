"""Comparisons, treatments and questionnaires as CSV."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import asdict

from hemiface.clinic.logic.course import QUESTIONNAIRES, Answers
from hemiface.clinic.logic.treatment import Treatment
from hemiface.clinic.results.comparison import Comparison
from hemiface.clinic.results.groups import Study
from hemiface.clinic.words import PARTICULARS
from hemiface.face.columns import Cell
from hemiface.store.tables import cell


def to_csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    """Excel reads a file as UTF-8 only if it starts with a byte order mark. Plain ASCII needs
    none."""
    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in rows)
    content = text.getvalue()
    return content.encode("ascii" if content.isascii() else "utf-8-sig")


def treatments_table(given: Mapping[str, Sequence[Treatment]]) -> bytes:
    """By patient. One row for each injection, or for a treatment that has none."""
    rows: list[list[Cell]] = []
    for code, theirs in given.items():
        for each in theirs:
            common: list[Cell] = [code, each.key, str(each.day), each.label, each.product]
            places: list[list[Cell]] = [
                [i.side, i.site, i.units, i.muscle] for i in each.injections
            ]
            more = [getattr(each, name) for name in PARTICULARS]
            rows += (common + place + more for place in places or [[""] * 4])
    heads = ["record_id", "treatment_key", "date", "treatment", "product", "side", "site", "units"]
    heads += ["muscle", *PARTICULARS]
    return to_csv([heads, *rows])


def answers_table(answers: Mapping[str, Sequence[Answers]]) -> bytes:
    rows: list[list[Cell]] = [
        [code, str(each.day), *map(each.totals.get, QUESTIONNAIRES)]
        for code, theirs in answers.items()
        for each in theirs
    ]
    return to_csv([["record_id", "date", *(f"{name}_total" for name in QUESTIONNAIRES)], *rows])


def comparison_table(comparison: Comparison) -> bytes:
    rows: list[dict[str, Cell]] = []
    for change in comparison.expressions if not comparison.stills else ():
        row: dict[str, Cell] = {"expression": change.movement, "verdict": change.verdict}
        row["published_verdict"] = change.published_verdict
        for when, pose, asymmetry in zip(
            ("before", "after"), (change.before, change.after), change.asymmetry, strict=True
        ):
            values = {"index": pose.index.whole, "corrected": pose.corrected.whole}
            values |= {"asymmetry": asymmetry, "left_mm": pose.left_mm, "right_mm": pose.right_mm}
            row |= {f"{when}_{name}": value for name, value in values.items()}
        rows.append(row)
    for still in comparison.stills:
        row = {"expression": still.movement, "verdict": still.verdict, "region": still.region}
        rows.append(row | {"before_asymmetry": still.before_mm, "after_asymmetry": still.after_mm})
    return to_csv([list(rows[0]) if rows else ["expression"], *(list(r.values()) for r in rows)])


def table_ii(study: Study) -> bytes:
    rows: list[list[Cell]] = [
        [row.group, kind, row.count, *values.values()]
        for row in study.table_ii
        for kind, values in (("published", row.index), ("corrected", row.corrected))
    ]
    return to_csv([["group", "index", "count", *study.expressions], *rows])


def table_iii(study: Study) -> bytes:
    rows = []
    for row in study.table_iii:
        cells: dict[str, Cell] = {"patient": row.patient}
        cells |= {str(m): row.expressions.get(m) for m in study.expressions}
        for name, value in asdict(row).items():
            if name == "warnings":
                cells[name] = " ".join(value)
            elif isinstance(value, tuple):
                cells[f"{name}_before"], cells[f"{name}_after"] = value
            elif name not in ("patient", "expressions"):
                cells[name] = {True: "yes", False: "no"}.get(value, value)
        rows.append(cells)
    return to_csv([list(rows[0]), *(list(row.values()) for row in rows)])
