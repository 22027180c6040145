"""Pictures of the examination's screens."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from hemiface.clinic.ui.exam.window import ExamWindow
from tools.samples.rehearsal import PATIENT, Rehearsal
from tools.screenshots.taking import save, settle
from tools.simulate import Scene


def _shoot(path: Path, wanted: Callable[[ExamWindow], object]) -> None:
    def director(rehearsal: Rehearsal) -> Iterator[object]:
        yield from rehearsal.until(lambda: wanted(rehearsal.window))
        yield None
        settle()
        save(rehearsal.window, path)

    with TemporaryDirectory() as folder:
        scene = Scene((640, 480), face_px=220)
        Rehearsal(PATIENT, Path(folder, "session"), scene, "SIM-07").run(director)


def prompt(path: Path) -> None:
    _shoot(path, lambda w: w.state.prompt.movement == "smile_open" and w.state.prompt.held > 0.5)
