"""What was packed and unpacked, for the clinic."""

from pathlib import Path

from hemiface.errors import printable
from hemiface.store.packs.manifest import Manifest
from hemiface.store.packs.merging import Unpacked
from hemiface.vocabulary import counted

_MOST_NAMED = 12


def packed_sentence(manifest: Manifest, out: Path) -> str:
    what = {"backup": "every record", "record": f"the whole record of {manifest.patient}"}.get(
        manifest.kind, f"the programme and the practice of {manifest.patient}"
    )
    size = f"{counted(len(manifest.entries), 'file')}, {manifest.size / 1e6:.1f} MB"
    if manifest.lacking:
        return f"{printable(out)} is NOT complete ({size}). {' '.join(manifest.lacking)}"
    return f"{printable(out)} holds {what} ({size})."


def unpacked_sentences(unpacked: Unpacked) -> list[str]:
    whose = f" for {unpacked.patient}" if unpacked.patient else ""
    added = f"{counted(unpacked.sessions, 'new session')}{whose}"
    told = {
        f"Added {added} ({counted(unpacked.added, 'file')} in all).": unpacked.added,
        f"Brought {counted(unpacked.replaced, 'record')} up to date.": unpacked.replaced,
        f"It holds nothing new{whose}.": not (unpacked.added or unpacked.replaced),
        "Only practice and the patient's notes are taken from it.": unpacked.practice_only,
        "Its programme is now the one in use.": unpacked.new_programme and unpacked.patient,
        f"Kept this computer's version of {counted(unpacked.kept, 'file')}.": unpacked.kept,
        f"Deleted here too: {listed(unpacked.deleted)}.": unpacked.deleted,
        f"These were deleted, and stay so: {listed(unpacked.still_deleted)}.": (
            unpacked.still_deleted
        ),
        f"Edits that differ are to be settled for {listed(unpacked.conflicts)}.": (
            unpacked.conflicts
        ),
    }
    return [sentence for sentence, true in told.items() if true]


def listed(phrases: list[str]) -> str:
    more = len(phrases) - _MOST_NAMED
    return ", ".join(phrases[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
