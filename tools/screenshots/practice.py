"""Pictures of the practice screens, with a simulated patient and made-up weeks of practice."""

import os
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from msgspec import structs

from hemiface.bus import messages
from hemiface.bus.client import Client
from hemiface.bus.server import Server
from hemiface.face.analysis.analyzer import Analyzer
from hemiface.live.capture.frame import Frame
from hemiface.live.preview import Previewer
from hemiface.practice.logic.coach import Coach
from hemiface.practice.logic.programme import Exercise, Programme
from hemiface.practice.mode import PRACTICE, PracticeState
from hemiface.practice.storage.programme_file import programme_text
from hemiface.practice.ui.form import ProgrammePage
from hemiface.practice.ui.progress import ProgressPage
from hemiface.practice.ui.window import PracticeWindow
from hemiface.screens.application import application
from hemiface.store.at_home import HomeSettings, save_home_settings
from hemiface.store.places import patient_folder
from tools.samples.practice_weeks import FIRST, write_weeks
from tools.samples.practice_weeks import programme as weeks_programme
from tools.screenshots.patient_screens import PHONE, own_window, patients_computer
from tools.screenshots.taking import save, settle, turn, wait
from tools.simulate import (
    Function,
    Move,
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
)
_JOINING_S = 22.6  # the eye is joining in with the fourth pucker


def exercise(path: Path) -> None:
    """The real window and coach, on the simulator's true points."""
    joins = (Synkinesis("eye", "pucker", 4.5),)
    patient = Patient(heads("train")[0], "left", Function(mouth=0.8), synkinesis=joins)
    scene, coach, analyzer = Scene((960, 720), 330), Coach(_PROGRAMME), Analyzer()
    for truth in truths(patient, Script(24, _MOVES), scene, 15):
        analyzer.step(truth.face(), truth.t_s)
        feedback = coach.step(analyzer.account, truth.t_s, "left")
        if truth.t_s >= _JOINING_S:
            break
    state = PracticeState(feedback, coach.repetitions[-1], t_s=truth.t_s)
    frame = Frame(render(patient, truth, scene), 0, truth.t_s, 0.0)
    application()
    with (
        closing(Server(secrets.token_hex(3))) as server,
        closing(Client(server.address, True)) as client,
    ):
        window = PracticeWindow(client, _PROGRAMME)
        window.show()
        server.retain(messages.MODE + PRACTICE.encode(), state)
        while window.state.t_s != truth.t_s:
            server.repeat()
            turn()
        window.mirror.show_picture(*Previewer().make(frame, truth.face()))
        window.grab().save(str(path))  # at once: the window clears a picture that is not live
        window.close()


def at_home(path: Path) -> None:
    with patients_computer(), own_window() as window:
        save(window, path)


@contextmanager
def _weeks() -> Iterator[Path]:
    application()
    with TemporaryDirectory() as home, patch.dict(os.environ, HEMIFACE_HOME=home):
        write_weeks(_CODE)
        prescribed = patient_folder(_CODE) / "programme.toml"
        prescribed.write_text(programme_text(weeks_programme()), encoding="utf-8")
        os.utime(prescribed, (FIRST.timestamp(),) * 2)
        save_home_settings(_CODE, HomeSettings("es", PHONE))
        yield patient_folder(_CODE)


def programme(path: Path) -> None:
    with _weeks() as folder:
        present = structs.replace(weeks_programme(1.5), times_a_day=2)
        form = ProgrammePage(folder / "programme.toml", present, _CODE)
        form.show()
        form.list.setCurrentRow(1)
        wait(form.use.isVisible)
        settle()
        save(form, path)
        form.close()


def progress(path: Path, row: int = 1) -> None:
    with _weeks() as folder:
        window = ProgressPage(folder, _CODE)
        window.show()
        wait(lambda: window.trends)
        window.exercises.setCurrentRow(row)
        settle()
        save(window, path)
        window.close()


def days(path: Path) -> None:
    progress(path, row=0)
