"""How soon onsets and events are told at 30 frames a second, and how many onsets are false.

A delay runs from the true start to the capture of the frame on which it is told. The time that the
analysis takes comes on top.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np

from hemiface.face.analysis.result import Result
from hemiface.live.capture.video import Video
from tools.bench.table import Row
from tools.evaluate import filmed
from tools.evaluate.flags import replay
from tools.parts import some
from tools.paths import REAL
from tools.scorecard import data
from tools.simulate import draw_patient, draw_scene, everyday, true_events
from tools.simulate.families import Split, alternating
from tools.simulate.patient import Kind

PATIENTS, SECONDS, FPS = 8, 45, 30.0
_KINDS: tuple[Kind, ...] = ("healthy", "healthy", "flaccid", "synkinetic")
_IN_TIME_S = 2 / FPS
_BLINK_S = 0.3  # an onset this soon after a blink began is that blink's
_MOVEMENT_ONSETS = {
    "brow_raise": "brow_rise",
    "smile_closed": "corner_pull",
    "smile_open": "corner_pull",
}
# Model-labelled from sheets of every frame's eyes, before the detector was run on these clips: the
# first frame in which the lids are seen to fall. Partial blinks count, and one quick closure.
_LABELS = {
    "p04-4": (28, 36, 74, 86, 125, 137),
    "p36-demo3_video": (
        *(34, 65, 122, 146, 157, 196, 232, 269, 277, 301, 308, 323, 356, 383, 400, 417, 424),
        *(483, 535, 540, 599),
    ),
    "p30-face": (34, 41, 79, 128),
    "p25-face2": (194, 364, 470, 650),
}


class Score(NamedTuple):
    delays_s: list[float]  # one for each true blink; infinite if it had no onset
    false: int
    minutes: float


def score(results: Sequence[Result], starts_s: Sequence[float], early_s: float = 0.0) -> Score:
    """Both eyes' onsets of one blink count once. `early_s` allows for a label that is late."""
    told_s = [r.t_s for r in results if any(onset.label == "blink" for onset in r.onsets)]
    delays_s = [
        min((t - start for t in told_s if -early_s <= t - start <= _BLINK_S), default=np.inf)
        for start in starts_s
    ]
    stray_s = [t for t in told_s if not any(-early_s <= t - s <= _BLINK_S for s in starts_s)]
    false = int((np.diff([-np.inf, *stray_s]) > _BLINK_S / 2).sum())
    return Score(delays_s, false, results[-1].t_s / 60)


def _simulated(split: Split, seed: int) -> tuple[Score, dict[str, list[float]]]:
    """Someone who talks, smiles, eats, looks about and turns. Also the other events' delays."""
    patient = draw_patient(seed, split, kind=_KINDS[seed // 2 % 4], heads=alternating(seed))
    script = everyday(seed, SECONDS)
    results = replay(filmed.video(patient, script, draw_scene(seed), FPS))
    true = [each for each in true_events(patient, script) if each.onset_s < SECONDS - _BLINK_S]
    delays_s: dict[str, list[float]] = defaultdict(list)
    for truth in true:
        during = [r for r in results if 0 <= r.t_s - truth.onset_s <= truth.duration_s + _BLINK_S]
        same = (truth.kind, truth.side)
        told: dict[str, list[Result]] = {}
        told[truth.kind] = [r for r in during if any((e.kind, e.side) == same for e in r.events)]
        if truth.kind == "movement" and (label := _MOVEMENT_ONSETS.get(truth.label)):
            told[label] = [r for r in during if any(o.label == label for o in r.onsets)]
        for name, found in told.items():
            delays_s[name].append(found[0].t_s - truth.onset_s if found else np.inf)
    return score(results, sorted({e.onset_s for e in true if e.kind == "blink"})), delays_s


def _real(clip: data.Clip) -> Score:
    """A blink began between its first frame and the one before, so that frame and the next are in
    time."""
    with closing(Video.from_file(clip.path)) as video:
        results = replay(filmed.traced(video))
    starts_s = [results[frame].t_s - 0.5 / FPS for frame in _LABELS[clip.name]]
    return score(results, starts_s, early_s=1 / FPS)


def _rows(faces: str, scores: Sequence[Score]) -> list[Row]:
    delays_s = np.concatenate([each.delays_s for each in scores])
    false, minutes = sum(each.false for each in scores), sum(each.minutes for each in scores)
    in_time = delays_s <= _IN_TIME_S
    return [
        Row(
            f"{faces}: blinks with an onset within two frames",
            f"{in_time.mean():.1%} ({in_time.sum()} of {len(in_time)})",
            "90%",
            met=bool(in_time.mean() >= 0.9),
        ),
        Row("  median delay", f"{1000 * np.median(delays_s):.0f} ms"),
        Row(
            "  false onsets a minute",
            f"{false / minutes:.2f} ({false} in {minutes:.1f} minutes)",
            "under 1",
            met=false / minutes < 1,
        ),
    ]


def run(split: Split = "test") -> list[Row]:
    done = filmed.on_every_core(partial(_simulated, split), range(1800, 1800 + some(PATIENTS)))
    rows = _rows("simulated", [each for each, _ in done])
    for name in ("brow_rise", "corner_pull", "blink", "movement", "involuntary"):
        delays_s = np.array([s for _, each in done for s in each[name]])
        if len(told_s := delays_s[np.isfinite(delays_s)]):
            median_ms, late_ms = 1000 * np.percentile(told_s, (50, 90))
            what = "onset" if name in _MOVEMENT_ONSETS.values() else "event"
            measured = (
                f"{median_ms:.0f} and {late_ms:.0f} ms ({len(told_s)} of {len(delays_s)} told)"
            )
            rows.append(Row(f"  {name} {what}: median and 90th percentile", measured))
    if not (REAL / "footage").is_dir():
        return [*rows, Row("real clips: skipped", "see docs/accuracy.md")]
    clips = [clip for clip in data.clips() if clip.name in _LABELS]
    return rows + _rows(
        f"{len(clips)} real clips, model-labelled", filmed.on_every_core(_real, clips)
    )
