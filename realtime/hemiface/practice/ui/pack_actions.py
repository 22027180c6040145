"""What the buttons that pack, unpack and print do, at the clinic and at home."""

from datetime import date
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from hemiface.errors import HemifaceError, printable
from hemiface.language import Language, current_language, in_language, phrase, tr
from hemiface.practice.logic.programme import Programme
from hemiface.practice.ui.sheet import sheet_pdf
from hemiface.screens import theme
from hemiface.screens.choosing import choose_file
from hemiface.screens.controls import Text
from hemiface.screens.dialogs import Question, ask, confirm, show_message
from hemiface.screens.forms import Field, Tick
from hemiface.screens.jobs import CancelledError, wait_for
from hemiface.store import at_home
from hemiface.store.kept_passphrases import keep_passphrase, kept_passphrase
from hemiface.store.packs import envelope, packing, unpacking
from hemiface.store.packs.errors import CodeTakenError, PackError, PackErrorCode
from hemiface.store.packs.manifest import SUFFIX
from hemiface.store.packs.merging import Choices, Unpacked
from hemiface.store.packs.passphrase import held_for, in_groups, new_passphrase
from hemiface.store.packs.words import listed
from hemiface.store.patients import LONGEST_CODE
from hemiface.store.saving import save
from hemiface.store.session import Progress

_PASSPHRASE_PX, _MOST_NAMED = 44, 3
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
        manifest = wait_for(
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
    digits.setWordWrap(False)
    digits.setAlignment(Qt.AlignmentFlag.AlignCenter)
    digits.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    title = (
        "The file is saved, but is NOT complete" if manifest.lacking else tr("The file is saved")
    )
    told = (printable(out), *manifest.lacking[:_MOST_NAMED], advice)
    show_message(parent, title, "\n\n".join(told), digits)
    return out


def receive(parent: QWidget, patient: str = "", theirs_only: bool = False) -> Unpacked | None:
    """The passphrase is asked for unless one that is held here opens the file: that of the patient
    for whom it was made, or else that of `patient`."""
    if not (path := choose_file(parent, tr("Choose the file"), SUFFIX)):
        return None
    try:
        return _receive(parent, path, patient, patient if theirs_only else None)
    except CancelledError:
        return None
    except HemifaceError as error:
        explain(parent, error)
        return None


def _receive(parent: QWidget, path: Path, patient: str, only_for: str | None) -> Unpacked:
    held = held_for(envelope.salt_of(path)) or kept_passphrase(patient)
    passphrase, choices = held or _ask_passphrase(parent, ""), Choices()

    def unpack(on_progress: Progress) -> Unpacked:
        return unpacking.unpack(path, passphrase, on_progress, None, only_for, choices)

    while True:
        try:
            unpacked = wait_for(parent, tr("Opening the file"), unpack)
        except PackError as error:
            if isinstance(error, CodeTakenError) and only_for is None:
                choices = _ask_who(parent, error, choices)
            elif error.reason == "passphrase":
                fault = "" if passphrase == held else tr(_REASONS["passphrase"])
                passphrase = _ask_passphrase(parent, fault)
            else:
                raise
            continue
        if choices.restore_deleted or only_for is not None or not _ask_to_restore(parent, unpacked):
            break
        choices = replace(choices, restore_deleted=True)
    if (code := unpacked.patient) and unpacked.kind in ("to_home", "from_home"):
        if not (unpacked.practice_only and kept_passphrase(code)):
            keep_passphrase(code, passphrase)
        if unpacked.may_be_own and _ask_whose(parent):
            at_home.set_owner(at_home.Owner(code))
            unpacked.own_computer = True
    if unpacked.problems:
        show_message(parent, "Not all of it was merged", " ".join(unpacked.problems[:_MOST_NAMED]))
    return unpacked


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


def _ask_whose(parent: QWidget) -> bool:
    """Whether this is the patient's own computer, as an empty one that is sent a programme most
    likely is."""
    title = tr("Whose computer is this?")
    detail = tr("A patient's own computer shows only their exercises from now on.")
    answers = tr("I am the patient"), tr("It is a clinic's")
    return ask(Question(parent, title, detail, *answers, safe=True))


def _ask_to_restore(parent: QWidget, unpacked: Unpacked) -> bool:
    """A patient's own computer sends all their practice each time, so that is not asked about."""
    if unpacked.kind in ("to_home", "from_home") or not unpacked.still_deleted:
        return False
    title, detail = "This file holds what was deleted", f"It has {listed(unpacked.still_deleted)}."
    return confirm(parent, title, detail, "Bring it back", "Leave it deleted")


def _ask_who(parent: QWidget, taken: CodeTakenError, choices: Choices) -> Choices:
    code, same = Field("Their code here", longest=LONGEST_CODE), Tick("They are one person")
    same.toggled.connect(code.setDisabled)
    title = f"There is already a {taken.here} here"
    detail = f"The {taken.theirs} in this file was begun elsewhere. Give them another code here."
    if not ask(Question(parent, title, detail, "Unpack", "Cancel", code, same, safe=True)):
        raise CancelledError
    if same.isChecked():
        return replace(choices, same_patients=(*choices.same_patients, taken.theirs))
    return replace(choices, codes={**choices.codes, taken.theirs: " ".join(code.text().split())})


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
