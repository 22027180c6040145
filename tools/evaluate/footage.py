"""Real footage of people presumed healthy: what is flagged, graded and warned of in it.

`footage.csv` in the shared data names each clip by repository, commit and path. Put a copy of each
at FOLDER/REPOSITORY/PATH, outside this project, and name that folder in HEMIFACE_FOOTAGE.
"""

import csv
import os
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from hemiface.face.analysis.analyzer import Analyzer
from hemiface.face.analysis.result import Settings
from hemiface.face.grading.estimate import Grade
from hemiface.live.capture.video import Video
from hemiface.vocabulary import SIDES, Side
from tools.bench.table import Row
from tools.evaluate import filmed
from tools.evaluate.visits import count_row
from tools.paths import DATA

_THERAPY = ("hands_on_face", "exercises")


@dataclass(frozen=True)
class Clip:
    path: Path
    kind: str  # ordinary, small_face, eyes_only, hands_on_face or exercises

    @property
    def name(self) -> str:
        return f"{self.path.parent.name}/{self.path.name[:32]}"


def clips() -> list[Clip]:
    """Those that are on this machine."""
    if not (folder := os.environ.get("HEMIFACE_FOOTAGE")):
        return []
    with (DATA / "footage.csv").open(newline="", encoding="utf-8") as file:
        listed = [
            Clip(Path(folder, row["repository"], row["path"]), row["kind"])
            for row in csv.DictReader(file)
        ]
    return [clip for clip in listed if clip.path.exists()]


def tracked(clip: Clip) -> filmed.Trace:
    def track() -> filmed.Trace:
        with closing(Video.from_file(clip.path)) as video:
            return filmed.traced(video)

    return filmed.cached((clip.path.parts[-3:], clip.path.stat().st_size), track)


@dataclass(frozen=True)
class Replay:
    clip: Clip
    flags: int
    shown: frozenset[Grade]  # at any moment
    final: Grade


def replay(clip: Clip, given: Side | None) -> Replay:
    analyzer = Analyzer(Settings(given))
    results = [analyzer.step(face, t_s) for t_s, face in tracked(clip)]
    analyzer.finish()
    flags = {event.id for result in results for event in result.flags}
    final = analyzer.last_grade
    return Replay(clip, len(flags), frozenset([final, *(r.grade for r in results)]), final)


def _replays(clip: Clip) -> list[Replay]:
    return [replay(clip, given) for given in (None, *SIDES)]


def _rows(given: str, replays: list[Replay]) -> list[Row]:
    def row(name: str, found: list[Replay]) -> Row:
        names = ", ".join(each.clip.name for each in found)
        return Row(f"{given}: {name}", f"{len(found)} {names}".strip(), "0", met=not found)

    therapy = [each for each in replays if each.clip.kind in _THERAPY]
    exercises = [each.final.house_brackmann for each in therapy if each.clip.kind == "exercises"]
    refusals = Counter(
        each.final.withheld or "movements missing"
        for each in replays
        if not each.final.house_brackmann
    )
    return [
        count_row(
            f"{given}: flags in ordinary behaviour",
            sum(each.flags for each in replays if each.clip.kind not in _THERAPY),
        ),
        Row(f"{given}: flags in exercises and massage", str(sum(each.flags for each in therapy))),
        row("clips with a weak side", [r for r in replays if any(g.affected for g in r.shown)]),
        row("clips with a warning", [r for r in replays if any(g.warnings.codes for g in r.shown)]),
        row(
            "clips with a grade above I",
            [r for r in replays if any((g.house_brackmann or 1) > 1 for g in r.shown)],
        ),
        Row(
            f"{given}: the exercise videos' grades", str(exercises), "I", met=set(exercises) == {1}
        ),
        Row(f"{given}: no grade", ", ".join(f"{n} {why}" for why, n in refusals.most_common())),
    ]


def run() -> list[Row]:
    if not (found := clips()):
        return [Row("skipped", "set HEMIFACE_FOOTAGE: see tools/evaluate/footage.py")]
    by_side = zip(*filmed.on_every_core(_replays, found), strict=True)
    names = ("no side", "left given", "right given")
    rows = [row for name, each in zip(names, by_side, strict=True) for row in _rows(name, [*each])]
    return [Row("clips", str(len(found))), *rows]
