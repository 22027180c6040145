"""What was packed and unpacked, for the clinic."""

from pathlib import Path

from hemiface.files import printable
from hemiface.store.packs.manifest import Manifest
from hemiface.store.packs.unpacking import Unpacked
from hemiface.vocabulary import counted


def packed_sentence(manifest: Manifest, out: Path) -> str:
    what = {"backup": "every record", "record": f"the whole record of {manifest.patient}"}.get(
        manifest.kind, f"the programme and the practice of {manifest.patient}"
    )
    size = f"{counted(len(manifest.entries), 'file')}, {manifest.size / 1e6:.1f} MB"
    return f"{printable(out)} holds {what} ({size})."


def unpacked_sentences(unpacked: Unpacked) -> list[str]:
    whose = f" for {unpacked.patient}" * bool(unpacked.patient)
    added = f"{counted(unpacked.sessions, 'new session')}{whose}"
    sentences = [
        f"Added {added} ({counted(unpacked.added, 'file')} in all)."
        if unpacked.added or unpacked.replaced
        else f"It holds nothing new{whose}."
    ]
    if unpacked.new_programme and unpacked.patient:
        sentences.append("Its programme is now the one in use.")
    if unpacked.replaced:
        sentences.append(f"Brought {counted(unpacked.replaced, 'older file')} up to date.")
    if unpacked.kept:
        sentences.append(f"Kept this computer's newer version of {counted(unpacked.kept, 'file')}.")
    if unpacked.own_computer:
        sentences.append("`hemiface` opens on the patient's own screen here; --clinic undoes that.")
    return sentences
