"""Fit the model of evidence's few parameters, and check its calibration on people left out.

python -m tools.train.evidence

It prints the values for `hemiface.face.account.evidence`. The healthy are real, and the patients
are made from real footage and photos.
"""

from collections import defaultdict
from collections.abc import Iterator, Set
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import stats

from hemiface.face.account import evidence
from hemiface.face.account.evidence import LEANING, LEANS, SOURCES, Evidence
from hemiface.face.account.observations import Observation, Source
from hemiface.face.analysis.analyzer import Analyzer
from hemiface.live.capture.photo import read_photo
from hemiface.live.capture.video import Video
from hemiface.vocabulary import MOVEMENTS, REGIONS, SIDES, Side
from tools.evaluate import filmed, real, traces
from tools.paths import DATA
from tools.patients import sittings
from tools.scorecard import data
from tools.scorecard.rows import held_out
from tools.train.cohort import performance

_SCALES = np.arange(0.01, 0.3, 0.01)
_BINS = (0, 0.02, evidence.SUSPECTED, evidence.SURE, 0.9, 1.001)


class Sitting(NamedTuple):
    """What one person showed, and their weak side."""

    person: str
    observations: list[Observation]
    side: Side | None = None


def trace(path: Path) -> filmed.Trace:
    return filmed.cached(("clip", str(path)), lambda: filmed.traced(Video.from_file(path)))


def _filmed(path: Path) -> list[Observation]:
    analyzer = Analyzer()
    for t_s, face in trace(path):
        analyzer.step(face, t_s)
    analyzer.finish()
    return analyzer.last_unprompted.performance.observations


def ever_said(path: Path) -> Set[object]:
    """Each side, warning and grade above I that the monitor would show at any moment of a clip."""
    analyzer = Analyzer()
    grades = {analyzer.step(face, t_s).grade for t_s, face in trace(path)}
    said = {each for g in grades for each in (g.affected, g.house_brackmann, *g.warnings.codes)}
    return said - {None, 1, "several_faces", "mirror_changed"}


def _photographed(folder: Path) -> list[Observation]:
    paths = {pose: path for pose in MOVEMENTS if (path := folder / f"{pose}.jpg").exists()}
    faces = filmed.cached(
        ("photos", str(folder)), lambda: filmed.series({m: read_photo(p) for m, p in paths.items()})
    )
    return performance(dict(zip(paths, faces, strict=True))).observations


def every_sitting() -> Iterator[Sitting]:
    for number, faces in enumerate([*traces.healthy_people(DATA), *real.london_smiles()]):
        yield Sitting(f"sitter {number}", performance(faces).observations)
    for clip in data.clips():
        yield Sitting(clip.person, _filmed(clip.path))
    for film in sittings.examinations():
        yield Sitting(film.truth.person, _filmed(film.video()), film.truth.side)
    for person in sittings.photographed():
        yield Sitting(person, _photographed(sittings.photos(person)), sittings.some_side(person))


def _log_likelihood(seen: list[list[Observation]], scale: float) -> float:
    """Of healthy people's observations of one region, each person having a lean of their own."""
    prior = evidence.student(LEANS, scale)
    each = (np.prod([evidence.likelihood(one) for one in own], axis=0) for own in seen if own)
    return float(sum(np.log(chances @ prior / prior.sum()) for chances in each))


def fit(healthy: list[Sitting]) -> None:
    differences: dict[Source, list[float]] = defaultdict(list)
    for region in REGIONS:
        seen = [evidence.counted(each.observations, region) for each in healthy]
        seen = [[one for one in own if one.source != "rest"] for own in seen]
        best = _SCALES[np.argmax([_log_likelihood(seen, scale) for scale in _SCALES])]
        count = sum(map(bool, seen))
        has = LEANING[region].healthy
        print(f"{region}: lean {best:.2f} in {count} sittings; the model has {has}")
        for own in seen:
            for source in SOURCES:
                differences[source] += np.diff([o.lean for o in own if o.source == source]).tolist()
    for source, steps in differences.items():
        if len(steps) >= 5:
            spread = stats.median_abs_deviation(steps, scale="normal") / np.sqrt(2)
            print(
                f"{source}: spread {spread:.2f}, error included, in {len(steps)} repeats; "
                f"the model has {SOURCES[source].spread} without"
            )


def calibration(left_out: list[Sitting]) -> None:
    said = np.array([[Evidence(each.observations).weak(s) for s in SIDES] for each in left_out])
    true = np.array([[each.side == side for side in SIDES] for each in left_out])
    print("Probability that a side is weak | sides | mean said | truly weak")
    for low, high in pairwise(_BINS):
        if (within := (said >= low) & (said < high)).any():
            shares = f"{said[within].mean():.0%} | {true[within].mean():.0%}"
            print(f"{low:.2f} to {min(high, 1):.2f} | {within.sum()} | {shares}")


def main() -> None:
    found = list(every_sitting())
    fit([each for each in found if each.side is None and not held_out(each.person)])
    calibration([each for each in found if held_out(each.person)])
    wrong = {clip.name: said for clip in data.clips() if (said := ever_said(clip.path))}
    print(f"Healthy clips with a finding at any moment: {len(wrong)} of {len(data.clips())}", wrong)


if __name__ == "__main__":
    main()
