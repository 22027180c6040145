"""A whole export. It appears only when it is finished, and replaces nothing unasked."""

import os
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct

from hemiface.errors import HemifaceError, printable
from hemiface.face.grading.estimate import CAVEAT
from hemiface.lab.export.elan import Media, write_elan
from hemiface.lab.export.episodes import Names, corrections, episodes
from hemiface.lab.export.sheets import DICTIONARY, TABLES, write_bids, write_sheets
from hemiface.offers import all_offered
from hemiface.private_files import legible_json
from hemiface.store.metadata import VIDEO
from hemiface.store.places import is_session
from hemiface.store.ratings import rater_name
from hemiface.store.saving import Output
from hemiface.store.session import Progress, Session

VERSION = 2
ABOUT = "about.json"
_BIDS, _ELAN, _FILM = "events.tsv", "session.eaf", "teaching.mp4"
_NAMES = (*TABLES, DICTIONARY, ABOUT, _BIDS, "events.json", _ELAN, _FILM)
_NO_DATE = datetime(1970, 1, 1, tzinfo=UTC)  # ELAN demands one
_FILM_COST = 400  # filming a frame takes about this many times as long as writing its rows

# Draws a session's video with overlay and traces into a file, between two times. Qt does that, so
# it is `hemiface.lab.ui.teaching.write_film`.
WriteVideo = Callable[[Session, Path, float, float, Progress], None]


class Choices(Struct, frozen=True):
    deidentify: bool = False  # no pictures, points, dates, names or free text
    corrected_by: str | None = None  # the rater whose points take the machine's place
    clip_s: tuple[float, float] | None = None  # of the teaching video alone
    overwrite: bool = False


class Exported(Struct, frozen=True):
    files: tuple[str, ...]
    warnings: tuple[str, ...]


def export(
    session: Session,
    out: Path,
    choices: Choices | None = None,
    filmer: WriteVideo | None = None,
    progress: Progress = lambda share: None,
) -> Exported:
    """The teaching video is made only if there is a `filmer`."""
    choices = choices or Choices()
    names, metadata = Names(choices.deidentify), session.metadata
    corrected_by = _check(session, out, choices)
    fault = None if choices.deidentify else session.video_fault()
    pictured = metadata.video and not (choices.deidentify or metadata.photos)
    whole = [part for part in session.parts if pictured and not part.video_fault()]
    clip_s = _clip_s(session, choices) if filmer and whole else None
    if filmer and whole and choices.clip_s and not clip_s:
        raise HemifaceError(
            f"The session has no video between those times: it runs from "
            f"{session.span_s[0]:.1f} to {session.span_s[1]:.1f} s."
        )
    filmed = session.frame_at(clip_s[1]) - session.frame_at(clip_s[0]) + 1 if clip_s else 0
    done, total = 0.0, max(1, len(session) + _FILM_COST * filmed)

    def within(cost: float, share: float) -> None:
        progress(min(1.0, (done + share * cost) / total))

    def advance(cost: float) -> None:
        nonlocal done
        done += cost
        within(0, 0)

    documents: dict[str, object] = {}
    for exported in all_offered("exported"):
        documents |= exported(session, choices.deidentify)
    earlier = [*_NAMES, *documents]
    earlier += [f"part-*_{name}" for name in earlier]  # as an export of version 1 had them
    with Output(out, earlier, choices.overwrite) as draft:
        said = episodes(session, names)
        write_sheets(draft, session, said, names, corrected_by, advance)
        # ELAN cannot start a video late, so only the first part's can be linked as it is.
        linked = whole and whole[0].folder == session.folder
        media = _media(session.folder / VIDEO, out, "video/*") if linked else None
        if filmer and clip_s:
            filmer(session, draft / _FILM, *clip_s, partial(within, _FILM_COST * filmed))
            if clip_s == (0.0, session.span_s[1]):  # ELAN plays MP4 on every system
                media = _media(out / _FILM, out, "video/mp4")
        for name, document in documents.items():
            if document:
                (draft / name).write_bytes(legible_json(document))
        write_bids(draft / _BIDS, said)
        write_elan(
            draft / _ELAN, said, _NO_DATE if names.deidentify else metadata.started_at, media
        )
        about = _about(session, names, corrected_by and names.rater(corrected_by))
        (draft / ABOUT).write_bytes(legible_json(about))
        files = tuple(sorted(path.name for path in draft.iterdir()))
    return Exported(files, (fault,) if fault else ())


def _check(session: Session, out: Path, choices: Choices) -> str | None:
    """Returns the correcting rater's name as it is stored."""
    session.check()
    if choices.deidentify and is_session(out):
        raise HemifaceError(
            f"{printable(out)} holds a session, which identifies the patient: "
            "give the de-identified export a folder of its own."
        )
    if choices.corrected_by is None:
        return None
    rater = rater_name(choices.corrected_by)
    if rater not in (known := {rater for _, rater in corrections(session)}):
        remedy = f"choose from {', '.join(sorted(known))}" if known else "nor has anyone else"
        raise HemifaceError(f"{rater} has corrected no point in this analysis: {remedy}.")
    return rater


def _clip_s(session: Session, choices: Choices) -> tuple[float, float] | None:
    first_s, last_s = session.span_s
    first_s = 0.0 if first_s < 1 else first_s  # the first frames may have been skipped
    start_s, end_s = choices.clip_s or (first_s, last_s)
    start_s, end_s = max(start_s, first_s), min(end_s, last_s)
    return (start_s, end_s) if len(session) and start_s <= end_s else None


def _media(path: Path, out: Path, mime_type: str) -> Media:
    url = relative = path.absolute().as_uri()
    with suppress(ValueError):  # on another drive
        relative = "./" + quote(os.fsencode(Path(os.path.relpath(path, out)).as_posix()))
    return Media(url, relative, mime_type)


def _about(session: Session, names: Names, corrected_by: str | None) -> dict[str, object]:
    """Lists the fields that may be exported, so that a field added to the metadata cannot leak."""
    described = []
    for part, place in session.parts.items():
        metadata, analysis = part.metadata, part.analysis
        entry: dict[str, object] = {
            "source": names.source(session),
            "kind": metadata.kind,
            "affected": analysis.settings.affected,
            "frames": len(part),
            "first_frame": place.frames,
            "span_s": [t_s + place.t_s for t_s in part.span_s] if len(part) else None,
            "ending": part.state,
            "analysis": analysis.number,
            "analysed_from": analysis.made_from,
            "software": analysis.software,
            "settings": analysis.settings,
        }
        if not names.deidentify:
            entry.update(patient=metadata.patient, started_at=metadata.started_at)
        described.append(entry)
    return {
        "version": VERSION,
        "deidentified": names.deidentify,
        "corrected_by": corrected_by,
        "caveat": CAVEAT,
        "parts": described,
    }
