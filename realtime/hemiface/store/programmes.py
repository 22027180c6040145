"""A patient's programme as an entry. Its file may be edited by hand, so what it holds is taken in
just before records are exchanged."""

import re
from pathlib import Path

from hemiface.private_files import write_whole
from hemiface.store.log import Entry, Log, id_from
from hemiface.store.migrations import programme_text
from hemiface.store.places import PROGRAMME_FILE

PROGRAMME = "programme"
_NEXT = ".next-programme.toml"


def take_in(folder: Path, log: Log) -> None:
    """An entry, if the file is no longer what the entries say."""
    path, draft = folder / PROGRAMME_FILE, folder / _NEXT
    if draft.exists() and programme_text(draft) == log.value(PROGRAMME):
        draft.replace(path)  # a kill came between `prepare` and `bring_out`
    for left_over in (draft, *folder.glob(f".unfinished-{_NEXT}*")):
        left_over.unlink(missing_ok=True)
    if path.exists() and (text := programme_text(path)) != log.value(PROGRAMME):
        heads = tuple(sorted(each.id for each in log.heads(PROGRAMME)))
        log.add([Entry(id_from(text, heads), PROGRAMME, text, heads, at=path.stat().st_mtime)])


def follow_side(folder: Path, side: str | None) -> None:
    """Rewrites the one line that gives the affected side, which stands above the first exercise."""
    if (path := folder / PROGRAMME_FILE).exists():
        head, *rest = re.split(r"(?m)^(?=[ \t]*\[\[)", text := programme_text(path), maxsplit=1)
        head = re.sub(r"(?m)^[ \t]*affected[ \t]*=.*\n?", "", head).rstrip()
        line = f'\naffected = "{side}"' if side else ""
        if "\0" not in text:  # as in UTF-16
            write_whole(path, f"{head}{line}\n\n{''.join(rest)}".encode("latin-1"))


def prepare(folder: Path, log: Log) -> None:
    """Before entries that change it are saved. Without this, a kill would leave the old file
    looking like a newer edit."""
    text, path = log.value(PROGRAMME), folder / PROGRAMME_FILE
    if isinstance(text, str) and not (path.exists() and programme_text(path) == text):
        write_whole(folder / _NEXT, text.encode("latin-1", "replace"))


def bring_out(folder: Path) -> bool:
    """After they are saved. Whether the programme is now another."""
    if changed := (folder / _NEXT).exists():
        (folder / _NEXT).replace(folder / PROGRAMME_FILE)
    return changed
