"""Which files go into each kind of pack, and what it would lack."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from hemiface.errors import HemifaceError, printable
from hemiface.store import elsewhere, holdings, kept_passphrases, programmes, records, whereabouts
from hemiface.store.log import Log, id_from
from hemiface.store.metadata import DATABASE, METADATA, VIDEO, read_metadata
from hemiface.store.own_notes import NOTES
from hemiface.store.packs.manifest import PackKind, is_packable
from hemiface.store.places import (
    HISTORY,
    LEDGER,
    MEDIA,
    PATIENT_FILE,
    UNNAMED,
    VISIT_FILE,
    data_folder,
    is_session,
    own_files,
    parts_of,
    patient_folder,
    patient_folders,
)
from hemiface.store.session import Session

_SIDECARS = (".sqlite-wal", ".sqlite-journal", ".sqlite-shm")
# The fields of a patient's record that travel each way between their clinic and their home.
HOME_FIELDS = {
    "to_home": ("details/affected", "added", "scale", "home/", programmes.PROGRAMME, NOTES),
    "from_home": (NOTES,),
}


class Gathered:
    """What a pack is to hold.

    Attributes:
        files: each place in the data folder, with the file or the bytes that are to go there.
        lacking: a sentence for each thing that belongs in it, and cannot be had whole.
    """

    def __init__(self, kind: PackKind, patient: str) -> None:
        self._kind = kind
        self.files: dict[Path, Path | bytes] = {}
        self.lacking: list[str] = []
        folders = patient_folders() if kind == "backup" else [patient_folder(patient)]
        with records.locked():
            whereabouts.finish()
            for folder in folders:
                self._patient(folder)
            if kind == "backup":
                self._take(*(path for path in data_folder().iterdir() if path.name != "patients"))
            elif kind == "record":
                self._take(*filter(Path.exists, holdings.stay_files(folders[0])))
                if theirs := whereabouts.about(records.ledger(), records.patient_ids(folders[0])):
                    sent = records.LogFile.of(Log(theirs))
                    self.files[data_folder() / LEDGER] = msgspec.json.encode(sent)

    def _patient(self, folder: Path) -> None:
        sessions, home = elsewhere.all_sessions(folder), HOME_FIELDS.get(self._kind)
        try:
            self._entries(folder, home)
        except HemifaceError as error:
            if home:
                raise
            self.lacking.append(str(error))
        for session in filter(is_practice, sessions) if home else sessions:
            self._session(session, folder)
        if not home:
            self._take(*(path for path in folder.iterdir() if path not in sessions))
            self.lacking += [
                f"The session {printable(path)} has been moved, or its disk is not connected: "
                "connect it, or give it up with `hemiface pack --forget-missing`."
                for path in elsewhere.out_of_reach(folder)
            ]

    def _entries(self, folder: Path, home: tuple[str, ...] | None) -> None:
        if folder.name == UNNAMED or not records.patient_log(folder).code:
            return
        with records.editing_patient(folder) as log:
            if self._kind != "from_home":
                programmes.take_in(folder, log)
        sent = records.LogFile.of(log, lambda field: not home or field.startswith(home))
        self.files[folder / PATIENT_FILE] = msgspec.json.encode(sent)
        if self._kind == "to_home":
            texts = str(log.values(programmes.PROGRAMME))
            self._take(folder / HISTORY, *(p for p in folder.glob(f"{MEDIA}/*") if p.name in texts))
        elif not home and (held := kept_passphrases.for_a_pack(folder)):
            self.files[folder / kept_passphrases.FILE] = held

    def _session(self, session: Path, folder: Path) -> None:
        """One that is damaged goes as it is, so that someone can repair it."""
        try:
            records.upgrade_session(session)
            self.lacking += filter(None, [Session(session).video_fault()])
        except HemifaceError as error:
            self.lacking.append(str(error))
        inside, home = session.parent == folder, self._kind in HOME_FIELDS
        if inside and not home:
            self._take(session)
            return
        place = session if inside else folder / f"recorded_{id_from(printable(session))[:12]}"
        for part in parts_of(session):
            for path in own_files(part):
                if not home or path.name in (DATABASE, VIDEO, METADATA):
                    self._put(place / path.relative_to(session), path)

    def _take(self, *paths: Path) -> None:
        for top in paths:
            for path in self._walk(top):
                self._put(path, path)

    def _put(self, place: Path, path: Path) -> None:
        """Entries are read now, since they may be added to while the pack is written."""
        if not path.name.endswith(_SIDECARS) and place not in self.files:
            small = path.name in (VISIT_FILE, LEDGER)
            self.files[place] = path.read_bytes() if small else path

    def _walk(self, path: Path, linked: bool = False) -> Iterator[Path]:
        """A link to a session that is kept elsewhere is followed, and no other link to a folder."""
        if not is_packable(path.relative_to(data_folder()).parts):
            return
        if path.is_file():
            yield path
        elif (
            path.is_symlink() and path.parent != data_folder() and (linked or not is_session(path))
        ):
            self.lacking.append(f"The link {printable(path)} leads to no session.")
        elif path.is_dir():
            for each in path.iterdir():
                yield from self._walk(each, linked or (path.is_symlink() and is_session(path)))
        elif path.is_symlink():
            self.lacking.append(f"The link {printable(path)} leads nowhere.")


def is_practice(folder: Path) -> bool:
    with suppress(HemifaceError):
        return read_metadata(folder).kind == "practice"
    return False
