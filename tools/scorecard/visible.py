"""Whether plainly visible faces are measured, whoever's they are, and real covers are not."""

import csv
from collections.abc import Iterator, Sequence
from math import nan
from pathlib import Path

from tools.paths import REAL
from tools.scorecard import data
from tools.scorecard.marked import SIDES, refusals
from tools.scorecard.program import Analysis, Run
from tools.scorecard.rows import Case, Figure, Row, outcome_of, share

# FairFace's own labels. In this copy a spreadsheet has turned the ages 3-9 into a date.
_GROUPS = {
    "White": ("White",),
    "Black": ("Black",),
    "East and Southeast Asian": ("East Asian", "Southeast Asian"),
    "Indian": ("Indian",),
    "Latino, Middle Eastern": ("Latino_Hispanic", "Middle Eastern"),
    "under 10": ("0-2", "3-9", "03-Sep"),
    "60 and over": ("60-69", "more than 70"),
}
_COVERS = {
    "sunglasses": ("Sunglasses", "eye"),
    "mask": ("Masks", "mouth"),
    "hand": ("Hands before the mouth", "mouth"),
    "thing": ("Things before the mouth", "mouth"),
}
_QUICK_EVERY = 3


def _in_group(group: str) -> Figure:
    def of(cases: Sequence[Case]) -> float:
        members = [case for case in cases if case.values[group]]
        return share("right").of(members) if members else nan

    return Figure(group, of, "{:.0%}", least=0.97)


def _plain_case(path: Path, labels: dict[str, str], analysis: Analysis) -> Case:
    groups = {
        group: float(labels["age"] in names or labels["race"] in names)
        for group, names in _GROUPS.items()
    }
    why_not = refusals(analysis)
    outcome = outcome_of(answered=not why_not, right=True)
    return Case(path.name, path.name, outcome, why_not, [path], values=groups)


def _cover_case(label: dict[str, str], analysis: Analysis) -> Case:
    """Wrong if what is hidden has a number, and unanswered if no face is found at all."""
    path, region = REAL / label["file"], _COVERS[label["cover"]][1]
    line = analysis.frames[0] if analysis.frames else {"status": "no_face"}
    measured = [line.get(f"status_{region}_{side}") == "ok" for side in SIDES]
    read_through = any(measured) if label["hides"] == "both" else all(measured)
    outcome = outcome_of(answered=line["status"] != "no_face", right=not read_through)
    note = refusals(analysis) or "all measured"
    return Case(path.name[:12], path.name, outcome, note, [path])


def rows(run: Run) -> Iterator[Row]:
    def chosen(table: str) -> list[dict[str, str]]:
        lines = data.labels(table)[:: _QUICK_EVERY if run.quick else 1]
        return [line for line in lines if run.wants(Path(line["file"]).name)]

    fairface = data.folder("fairface")
    data.folder("masks")
    with (fairface / "fairface_label_train.csv").open(newline="", encoding="utf-8") as file:
        people = {Path(line["file"]).name: line for line in csv.DictReader(file)}
    plain, covers = (
        [fairface / "train" / line["file"] for line in chosen("visible")],
        chosen("covers"),
    )
    analyses = run.analyze([*plain, *(REAL / line["file"] for line in covers)])

    cases = list(map(_plain_case, plain, [people[path.name] for path in plain], analyses))
    yield Row("Plainly visible faces: wholly measured", cases, [*map(_in_group, _GROUPS)])
    covered = list(zip(covers, analyses[len(plain) :], strict=True))
    for cover, (title, _) in _COVERS.items():
        cases = [_cover_case(*each) for each in covered if each[0]["cover"] == cover]
        yield Row(f"{title}: no number", cases, [share("wrong", most=0.02)])
