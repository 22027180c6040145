"""What the buttons that pack, unpack and print do, at the clinic and at home."""

from datetime import date
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from hemiface.errors import HemifaceError
from hemiface.files import printable
from hemiface.language import Language, current_language, in_language, phrase, tr
from hemiface.practice.logic.programme import Programme
from hemiface.practice.ui.sheet import sheet_pdf
from hemiface.screens import theme
from hemiface.screens.choosing import choose_file
from hemiface.screens.controls import Text
from hemiface.screens.dialogs import Question, show_message
from hemiface.screens.forms import Field
from hemiface.screens.jobs import CancelledError, wait_for
from hemiface.store.packs import packing, unpacking
from hemiface.store.packs.errors import PackError, PackErrorCode
from hemiface.store.packs.manifest import SUFFIX
from hemiface.store.packs.passphrase import (
    in_groups,
    keep_passphrase,
    kept_passphrase,
    new_passphrase,
)
from hemiface.store.packs.unpacking import Unpacked
from hemiface.store.saving import save

_PASSPHRASE_PX = 44
# A file's name shows no patient code.
_NAMES = {"backup": "backup", "record": "record", "to_home": "programme", "from_home": "practice"}
_REASONS: dict[PackErrorCode, str] = {
    "not_a_pack": phrase(
        "This is not a file from Hemiface. Choose the one that ends in .hemiface."
    ),
    "passphrase": phrase("That passphrase does not open this file. Check it, and type it again."),
    "damaged": phrase("The file is cut off or damaged. Nothing was changed. Ask for a new one."),
    "newer": phrase("This file needs a newer Hemiface. Ask your clinic how to update it."),
    "no_room": phrase("The disk is full, or cannot be written to. Nothing was lost."),
    "not_theirs": phrase("This file is not your programme. Nothing was changed. Tell your clinic."),
}


def send(parent: QWidget, patient: str = "", home: bool = False) -> Path | None:
    """A patient keeps one passphrase for their programmes, so that it is typed at home only once.
    A record or a backup gets one of its own, which is shown and not kept."""
    try:
        kind = packing.kind_of(patient, home)
        name = f"hemiface-{_NAMES[kind]}-{date.today()}"
        if not (out := choose_file(parent, tr("Save the file"), SUFFIX, name)):
            return None
        known = kept_passphrase(patient) if home else None
        passphrase = known or new_passphrase()
        wait_for(
            parent,
            tr("Packing"),
            lambda on_progress: packing.pack(out, passphrase, patient, home, on_progress),
        )
        if home:
            keep_passphrase(patient, passphrase)
    except CancelledError:
        return None
    except HemifaceError as error:
        explain(parent, error)
        return None
    advice = {
        "from_home": tr("Give it to your clinic. If they ask for the passphrase, read them this:"),
        "to_home": "Give it to the patient. Tell them this passphrase separately, as by phone:",
    }.get(kind, "Write this passphrase down now. It is not kept, and nothing else opens the file:")
    digits = Text(in_groups(passphrase), _PASSPHRASE_PX, theme.ACCENT)
    digits.setAlignment(Qt.AlignmentFlag.AlignCenter)
    digits.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    show_message(parent, tr("The file is saved"), f"{printable(out)}\n\n{advice}", digits)
    return out


def receive(parent: QWidget, patient: str = "", theirs_only: bool = False) -> Unpacked | None:
    """The passphrase is asked for unless that of `patient` opens the file."""
    if not (path := choose_file(parent, tr("Choose the file"), SUFFIX)):
        return None
    passphrase, fault = kept_passphrase(patient) if patient else None, ""
    typed = False
    while True:
        try:
            unpacking.check_pack(path)
            if passphrase is None:
                passphrase, typed = _ask_passphrase(parent, fault), True
            unpacked = _unpack(parent, path, passphrase, patient if theirs_only else None)
            if unpacked.kind == "to_home" or (
                unpacked.kind == "from_home" and not kept_passphrase(unpacked.patient)
            ):
                keep_passphrase(unpacked.patient, passphrase)
            return unpacked
        except CancelledError:
            return None
        except HemifaceError as error:
            if not (isinstance(error, PackError) and error.reason == "passphrase"):
                explain(parent, error)
                return None
            passphrase, fault = None, tr(_REASONS["passphrase"]) * typed


def save_sheet(
    parent: QWidget, programme: Programme, patient: str, phone: str, media: Path, language: Language
) -> None:
    name = f"hemiface-programme-{date.today()}"
    if not (path := choose_file(parent, tr("Save the file"), ".pdf", name)):
        return
    try:
        with in_language(language):
            content = sheet_pdf(programme, patient, phone, media)
        save({path: content}, overwrite=True)  # the dialog has asked
    except HemifaceError as error:
        explain(parent, error)
        return
    # The viewer's command line would show the code to the machine's other users.
    shows_code = bool(patient) and patient.casefold() in str(path).casefold()
    yes = "" if shows_code else tr("Open it to print")
    if Question(
        parent, tr("The file is saved"), printable(path), yes, tr("Close"), safe=True
    ).exec():
        QDesktopServices.openUrl(QUrl.fromLocalFile(path))


def explain(parent: QWidget, error: HemifaceError) -> None:
    """Shows an error in the patient's language. The exact cause is added in English, for whoever
    helps them."""
    if current_language() == "en" and getattr(error, "reason", "") != "not_theirs":
        show_message(parent, tr("That did not work"), str(error))
        return
    known = isinstance(error, PackError) and _REASONS[error.reason]
    advice = tr(known) if known else tr("Try again. If it still fails, ring your clinic.")
    show_message(parent, tr("That did not work"), advice, Text(str(error)))


def _unpack(parent: QWidget, path: Path, passphrase: str, only_for: str | None) -> Unpacked:
    return wait_for(
        parent,
        tr("Opening the file"),
        lambda on_progress: unpacking.unpack(path, passphrase, on_progress, only_for=only_for),
    )


def _ask_passphrase(parent: QWidget, fault: str) -> str:
    """The passphrase is visible as it is typed, so that it can be checked against what is read out
    by phone."""
    field = Field(tr("Passphrase"))
    detail = tr("Whoever sent the file has it. Spaces do not matter.")
    parts = (field, Text(fault, theme.PATIENT_PX, theme.FLAG))
    title = tr("Type the passphrase")
    if not Question(parent, title, detail, tr("Open"), tr("Cancel"), *parts, safe=True).exec():
        raise CancelledError
    return field.text()
