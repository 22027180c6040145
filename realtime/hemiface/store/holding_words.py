"""What is kept of a patient, in words."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hemiface.errors import HemifaceError, printable
from hemiface.store import elsewhere
from hemiface.store.holdings import Holding
from hemiface.store.metadata import VIDEO, SessionKind, read_metadata
from hemiface.store.own_notes import NOTES
from hemiface.store.places import PATIENT_FILE, PICTURES, PROGRAMME_FILE
from hemiface.store.records import patient_log, visit_log
from hemiface.vocabulary import counted

STAYS = "Reports, exports and the files that you added stay where they are."
KINDS: dict[SessionKind, str] = {
    "monitor": "Recording",
    "examination": "Examination",
    "practice": "Practice",
    "bedside": "Bedside",
    "imported": "Video",
}
_FILES = {
    PROGRAMME_FILE: "Their programme of exercises",
    elsewhere.FOLDER: "The list of where else they were recorded",
}


def described(held: Sequence[Holding]) -> list[str]:
    lines = []
    for kind, path in held:
        if kind == "session":
            lines.append(_session(path))
        elif kind == "session_elsewhere":
            lines.append(f"{_session(path)}, in {printable(path)}")
        elif kind == "out_of_reach":
            lines.append(
                f"NOT deleted, for it has been moved or is not connected: {printable(path)}"
            )
        elif kind == "stay":
            day = f"{path.name[:4]}-{path.name[4:6]}-{path.name[6:8]}"
            lines.append(f"The log of a stay in {printable(path.parent.name)}, from {day}")
        elif path.name == PATIENT_FILE:
            lines += _entries(path.parent)
        else:
            lines.append(_FILES.get(path.name, printable(path.name)))
    return lines


def _entries(folder: Path) -> list[str]:
    counts = {}
    with suppress(HemifaceError):
        log = patient_log(folder)
        days = {name.partition("/")[0] for name in log.under("answers/")}
        counts = {"treatment": len(log.under("treatment/")), "questionnaire day": len(days)}
        counts["note"] = len(log.under(NOTES))
    kept = (counted(number, noun) for noun, number in counts.items() if number)
    return ["Their code, side, onset and cause", *kept]


def _session(folder: Path) -> str:
    title, raters = printable(folder.name), 0
    with suppress(HemifaceError):
        about = read_metadata(folder)
        day = "Undated" if about.undated else f"{about.started_at.day} {about.started_at:%b %Y}"
        title = f"{KINDS[about.kind]}, {day}"
        raters = len(visit_log(folder).under("rater/"))
    pictures = len(list((folder / PICTURES).glob("[!.]*.jpg")))
    parts = {
        "video": (folder / VIDEO).exists(),
        counted(pictures, "picture"): pictures,
        f"the scores of {counted(raters, 'rater')}": raters,
    }
    held = " and ".join(words for words, there in parts.items() if there)
    return f"{title}, with {held}" if held else title
