"""What is kept of a patient, in words."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hemiface.clinic import words
from hemiface.errors import HemifaceError
from hemiface.files import printable
from hemiface.store.holdings import Holding
from hemiface.store.metadata import VIDEO, SessionKind, read_metadata
from hemiface.store.places import ANSWERS, PICTURES, RATINGS, TREATMENTS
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
    "patient.json": "Their code, side, onset and cause",
    "scale.json": "The distance between their eyes",
    "programme.toml": "Their programme of exercises",
    "elsewhere": "The list of where else they were recorded",
    "instances": "The numbers under which their visits were exported",
}
_COUNTED = {TREATMENTS: "treatment", ANSWERS: "questionnaire day"}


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
        elif path.name in _COUNTED:
            lines.append(counted(len(list(path.glob("[!.]*.json"))), _COUNTED[path.name]))
        else:
            lines.append(_FILES.get(path.name, printable(path.name)))
    return lines


def _session(folder: Path) -> str:
    title = printable(folder.name)
    with suppress(HemifaceError):
        about = read_metadata(folder)
        title = f"{KINDS[about.kind]}, {words.day(None if about.undated else about.started_at)}"
    pictures, raters = (len(list((folder / name).glob("[!.]*.j*"))) for name in (PICTURES, RATINGS))
    parts = (
        "video" * (folder / VIDEO).exists(),
        counted(pictures, "picture") * bool(pictures),
        f"the scores of {counted(raters, 'rater')}" * bool(raters),
    )
    return title + (f", with {' and '.join(filter(None, parts))}" if any(parts) else "")
