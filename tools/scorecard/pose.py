"""Healthy people who turn and nod: their millimetres should not follow the head.

Each clip is played to and fro for half a minute, in which a lens can be learnt, and is judged on
one more playing. People do lift their brows as they nod, so that figure never reaches zero.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from math import isnan, nan
from pathlib import Path

import av
import numpy as np
from scipy.stats import theilslopes

from tools.scorecard import data
from tools.scorecard.data import Clip
from tools.scorecard.program import Analysis, Line, Run, number
from tools.scorecard.rows import Case, Figure, Row, outcome_of

_LEARNING_S, _MOST_PX = 30, 960
_EVERY = 2  # frames
_WIDE_DEG = 15  # In a clip that moves less, the slope is mostly its expressions.


@dataclass(frozen=True)
class Check:
    """A measure that should stay as it is while one angle of the head changes."""

    title: str
    people: tuple[str, ...]
    angle: str
    degrees: float
    measure: Callable[[Line], float]
    most_mm: float


_CHECKS = (
    Check(
        "A healthy mouth's tilt for 25° of yaw",
        ("p03", "p16", "p31", "p34", "p35", "p36", "p37"),
        "yaw_deg",
        25,
        lambda line: number(line, "corner_left_mm") - number(line, "corner_right_mm"),
        0.7,
    ),
    Check(
        "A brow's change for a nod of 15°",
        ("p04", "p33", "p34", "p35", "p36", "p37"),
        "pitch_deg",
        15,
        lambda line: (number(line, "brow_left_mm") + number(line, "brow_right_mm")) / 2,
        1.0,
    ),
)


def _to_and_fro(clip: Clip) -> Path:
    def write(path: Path) -> None:
        with av.open(str(clip.path)) as source, av.open(str(path), "w") as video:
            given = source.streams.video[0]
            scale = min(1, _MOST_PX / max(given.width, given.height))
            width, height = (2 * round(px * scale / 2) for px in (given.width, given.height))
            pictures = [
                frame.reformat(width, height, "yuv420p").to_ndarray()
                for frame in islice(source.decode(given), 0, None, _EVERY)
            ]
            rate = round((given.average_rate or 30) / _EVERY)
            options = {"preset": "ultrafast", "crf": "16"}
            stream = video.add_stream("libx264", rate, options, width=width, height=height)
            played = cycle([*pictures, *pictures[-2:0:-1]])
            for picture in islice(played, _LEARNING_S * rate + len(pictures)):
                video.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "yuv420p")))
            video.mux(stream.encode())

    return data.prepared(f"to-and-fro-{clip.name}.mp4", write)


def _case(check: Check, clip: Clip, analysis: Analysis) -> Case:
    lines = [line for line in analysis.frames if number(line, "t_s") >= _LEARNING_S]
    pairs = [(check.measure(line), number(line, check.angle)) for line in lines]
    measured = np.array([pair for pair in pairs if not isnan(sum(pair))])
    mm = check.degrees * theilslopes(*measured.T).slope if 2 * len(measured) > len(lines) else nan
    outcome = outcome_of(answered=not isnan(mm), right=abs(mm) <= check.most_mm)
    values = {"mm": mm, "deg": nan if isnan(mm) else np.ptp(measured[:, 1])}
    return Case(clip.name, clip.person, outcome, f"{mm:+.1f} mm", [clip.path], values=values)


def _size(
    of: Callable[[list[float]], float], least_deg: float = 0.0
) -> Callable[[Sequence[Case]], float]:
    def figure(cases: Sequence[Case]) -> float:
        sizes = [abs(case.values["mm"]) for case in cases if case.values["deg"] >= least_deg]
        return float(of(sizes)) if sizes else nan

    return figure


def rows(run: Run) -> Iterator[Row]:
    people = {"p34"} if run.quick else {person for check in _CHECKS for person in check.people}
    clips = [clip for clip in data.clips() if clip.person in people and run.wants(clip.person)]
    analysed = list(zip(clips, run.analyze([*map(_to_and_fro, clips)]), strict=True))
    for check in _CHECKS:
        cases = [_case(check, *each) for each in analysed if each[0].person in check.people]
        mean = Figure("mean, mm", _size(np.mean), "{:.1f}", most=check.most_mm)
        wide = Figure(f"of those who move {_WIDE_DEG}°", _size(np.mean, _WIDE_DEG), "{:.1f}")
        yield Row(check.title, cases, [mean, wide, Figure("largest, mm", _size(max), "{:.1f}")])
