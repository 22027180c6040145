"""Left-right differences on real photos, against points that people placed on them.

The palsy photos are the `palda_dataset/peripheral` folder of github.com/nsourlos/palsy. They show
real patients: keep them outside the repository, name the folder in HEMIFACE_PALSY, and publish only
totals.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from hemiface.clinic.study.statistics import bootstrap
from hemiface.live.capture.photo import read_photo
from hemiface.tracking.face import Face
from hemiface.tracking.landmarks import rows
from hemiface.tracking.patches import EYE_DISTANCE_MM
from hemiface.tracking.tracker import Tracker
from tools.bench.table import Row, print_table
from tools.evaluate import london
from tools.evaluate.peers import PEERS, Track
from tools.evaluate.stats import mean_error, slope
from tools.paths import cache_dir

OURS = "Hemiface"
MEASURES = ("corner", "fissure", "brow")
_LEAST_SLOPES, _MOST_SLOPE, _MOST_ERRORS_MM = (0.95, 0.90, 0.90), 1.1, (1.5, 1.0, 1.4)
_LEAST_MEASURED = 0.9

# For each name, the numbers whose mean it is in a set's own layout, on the patient's (left, right).
Layout = dict[str, list[list[int]]]
_IN_68: Layout = {
    "eye_outer": [[45], [36]],
    "eye_inner": [[42], [39]],
    "lid_upper": [[43, 44], [37, 38]],
    "lid_lower": [[46, 47], [40, 41]],
    "brow": [[23, 24, 25], [18, 19, 20]],
    "corner": [[54], [48]],
}
_IN_LONDON: Layout = {
    "eye_outer": [[27], [18]],
    "eye_inner": [[23], [22]],
    "lid_upper": [[25], [20]],
    "lid_lower": [[32], [29]],
    "brow": [[79, 80], [73, 74]],
    "corner": [[93], [87]],
}
_POINTS = tuple(_IN_68)


@dataclass(frozen=True)
class Photo:
    path: Path
    true_mm: NDArray[np.float64]


def differences(points: NDArray) -> NDArray[np.float64]:
    """Left minus right across the eyes' line, from `_POINTS` shaped (side, point, xy)."""
    dx, dy = points[0, :2].mean(axis=0) - points[1, :2].mean(axis=0)
    heights = points @ (dy, -dx) * EYE_DISTANCE_MM / (dx * dx + dy * dy)
    _, _, upper, lower, brow, corner = heights[0] - heights[1]
    return np.array([corner, upper - lower, brow])


def measure(face: Face | None) -> NDArray[np.float64]:
    """The three differences, each NaN unless its region is clear on both sides."""
    if face is None:
        return np.full(3, np.nan)
    clear = (np.array(face.sight) == "ok").all(axis=0)[::-1]
    return np.where(clear, differences(face.points[rows(*_POINTS), :2]), np.nan)


def palsy_photos(folder: Path) -> list[Photo]:
    photos = []
    for path in sorted(p for p in folder.iterdir() if p.suffix in (".jpg", ".png")):
        marked = np.load(path.with_suffix(".npy")).reshape(68, 2)
        stretch = np.array(read_photo(path).shape[1::-1]) / 900
        photos.append(_photo(path, marked * stretch, _IN_68))
    return photos


def london_photos() -> list[Photo]:
    return [
        _photo(london.FOLDER / f"{sitter}_rest.jpg", marked, _IN_LONDON)
        for sitter, marked in london.marked().items()
    ]


def run(folder: Path | None = None, plots: Path | None = None) -> list[Row]:
    trackers: dict[str, Track] = {OURS: Tracker("cpu").photo}
    trackers |= {name: peer() for name, peer in PEERS.items()}
    table = list(_london_rows(trackers))
    if folder is None and "HEMIFACE_PALSY" not in os.environ:
        return [Row("palsy photos", "not run: set HEMIFACE_PALSY to their folder"), *table]
    true, measured = _measure_all(
        palsy_photos(folder or Path(os.environ["HEMIFACE_PALSY"])), trackers
    )
    _plot(true, measured, (plots or cache_dir("plots")) / "palsy_photos.png")
    return [*_palsy_rows(true, measured), *table]


def _photo(path: Path, marked: NDArray, layout: Layout) -> Photo:
    return Photo(
        path, differences(np.stack([marked[layout[name]].mean(axis=1) for name in _POINTS], axis=1))
    )


def _measure_all(
    photos: list[Photo], trackers: dict[str, Track]
) -> tuple[NDArray, dict[str, NDArray]]:
    pictures = (read_photo(photo.path) for photo in photos)
    found = np.array([[measure(track(each)) for track in trackers.values()] for each in pictures])
    return np.array([photo.true_mm for photo in photos]), dict(
        zip(trackers, found.swapaxes(0, 1), strict=True)
    )


def _pairs(true: NDArray, measured: NDArray) -> list[tuple[NDArray, NDArray]]:
    """For each measure, the true and measured values of the photos that have both."""
    return [(t[~np.isnan(m)], m[~np.isnan(m)]) for t, m in zip(true.T, measured.T, strict=True)]


def _palsy_rows(true: NDArray, measured: dict[str, NDArray]) -> Iterator[Row]:
    half = len(true) // 2
    parts = {"all": slice(None), "tuning half": slice(half), "held-out half": slice(half, None)}
    for part, chosen in parts.items():
        for tracker, values in measured.items():
            title = f"palsy photos, {part} ({len(true[chosen])}), {tracker}"
            pairs = _pairs(true[chosen], values[chosen])
            share = float((~np.isnan(values[chosen]).any(axis=1)).mean())
            if tracker != OURS:
                slopes = " / ".join(f"{slope(*pair):.2f}" for pair in pairs)
                errors = " / ".join(f"{mean_error(*pair):.2f}" for pair in pairs)
                yield Row(
                    f"{title}: {' / '.join(MEASURES)}",
                    f"slope {slopes}; error {errors} mm; {share:.0%} measured",
                )
                continue
            yield Row(
                f"{title}: wholly measured", f"{share:.0%}", "90%", met=share >= _LEAST_MEASURED
            )
            for name, pair, least, most in zip(
                MEASURES, pairs, _LEAST_SLOPES, _MOST_ERRORS_MM, strict=True
            ):
                fit, error = bootstrap(slope, *pair), bootstrap(mean_error, *pair)
                within = least <= fit.value <= _MOST_SLOPE
                yield Row(
                    f"{title}: {name} slope", str(fit), f"{least} to {_MOST_SLOPE}", met=within
                )
                yield Row(
                    f"{title}: {name} error, mm", str(error), f"{most}", met=error.value <= most
                )


def _london_rows(trackers: dict[str, Track]) -> Iterator[Row]:
    photos, held_out = london_photos(), london.held_out()
    true, measured = _measure_all(photos, trackers)
    unseen = np.array([photo.path.name[:3] in held_out for photo in photos])
    for part, chosen in (("not trained on", unseen), ("trained on", ~unseen)):
        pairs = {name: _pairs(true[chosen], values[chosen]) for name, values in measured.items()}
        for number, name in enumerate(MEASURES):
            error = bootstrap(mean_error, *pairs[OURS][number])
            plain = {peer: float(mean_error(*pairs[peer][number])) for peer in PEERS}
            yield Row(
                f"London, {chosen.sum()} sitters {part}: {name} error, mm",
                str(error),
                "; ".join(f"{peer} {value:.2f}" for peer, value in plain.items()),
                met=error.value <= plain["Face Mesh"],
            )


def _plot(true: NDArray, measured: dict[str, NDArray], path: Path) -> None:
    """Means of fifths of the photos, so that no patient's own values are shown."""
    figure = Figure((12, 4), layout="constrained")
    for number, axes in enumerate(figure.subplots(1, 3)):
        for tracker, values in measured.items():
            x, y = _pairs(true, values)[number]
            fifths = np.array_split(x.argsort(), 5)
            label = f"{tracker}, slope {slope(x, y):.2f}"
            axes.plot(
                [x[k].mean() for k in fifths], [y[k].mean() for k in fifths], "o-", label=label
            )
        axes.axline((0, 0), slope=1, color="grey", linestyle=":", label="truth")
        axes.set(title=MEASURES[number], xlabel="true left minus right, mm", ylabel="measured, mm")
        axes.legend()
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    print_table("Real photos", run())
