"""Every screen that a patient sees, in each language.

python -m tools.screenshots.patient_screens DIR

They are for checking that translations fit. The patient is simulated, and the practice made up.
"""

import argparse
import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory
from unittest.mock import patch

from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QProgressBar, QWidget

from hemiface.assets import DEMO_CLIP
from hemiface.bus import messages
from hemiface.bus.client import Client
from hemiface.bus.server import Server
from hemiface.clinic.logic.guide import Prompt
from hemiface.clinic.logic.protocol import load_protocol
from hemiface.clinic.mode import prompts as examination
from hemiface.clinic.ui.exam.window import PICTURES, ExamWindow
from hemiface.language import NAMES, Language, current_language, in_language, tr
from hemiface.live.capture.frame import Frame
from hemiface.live.preview import Previewer
from hemiface.practice.logic.feedback import Feedback, ItemOutcome, QuietRegion
from hemiface.practice.logic.programme import Exercise, Programme, Step
from hemiface.practice.logic.progress_summary import progress_summary
from hemiface.practice.mode import PRACTICE, PracticeState
from hemiface.practice.storage.practice import practice_of, programme_path, save_programme
from hemiface.practice.storage.step_media import first_picture, media_folder
from hemiface.practice.ui import pack_actions
from hemiface.practice.ui.at_home.camera import HandCheck
from hemiface.practice.ui.at_home.window import PatientWindow
from hemiface.practice.ui.sheet import sheet_pdf
from hemiface.practice.ui.window import PracticeWindow
from hemiface.screens.application import application
from hemiface.store import at_home
from hemiface.store.packs.errors import PackError
from tools.bench.display import virtual_display
from tools.samples.practice_weeks import repetition, write_weeks
from tools.screenshots.taking import settle, turn, wait

CODE, PHONE = "SIM-07", "0632 960 481"
PROGRAMME = Programme("Synkinesis", (), "left", times_a_day=2).with_items(
    (
        Step("massage", 90, media="pose.jpg"),
        Exercise("pucker", 5, 5, 4, 1.8, 4.0, quiet_eye_mm=1.5),
        Exercise("smile_open", quiet_chin_mm=1.5),
        Exercise("eyes_gentle", quiet_mouth_mm=1.5),
        Step("eye_care"),
    )
)
_NAN = float("nan")
_AT_WORK = Feedback("holding", 0, (("clean", "too_strong"), (), ()), (2.4, 3.1), item=1)
_ENDED = (ItemOutcome(0, "done", 90), ItemOutcome(3, "eye_covered"))
_FEEDBACK = {
    "step": Feedback("step", ring=0.3, left_s=63),
    "words": Feedback("step", item=4, introducing=True, left_s=60),
    "showing": Feedback("resting", 2, item=3, introducing=True),
    "taped": replace(_AT_WORK, ring=0.6, quiet=(QuietRegion("eye", _NAN),), covered_eye=True),
    "one-sided": replace(_AT_WORK, phase="resting", quiet=(QuietRegion("eye", 0.4),)),
    "ready": Feedback("ready", 1, quiet=(QuietRegion("chin", 0.2),), item=2),
    "left-out": Feedback("left_out", 2, item=3),
    "ending": Feedback(
        "done", 2, (("clean",) * 4 + ("unwanted",), ("clean",), ()), outcomes=_ENDED
    ),
}


@contextmanager
def patients_computer(language: Language = "en") -> Iterator[None]:
    """A data folder of its own, with six weeks of practice up to yesterday."""
    application()
    with (
        TemporaryDirectory() as home,
        patch.dict(os.environ, HEMIFACE_HOME=home, HEMIFACE_SOURCE=str(DEMO_CLIP)),
        in_language(language),
    ):
        write_weeks(CODE, first=datetime.now().astimezone() - timedelta(40))
        save_programme(programme_path(CODE), PROGRAMME)
        (media := media_folder(programme_path(CODE))).mkdir()
        copyfile(PICTURES / "rest.jpg", media / "pose.jpg")
        at_home.save_home_settings(CODE, at_home.HomeSettings(language, PHONE))
        at_home.set_owner(at_home.Owner(CODE))
        yield


@contextmanager
def own_window() -> Iterator[PatientWindow]:
    with closing(PatientWindow(at_home.Owner(CODE))) as window:
        window.show()
        wait(lambda: window.mirror.picture is not None and window.today.value)
        settle()
        yield window


def own_screens(save: Callable[[str, QWidget], None], folder: Path) -> None:
    def dialog(name: str, opened: Callable[[], object]) -> None:
        def take() -> None:
            front = QApplication.activeModalWidget()
            if front is None or front.findChild(QProgressBar):
                QTimer.singleShot(300, take)
                return
            save(name, front)
            front.close()

        QTimer.singleShot(400, take)
        opened()

    with own_window() as window:
        save("start", window)
        dialog("camera", HandCheck(window, lambda: window.mirror.picture).exec)
        dialog("fault", lambda: pack_actions.explain(window, PackError("The file is cut off.")))
        with patch.object(pack_actions, "choose_file", lambda *_: folder / "sent.hemiface"):
            dialog("sent", window.send.click)
            dialog("passphrase", lambda: pack_actions.receive(window))


def live_screens(save: Callable[[str, QWidget], None]) -> None:
    frame = Frame(first_picture(DEMO_CLIP), 0, 0.0, 0.0)
    last = replace(repetition(0.2, -0.4, 3.0), faults=("one_sided",), verdict="one_sided")
    so_far = progress_summary(practice_of(CODE), datetime.now().date())
    with (
        closing(Server(secrets.token_hex(3))) as server,
        closing(Client(server.address, True)) as client,
    ):
        with closing(
            PracticeWindow(client, PROGRAMME, media_folder(programme_path(CODE)))
        ) as window:
            window.show()
            for t_s, (name, feedback) in enumerate(_FEEDBACK.items()):
                state = PracticeState(
                    replace(feedback, affected="left"), last, None, t_s, 0, so_far
                )
                server.retain(messages.MODE + PRACTICE.encode(), state)
                while window.state.t_s != t_s:
                    server.repeat()
                    turn()
                turn()
                window.mirror.show_picture(*Previewer().make(frame, None))
                save(name, window)
        protocol, prompt = load_protocol(), Prompt("ask", "smile_open", framing="eye_covered")
        with closing(ExamWindow(client, protocol, Path())) as exam:
            exam.show()
            settle()
            exam.words.set((*examination.said(prompt, protocol), 0.0))
            exam.advice.set(examination.advice(prompt))
            exam.sound.set(tr("No sound: someone must say when to open the eyes"))
            save("examination", exam)


def _save(folder: Path, name: str, widget: QWidget) -> None:
    widget.grab().save(str(folder / f"{current_language()}-{name}.png"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="DIR")
    parser.add_argument("--language", choices=NAMES, action="append", help="all if not given")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    with (
        virtual_display() as display,
        patch.dict(os.environ, display),
        TemporaryDirectory() as files,
    ):
        for language in options.language or NAMES:
            with patients_computer(language):
                own_screens(partial(_save, options.out), Path(files))
                live_screens(partial(_save, options.out))
                sheet = sheet_pdf(PROGRAMME, CODE, PHONE, media_folder(programme_path(CODE)))
                (options.out / f"{language}-sheet.pdf").write_bytes(sheet)
        application().shutdown()  # Xlib ends the process if the display goes first


if __name__ == "__main__":
    main()
