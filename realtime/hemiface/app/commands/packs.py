"""`hemiface pack` and `hemiface unpack`."""

import os
import sys
from collections.abc import Callable
from getpass import getpass
from pathlib import Path
from typing import Annotated

import typer

from hemiface.errors import HemifaceError
from hemiface.screens.cli import options
from hemiface.screens.cli.output import print_json, progress_bar, say, warn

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
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Put a programme, a patient's record or a backup into one encrypted file."""
    from hemiface.files import printable
    from hemiface.store.packs import packing
    from hemiface.store.packs.passphrase import new_passphrase
    from hemiface.store.packs.words import packed_sentence
    from hemiface.store.saving import check_free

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
    with progress_bar("Packing") as progress:
        manifest = packing.pack(out, passphrase, patient, home, progress)
    if as_json:
        sizes = {"files": len(manifest.entries), "bytes": manifest.size}
        print_json({"file": printable(out), "kind": manifest.kind, **sizes})
    else:
        say(packed_sentence(manifest, out))


def unpack(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What `hemiface pack` wrote.")],
    home: Annotated[
        bool | None,
        typer.Option(
            "--home/--clinic",
            help="Whose computer this is. By default, the patient's if it has no other patients.",
        ),
    ] = None,
    same_patient: Annotated[
        bool,
        typer.Option("--same-patient", help="Merge records of one code that were begun apart."),
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Add a packed file to what is kept here. Nothing newer is overwritten."""
    from hemiface.store.packs import unpacking
    from hemiface.store.packs.words import unpacked_sentences

    unpacking.check_pack(file := file.expanduser())
    passphrase = _passphrase("Passphrase: ")
    with progress_bar("Unpacking") as progress:
        unpacked = unpacking.unpack(file, passphrase, progress, home, same_patient=same_patient)
    if as_json:
        print_json(unpacked)
    else:
        say(" ".join(unpacked_sentences(unpacked)))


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


COMMANDS: tuple[Callable[..., None], ...] = (pack, unpack)
