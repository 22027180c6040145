"""`hemiface pack` and `hemiface unpack`."""

import os
import sys
from getpass import getpass
from pathlib import Path
from typing import Annotated

import typer

from hemiface.errors import HemifaceError, printable
from hemiface.screens.cli import options
from hemiface.screens.cli.output import print_json, progress_bar, say, warn
from hemiface.store import at_home, elsewhere
from hemiface.store.packs import envelope, packing, unpacking
from hemiface.store.packs.errors import PackError
from hemiface.store.packs.merging import Choices
from hemiface.store.packs.passphrase import held_for, new_passphrase
from hemiface.store.packs.words import packed_sentence, unpacked_sentences
from hemiface.store.places import patient_folder, patient_folders
from hemiface.store.saving import check_free

PASSPHRASE_VARIABLE = "HEMIFACE_PASSPHRASE"  # other users can read a command line


def pack(
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="Such as visit.hemiface.")],
    patient: Annotated[
        str | None,
        typer.Option("--patient", metavar="CODE", help="Their record. Without it, everyone's."),
    ] = None,
    home: Annotated[
        bool, typer.Option("--home", help="Only the patient's programme and practice.")
    ] = False,
    forget_missing: Annotated[
        bool,
        typer.Option("--forget-missing", help="Give up the sessions that are out of reach now."),
    ] = False,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Put a programme, a patient's record or a backup into one encrypted file."""
    if patient is not None and not patient.strip():  # as from a script's empty variable
        raise HemifaceError("--patient is empty: give a code, or leave it out to pack everyone.")
    out, patient = out.expanduser(), patient or ""
    if out.is_dir():
        raise HemifaceError(f"{printable(out)} is a folder: give the name of a file in it.")
    check_free([out], overwrite)
    packing.kind_of(patient, home)
    passphrase = _passphrase("Passphrase, or Enter to have one made: ")
    if not passphrase and PASSPHRASE_VARIABLE not in os.environ:
        passphrase = new_passphrase()
        warn(f"The passphrase is {passphrase}. Write it down: nothing else opens the file.")
    elif _is_typed() and getpass("The same again: ") != passphrase:
        raise HemifaceError("The two passphrases differ, so nothing was packed: try again.")
    if forget_missing:
        elsewhere.forget_missing([patient_folder(patient)] if patient else patient_folders())
    with progress_bar("Packing") as progress:
        manifest = packing.pack(out, passphrase, patient, home, progress)
    if as_json:
        sizes = {
            "files": len(manifest.entries),
            "bytes": manifest.size,
            "lacking": manifest.lacking,
        }
        print_json({"file": printable(out), "kind": manifest.kind, **sizes})
    elif not manifest.lacking:
        say(packed_sentence(manifest, out))
    if manifest.lacking:
        raise HemifaceError(packed_sentence(manifest, out))


def unpack(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What `hemiface pack` wrote.")],
    home: Annotated[
        bool | None,
        typer.Option(
            "--home/--clinic",
            help="Whose computer this is. It is asked if a programme comes to an empty one.",
        ),
    ] = None,
    same_patient: Annotated[
        bool,
        typer.Option("--same-patient", help="Merge records of one code that were begun apart."),
    ] = False,
    new_codes: Annotated[
        list[str] | None,
        typer.Option(
            "--as", metavar="[OLD=]CODE", help="The code here, for one whose own code is taken."
        ),
    ] = None,
    restore_deleted: Annotated[
        bool, typer.Option("--restore-deleted", help="Bring back what it holds that was deleted.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Merge a packed file with what is kept here. No edit is lost."""
    salt = envelope.salt_of(file := file.expanduser())
    held = None if PASSPHRASE_VARIABLE in os.environ else held_for(salt)
    pairs = (text.rpartition("=") for text in new_codes or ())
    codes = {old: " ".join(new.split()) for old, _, new in pairs}
    choices = Choices(restore_deleted, ("",) if same_patient else (), codes)
    passphrase = held or _passphrase("Passphrase: ")
    try:
        with progress_bar("Unpacking") as progress:
            unpacked = unpacking.unpack(file, passphrase, progress, home, choices=choices)
    except PackError as error:
        if not (held and error.reason == "passphrase"):
            raise
        passphrase = _passphrase("Passphrase: ")
        unpacked = unpacking.unpack(file, passphrase, own_computer=home, choices=choices)
    if unpacked.may_be_own and sys.stdin.isatty() and not as_json:
        unpacked.may_be_own = False
        if typer.confirm(f"Is this {unpacked.patient}'s own computer, and not a clinic's?"):
            at_home.set_owner(at_home.Owner(unpacked.patient))
            unpacked.own_computer = True
    advice = {
        "--restore-deleted brings them back.": unpacked.still_deleted,
        "`hemiface settle` lists the edits.": unpacked.conflicts,
        "Is this the patient's own computer? Then unpack it with --home.": unpacked.may_be_own,
        "`hemiface` opens on the patient's own screen here; --clinic undoes that.": (
            unpacked.own_computer
        ),
    }
    if as_json:
        print_json(unpacked)
    else:
        say(" ".join([*unpacked_sentences(unpacked), *filter(advice.get, advice)]))
    if unpacked.problems:
        raise HemifaceError(f"Not all of it was merged. {' '.join(unpacked.problems)}")


def _is_typed() -> bool:
    return PASSPHRASE_VARIABLE not in os.environ and sys.stdin.isatty()


def _passphrase(question: str) -> str:
    if PASSPHRASE_VARIABLE in os.environ:
        return os.environ[PASSPHRASE_VARIABLE]
    try:
        if _is_typed():
            return getpass(question)
        if line := sys.stdin.readline(1000).strip():
            return line
    except EOFError:
        pass
    raise HemifaceError(f"No passphrase was given: type one, or set {PASSPHRASE_VARIABLE}.")
