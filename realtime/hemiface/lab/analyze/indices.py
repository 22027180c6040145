"""The four indices over time, as a picture."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from msgspec.structs import astuple

from hemiface.face.event import Event
from hemiface.face.measures.row import INDEX_NAMES
from hemiface.face.measures.values import Measures

MAX_POINTS = 4096  # more than the plot has pixels across


class IndexSeries:
    """Times with the published and corrected indices, in bounded memory: as it fills, neighbours
    merge into their peak."""

    def __init__(self) -> None:
        self._rows: list[np.ndarray] = []
        self._stride = 1
        self._count = 0

    def add(self, t_s: float, measures: Measures) -> None:
        row = np.array([t_s, *astuple(measures.index), *astuple(measures.corrected)])
        if self._count % self._stride:
            self._rows[-1] = np.fmax(self._rows[-1], row)
        else:
            if len(self._rows) == MAX_POINTS:
                self._rows = list(np.fmax(self._rows[::2], self._rows[1::2]))
                self._stride *= 2
            self._rows.append(row)
        self._count += 1

    def array(self) -> np.ndarray:
        return np.reshape(self._rows, (-1, 9))


def plot_indices(
    path: Path, title: str, series: np.ndarray, flags: Iterable[Event] = (), photos: bool = False
) -> None:
    from matplotlib.figure import Figure  # takes half a second, which only plotting should pay
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(11, 7), dpi=110)
    figure.subplots_adjust(left=0.08, right=0.98, top=0.88, bottom=0.08, hspace=0.2)
    axes = dict(zip(INDEX_NAMES, figure.subplots(4, sharex=True), strict=True))
    style = "o" if photos else "-"
    for column, (name, axis) in enumerate(axes.items(), 1):
        x = series[:, 0]
        axis.plot(x, series[:, column], style, color="#9aa5b1", lw=1, label="as published")
        axis.plot(x, series[:, column + 4], style, color="#0072b2", lw=1.5, label="pose-corrected")
        axis.set_ylabel(name.capitalize())
        axis.set_ylim(bottom=0)
        axis.spines[["top", "right"]].set_visible(False)
        axis.grid(axis="y", color="#e6e9ed")
    for flag in flags:
        end_s = flag.onset_s + flag.duration_s
        for name in axes.keys() & {"global", flag.region}:  # the cheek and chin have no index
            axes[name].axvspan(flag.onset_s, end_s, color="#e69f00", alpha=0.3, lw=0, label="flag")
    if photos:
        axes["mouth"].xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes["mouth"].set_xlabel("Photo, in the order of frames.csv" if photos else "Time (s)")
    handles, labels = axes["global"].get_legend_handles_labels()
    figure.legend(handles[:3], labels[:3], loc=(0.6, 0.89), ncols=3, frameon=False)
    figure.suptitle(f"Asymmetry index: {title}", x=0.08, ha="left", parse_math=False)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in a script the font lacks
        figure.savefig(path)
