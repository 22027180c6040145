"""Fit the two networks that name poses, and write them with their card.

python -m tools.train.poses
"""

import csv
import json
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from hemiface.clinic.logic.series import Faces, measure_series
from hemiface.face.account import recognise
from hemiface.face.account.recognise import MOVES, STILLS, Network, Recognised
from hemiface.face.account.takes import size
from hemiface.face.measures.measurer import FaceMeasurer
from hemiface.face.measures.motion import motion
from hemiface.face.measures.values import Measures
from hemiface.face.tables.movements import family
from hemiface.live.capture.photo import read_photo
from hemiface.vocabulary import MOVEMENTS, SIDES, Movement, Side
from tools.evaluate import filmed, real, traces
from tools.paths import DATA, REAL
from tools.simulate import Gaze, Move, Patient, Spasm, truth_of
from tools.simulate.muscles import controls_at
from tools.simulate.script import Act, Frown, OneSided, Yawn
from tools.train import cohort

_PATIENTS, _RENDERED = 240, 120
_UNITS, _STEPS, _BATCH, _DECAY = 32, 4000, 192, 3e-5
_REAL_SHARE, _HELD_OUT_EVERY = 0.3, 4
_POSES = [pose for pose in MOVEMENTS if pose not in ("rest", "sentence")]
# The columns of `moving_sides` that make each of `MOVES`. Faces differ in what else joins in.
_MAKES = ([0], [1], [2, 3], [3], [4], [5], [0, 1, 5, 6, 7], [1])


class Example(NamedTuple):
    person: str
    real: bool
    shown: Recognised
    seen: Measures
    rest: Measures | None = None
    side: Side | None = None  # the weak one, or the one that twitches


def _acts(
    patient: Patient, rng: np.random.Generator
) -> Iterator[tuple[Recognised, list[Act], Side | None]]:
    def some(low: float, high: float) -> float:
        return float(rng.uniform(low, high))

    side, weak = SIDES[rng.integers(2)], patient.side
    for pose in _POSES * 2:
        yield family(pose), [Move(0, 2, pose, some(0.4, 1.2), some(0, 2.2))], weak
    laugh = [Move(0, 2, "smile_open"), Yawn(1 - some(0.2, 0.5), 2)]
    yield "smile_closed", laugh, weak
    yield "grimace", [Frown(0, 2, some(0.5, 1.6))], weak
    yield "grimace", [Yawn(0, 2)], weak
    yield None, [Gaze(0, 2, 0, -some(0, 35))], weak
    for _ in range(2):
        size_mm = some(2, 11 if weak else 6.5)
        yield None, [Spasm(0, 2, weak or side, size_mm, some(0, 0.6) * size_mm)], weak
    for pose in () if weak else ("brow_raise", "eyes_gentle", "eyes_tight", "smile_closed") * 2:
        yield family(pose), [OneSided(0, 2, pose, side, 1, some(0, 0.3))], None


def _acted(number: int) -> list[Example]:
    """As a perfect tracker would see it."""
    patient, rng = cohort.patient(number, "train"), np.random.default_rng([number, 5])
    scene, measurer = cohort.shots(number, "train")[0][1], FaceMeasurer()

    def seen(acts: Sequence[Act]) -> Measures:
        face = truth_of(
            patient, controls_at(patient, acts, 1.0), replace(scene, occluders=())
        ).face()
        return measurer.measure(face, learn=not acts)

    rest, name = seen([]), f"simulated {number}"
    made = [
        Example(name, False, s, seen(acts), rest, side) for s, acts, side in _acts(patient, rng)
    ]
    return [Example(name, False, "rest", rest), *made]


def _photographed(person: str, is_real: bool, faces: Faces, side: Side | None) -> list[Example]:
    series = measure_series(faces)
    return [
        Example(person, is_real, family(pose), seen, series["rest"], side)
        for pose, seen in series.items()
    ]


def _single(path: Path, pose: Movement) -> Example:
    face = filmed.cached(("photo", path.name), lambda: filmed.series({pose: read_photo(path)})[0])
    return Example(path.name, True, pose, FaceMeasurer().measure(face))


def examples() -> list[Example]:
    numbers = sorted(range(_PATIENTS), key=lambda n: cohort.patient(n, "train").head)
    found = [e for n in numbers for e in filmed.cached(("acted", n), partial(_acted, n))]
    for n in range(_RENDERED):
        patient = cohort.patient(n, "train")
        faces = cohort.tracked(patient, cohort.training_shots(n))
        found += _photographed(f"simulated {n}", False, faces, patient.side)
    for n, faces in enumerate([*traces.healthy_people(DATA), *real.london_smiles()]):
        found += _photographed(f"sitter {n}", True, faces, None)
    found += (_single(path, "rest") for path in sorted((DATA / "canada").glob("*.jpg")))
    with Path(__file__).with_name("fairface_poses.csv").open(encoding="utf-8") as file:
        for line in csv.DictReader(text for text in file if not text.startswith("#")):
            pose = cast(Movement, line["pose"])
            found.append(_single(REAL / "fairface/train" / f"{line['photo']}.jpg", pose))
    return [each for each in found if each.seen.status == "ok"]


def _move(each: Example) -> tuple[int, list[list[float]]] | None:
    """A movement that is too small to count teaches nothing."""
    if each.rest is None or each.shown == "rest":
        return None
    moved = motion(each.seen, each.rest)
    if each.shown in recognise.FAMILIES and not size(each.shown, moved) >= 0.7:
        return None
    return MOVES.index(each.shown), recognise.moving_sides(moved, each.side)


def _still(each: Example) -> tuple[int, list[list[float]]] | None:
    shown = "rest" if each.shown == "brow_raise" else each.shown
    if shown not in STILLS:
        return None
    if each.rest and shown != "rest" and not size(shown, motion(each.seen, each.rest)) >= 1.2:
        return None
    return STILLS.index(shown), recognise.still_sides(each.seen)


def _vary_moves(x: NDArray, labels: NDArray, rng: np.random.Generator) -> NDArray:
    """Other habits, a head's frame that slips, the tracker's noise, and hidden regions."""
    count, makes = len(x), np.array([np.isin(range(8), own) for own in _MAKES])[labels]
    gains = rng.uniform(0.3, 1.4, (count, 8)) * (rng.random((count, 8)) > 0.2)
    gains = np.where(makes, rng.uniform(0.8, 1.2, (count, 8)), gains)
    gains[:, 1] = np.minimum(gains[:, 1], np.where(labels == 2, 1.4, 1))
    x[..., :8] = x[..., :8] * gains[:, None] + rng.normal(0, 0.4, (count, 2, 8))
    x[..., :8] += rng.normal(0, 1.1, (count, 1, 1)) * (0, 0, 1, 0, 1, -1, 0, -1)
    x[..., 3] += rng.normal(0, 0.9, (count, 1)) * (1, -1)
    x[..., 0] += rng.normal(0, 0.8, (count, 1))
    # Half are given no side, and some healthy faces are given one.
    wrongly = (x[..., 8].sum(axis=1) == 0) & (labels != len(MOVES) - 1)
    x[wrongly, rng.integers(2, size=wrongly.sum()), 8] = 1
    x[..., 8] *= rng.random((count, 1)) < 0.5
    for mark, hidden in ((9, [0]), (10, [1]), (11, [2, 3, 4, 5, 6])):
        gone = (rng.random((count, 1)) < 0.08) & (rng.random((count, 2)) < 0.7)
        gone[makes[:, hidden].any(axis=1) & gone.all(axis=1)] = False
        x[..., hidden] = np.where(gone[..., None], np.nan, x[..., hidden])
        x[..., mark] = np.isnan(x[..., hidden[0]])
    return x


def _vary_stills(x: NDArray, labels: NDArray, rng: np.random.Generator) -> NDArray:
    x[..., :5] += rng.normal(0, (0.3, 1.5, 0.5, 0.5, 0.3), (len(x), 1, 5))
    x[..., :5] += rng.normal(0, 0.3, (len(x), 2, 5))
    x[..., 0] *= np.where(labels == 1, rng.uniform(0.5, 1.1, len(x)), 1)[:, None]  # as in a laugh
    for mark, hidden, needed in ((5, [0], labels == 2), (6, [1, 2, 3, 4], labels % 2 == 1)):
        gone = (rng.random(len(x)) < 0.08) & ~needed
        x[np.ix_(gone, (0, 1), hidden)] = np.nan
        x[..., mark] = np.isnan(x[..., hidden[0]])
    return x


Vary = Callable[[NDArray, NDArray, np.random.Generator], NDArray]


def _fit(sides: NDArray, labels: NDArray, is_real: NDArray, vary: Vary) -> Network:
    """By Adam, on fresh variations of the examples, drawn so that each class weighs the same."""
    rng, classes = np.random.default_rng(0), labels.max() + 1
    group = 2 * labels + is_real
    chances = np.where(is_real, _REAL_SHARE, 1 - _REAL_SHARE) / np.bincount(group)[group]
    chances /= np.bincount(labels, chances)[labels] * classes
    plain = np.nan_to_num(sides).reshape(-1, sides.shape[2])
    mean, spread = np.tile(plain.mean(axis=0), 2), np.tile(np.maximum(plain.std(axis=0), 1), 2)
    shapes = (len(mean), _UNITS), (_UNITS,), (_UNITS, classes), (classes,)
    weights = [rng.normal(0, 0.2, shape) for shape in shapes]
    moments = [np.zeros((2, *shape)) for shape in shapes]
    drawn = rng.choice(len(labels), (_STEPS, _BATCH), p=chances)
    for step, batch in enumerate(drawn):
        varied = np.nan_to_num(vary(sides[batch], labels[batch], rng))
        x = (np.vstack([varied, varied[:, ::-1]]).reshape(2 * _BATCH, -1) - mean) / spread
        units = np.tanh(x @ weights[0] + weights[1])
        summed = units[:_BATCH] + units[_BATCH:]
        wrong = softmax(summed @ weights[2] + weights[3], axis=1) - np.eye(classes)[labels[batch]]
        back = np.tile(wrong @ weights[2].T, (2, 1)) * (1 - units**2)
        gradients = x.T @ back, back.sum(axis=0), summed.T @ wrong, wrong.sum(axis=0)
        for weight, moment, gradient in zip(weights, moments, gradients, strict=True):
            slope = gradient / _BATCH + _DECAY * weight
            moment += [0.1 * (slope - moment[0]), 0.01 * (slope**2 - moment[1])]
            weight -= 0.01 * (1 - step / _STEPS) * moment[0] / (np.sqrt(moment[1]) + 1e-8)
    hidden = weights[0] / spread[:, None]
    return Network(hidden, weights[1] - mean @ hidden, weights[2], weights[3])


def _trained(found: list[Example], read: Callable, vary: Vary) -> tuple[Network, str]:
    """The network of all examples, and how one that never saw a quarter of the people names
    theirs."""
    usable = [(each, *row) for each in found if (row := read(each))]
    labels, sides = (np.array([row[n] for row in usable]) for n in (1, 2))
    is_real = np.array([each.real for each, *_ in usable])
    out = np.array([zlib.crc32(e.person.encode()) % _HELD_OUT_EVERY == 0 for e, *_ in usable])
    trial = _fit(sides[~out], labels[~out], is_real[~out], vary)
    right = np.array([trial.logits(each.tolist()).argmax() for each in sides]) == labels
    shares = (f"{right[c].sum()} of {c.sum()}" for c in (out & is_real, out & ~is_real))
    return _fit(sides, labels, is_real, vary), " | ".join(shares)


_CARD = """# poses.json

Two networks of {units} units each. One names a movement from rest, and the other the pose of a
photo by itself. Each sums over the face and its mirror image, so neither favours a side.

They learn from the measures of simulated patients (with synkinesis, winks, spasms, laughs, frowns
and yawns) and of real healthy people: the London Set and the Young Adult White Faces (DeBruine &
Jones, CC BY), ten people of the Auto-eFACE project (MIT), and model-labelled photos of FairFace
(Kärkkäinen and Joo 2021, CC BY 4.0). No real patient is among them.

```
python -m tools.train.poses
```

Named rightly, by networks that were fitted without these people. The saved ones learnt from all.

| | real | simulated |
|---|---|---|
| a movement from rest | {moves} |
| a photo by itself | {stills} |
"""


def main() -> None:
    found = examples()
    fitted = {
        "moves": _trained(found, _move, _vary_moves),
        "stills": _trained(found, _still, _vary_stills),
    }
    weights = {name: [part.round(4).tolist() for part in net] for name, (net, _) in fitted.items()}
    recognise.MODEL.write_text(json.dumps(weights, separators=(",", ":")) + "\n", encoding="utf-8")
    card = _CARD.format(units=_UNITS, **{name: told for name, (_, told) in fitted.items()})
    recognise.MODEL.with_suffix(".md").write_text(card, encoding="utf-8")
    print(card)


if __name__ == "__main__":
    main()
