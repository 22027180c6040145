"""Where the real photos and clips are, and what is known of them.

They lie outside the repository, under `tools.paths.REAL`. Only their names and labels are here.
"""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools.paths import DATA, REAL, cache_dir

_LABELS = Path(__file__).parent / "labels"
_SEQUENCE = "oodlbee/paresis_detection/temp/temp_video_20240121_102104.mp4"


class MissingDataError(Exception):
    """A part's photos or clips are not on this machine."""


def folder(name: str) -> Path:
    if not (path := REAL / name).is_dir():
        raise MissingDataError(f"{path} is missing: see tools/scorecard/README.md")
    return path


def labels(name: str) -> list[dict[str, str]]:
    """The lines of one of our tables of labels, without its comments."""
    lines = (_LABELS / f"{name}.csv").read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(line for line in lines if not line.startswith("#")))


def prepared(name: str, write: Callable[[Path], object]) -> Path:
    """An input that is made once and kept. It appears only when it is whole."""
    path = cache_dir("scorecard-inputs") / name
    if not path.exists():
        partial = path.with_stem(f"{path.stem}-partial")
        write(partial)
        partial.replace(path)
    return path


@dataclass(frozen=True)
class Clip:
    """Real video of someone who is presumed healthy."""

    path: Path
    person: str
    kind: str  # ordinary, small_face, eyes_only, hands_on_face or exercises
    seconds: float

    @property
    def name(self) -> str:
        return f"{self.person}-{self.path.stem[:24].replace(' ', '_')}"

    def linked(self) -> Path:
        """The clip under its own `name`, for several clips are called face.mp4."""
        return prepared(self.name + self.path.suffix, lambda link: link.symlink_to(self.path))


def clips() -> list[Clip]:
    root = folder("footage")
    with (DATA / "footage.csv").open(newline="", encoding="utf-8") as file:
        listed = [
            Clip(
                root / line["repository"] / line["path"],
                line["person"],
                line["kind"],
                float(line["seconds"]),
            )
            for line in csv.DictReader(file)
        ]
    return [*listed, Clip(root / _SEQUENCE, "oodlbee", "exercises", 32)]
