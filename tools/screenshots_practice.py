"""Pictures of the practice screens, with a simulated patient and made-up weeks of practice.

python -m tools.screenshots_practice FOLDER   (every state of the patient's screen)
"""

import os
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from msgspec import structs
from PySide6.QtWidgets import QWidget

from hemiface.bus import messages
from hemiface.bus.client import Client
from hemiface.bus.server import Server
from hemiface.capture.frame import Frame
from hemiface.coaching.coach import Coach
from hemiface.coaching.programme import Exercise, Programme
from hemiface.coaching.programme_file import starter
from hemiface.measures.gauge import Gauge
from hemiface.pipeline.practice import PRACTICE, PracticeState
from hemiface.pipeline.preview import Previewer
from hemiface.sessions.places import patient_folder
from hemiface.ui.application import application
from hemiface.ui.practice.form import ProgrammeForm
from hemiface.ui.practice.progress import ProgressWindow
from hemiface.ui.practice.window import PracticeWindow
from tools.practice_weeks import write_weeks
from tools.simulate import (
    Function,
    Move,
    Occluder,
    Patient,
    Scene,
    Script,
    Synkinesis,
    heads,
    render,
    truths,
)

_CODE = "SIM-07"
_PROGRAMME = Programme(
    "Synkinesis",
    (
        Exercise("pucker", 5, 2, 1, 1.8, 4.0, quiet_eye_mm=1.5),
        Exercise("eyes_gentle", 1, 2, 1, quiet_mouth_mm=1.5),
    ),
)
_MOVES = (
    Move(6, 2.6, "pucker", 0.45, 0),
    Move(11, 2.6, "pucker", 0.8, 0),
    Move(16, 2.6, "pucker", 0.45, 0),
    Move(21, 2.6, "pucker", 0.45, 1.1),
    Move(29, 2.6, "pucker", 0.45, 0),
    Move(35, 2.6, "eyes_gentle", 1, 0),
)
# A name, a time, and the button that is held down for the picture.
_MOMENTS = (
    ("settling", 0.1, ""),
    ("introduction", 2, ""),
    ("ready", 5.8, "drawn"),
    ("holding", 7.5, ""),
    ("releasing", 8.8, ""),
    ("easing", 12.5, "half"),
    ("rest", 14.9, ""),
    ("joining", 22.6, ""),
    ("joining_drawn", 22.7, "drawn"),
    ("unseen", 27, ""),
    ("next", 34, ""),
    ("eyes", 37.7, "drawn"),
    ("summary", 39.5, ""),
)


def _turn() -> None:
    time.sleep(0.01)
    application().processEvents()


def _until(condition: Callable[[], object]) -> None:
    while not condition():
        _turn()
    _turn()


def _states() -> Iterator[tuple[str, QWidget]]:
    """The real window and coach, on the simulator's true points."""
    joins = (Synkinesis("eye", "pucker", 4.5),)
    patient = Patient(heads("train")[0], "left", Function(mouth=0.8), synkinesis=joins)
    scene = Scene((960, 720), 330, occluders=(Occluder("hand", start_s=26, end_s=28),))
    application()
    coach, gauge, moments = Coach(_PROGRAMME), Gauge(), list(_MOMENTS)
    with (
        closing(Server(secrets.token_hex(3))) as server,
        closing(Client(server.address, True)) as client,
    ):
        window = PracticeWindow(client, _PROGRAMME)
        window.show()
        for truth in truths(patient, Script(40, _MOVES), scene, 15):
            feedback = coach.step(gauge.measure(truth.face()), truth.t_s, "left")
            if not moments or truth.t_s < moments[0][1]:
                continue
            name, _, button = moments.pop(0)
            last = coach.repetitions[-1] if coach.repetitions else None
            state = PracticeState(feedback, last, t_s=truth.t_s)
            frame = Frame(render(patient, truth, scene), 0, truth.t_s, 0.0)
            server.retain(messages.MODE + PRACTICE.encode(), state)
            while window.state.t_s != truth.t_s:
                server.repeat()
                _turn()
            window.mirror.show_picture(*Previewer().make(frame, truth.face()))
            if button:
                getattr(window, button).click()
            yield name, window
            if button:
                getattr(window, button).click()
        window.close()


@contextmanager
def _weeks() -> Iterator[Path]:
    application()
    with TemporaryDirectory() as home, patch.dict(os.environ, HEMIFACE_HOME=home):
        write_weeks(_CODE)
        yield patient_folder(_CODE)


def exercise(path: Path) -> None:
    for name, window in _states():
        if name == "joining":
            window.grab().save(str(path))


def programme(path: Path) -> None:
    with _weeks() as folder:
        present = structs.replace(starter("synkinesis"), affected="left")
        form = ProgrammeForm(folder / "programme.toml", present, _CODE)
        form.show()
        form.list.setCurrentRow(1)
        _until(form.use.isVisible)
        form.grab().save(str(path))
        form.close()


def progress(path: Path) -> None:
    with _weeks() as folder:
        window = ProgressWindow(folder, _CODE)
        window.show()
        _until(lambda: window.trends)
        window.grab().save(str(path))
        window.close()


if __name__ == "__main__":
    out = Path(sys.argv[1])
    out.mkdir(parents=True, exist_ok=True)
    for state, shown in _states():
        shown.grab().save(str(out / f"{state}.png"))
    for screen in (programme, progress):
        screen(out / f"{screen.__name__}.png")
