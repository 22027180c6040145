"""Merging an unpacked data folder into ours: the union of the entries, and of the files.

Every step is whole and may be repeated, so after a kill the pack is simply unpacked again.
"""

import filecmp
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from msgspec import Struct

from hemiface.errors import HemifaceError, printable
from hemiface.private_files import make_private, sync_folder
from hemiface.store import (
    at_home,
    elsewhere,
    holdings,
    kept_passphrases,
    programmes,
    records,
    whereabouts,
)
from hemiface.store.log import Log, is_disputable, typed
from hemiface.store.metadata import read_metadata
from hemiface.store.own_notes import NOTES, OwnNote
from hemiface.store.packs import copies
from hemiface.store.packs.contents import HOME_FIELDS, is_practice
from hemiface.store.packs.errors import CodeTakenError, PackError
from hemiface.store.packs.manifest import Manifest, PackKind
from hemiface.store.patients import LONGEST_CODE, patient_of
from hemiface.store.places import (
    HISTORY,
    LEDGER,
    MEDIA,
    PATIENT_FILE,
    PROGRAMME_FILE,
    UNNAMED,
    data_folder,
    free_name,
    is_session,
    patient_folder,
    patient_folders,
    patient_mark,
    sessions_in,
)
from hemiface.vocabulary import counted

# What a deletion in a patient's entries was of, by its field.
_DELETABLE = {"treatment": "a treatment", "answers": "a questionnaire"}


class Choices(Struct, frozen=True):
    """What the user has said about a pack.

    Attributes:
        same_patients: the codes in the pack whose patient is the one who has that code here.
            An empty one, here and in `codes`, stands for any.
        codes: the code to give here to a patient who is new here, by their code in the pack.
    """

    restore_deleted: bool = False
    same_patients: tuple[str, ...] = ()
    codes: dict[str, str] = {}


class Unpacked(Struct):
    """What unpacking did. The lists are of phrases."""

    kind: PackKind
    patient: str = ""  # their code here; empty for a backup
    sessions: int = 0  # that were new
    added: int = 0  # files, those of the new sessions included
    replaced: int = 0  # records and sessions that gained something
    kept: int = 0  # this computer's own files, of which the pack has another version
    new_programme: bool = False
    own_computer: bool = False  # it is now that patient's
    may_be_own: bool = False  # a programme came to a computer with no patients: ask whose it is
    practice_only: bool = False  # nothing else was taken from it
    still_deleted: list[str] = []
    deleted: list[str] = []  # here too, since they were there
    problems: list[str] = []
    conflicts: list[str] = []  # the codes of those who now have any


@dataclass
class _Arrival:
    """A patient in the pack, and where they belong here."""

    source: Path
    theirs: Log
    code: str
    practice_only: bool

    @property
    def folder(self) -> Path:
        return patient_folder(self.code)


class Merge:
    """One pack's merging. Making it changes nothing, and refuses a pack that would mix two people.
    Hold the lock until it has been carried out."""

    def __init__(self, work: Path, manifest: Manifest, choices: Choices) -> None:
        self._work, self._manifest, self._choices = work, manifest, choices
        self.result = Unpacked(manifest.kind)
        self._ledger, self._known = records.ledger(), whereabouts.patients_by_id()
        if manifest.kind == "backup":
            self._ledger.add(records.ledger(work).entries())
        for source in patient_folders(work) if manifest.kind == "record" else ():
            self._ledger.add(whereabouts.about(records.ledger(work), records.patient_ids(source)))
        self._twins: dict[Path, dict[str, Path]] = {}
        self._deleted: dict[Path, set[str]] = {}  # the ids of those in the pack who stay deleted
        logs = {source: self._read(source) for source in patient_folders(work)}
        self._gone = {
            folder
            for each, folder in self._known.items()
            if whereabouts.is_deleted(self._ledger, {each})
        }
        self._taken = set(patient_folders()) - self._gone
        self._arrivals: list[_Arrival] = []
        for source, theirs in logs.items():
            with self._noting():
                if theirs:
                    self._arrivals.append(self._place(source, theirs))
        if manifest.kind != "backup":
            self.result.patient = next((each.code for each in self._arrivals), "")
        # The names of a patient's stays end in a mark of their code.
        self._marks = dict.fromkeys(map(patient_mark, logs), "")
        self._marks |= {patient_mark(a.source): patient_mark(a.folder) for a in self._arrivals}

    def carry_out(self) -> Unpacked:
        result = self.result
        result.deleted = [f"the patient {whereabouts.code_in(each)}" for each in sorted(self._gone)]
        before = sum(map(len, map(elsewhere.all_sessions, self._taken)))
        self._follow_ledger()  # which frees the codes of those who were deleted
        if (lost := before - sum(map(len, map(elsewhere.all_sessions, patient_folders())))) > 0:
            result.deleted.append(counted(lost, "session"))
        arrivals = [each for each in self._arrivals if self._entries(each)]
        self._known = whereabouts.patients_by_id()
        for arrival in arrivals if self._choices.restore_deleted else ():
            self._restore_sessions(arrival)
        self._follow_ledger()  # for the visits that were moved to someone who has just arrived
        for arrival in arrivals:
            for session in sessions_in(arrival.source):
                with self._noting():
                    self._session(session, arrival)
                holdings.remove(session)
            self._own_files(arrival)
        self._moved_from_the_deleted()
        if not self._manifest.for_home:
            self._computer_files()
        return result

    # Who is who.

    def _read(self, source: Path) -> Log | None:
        """Their entries, in today's format. None if they stay deleted, or cannot be read."""
        if source.name == UNNAMED:
            return Log(ids=[UNNAMED])
        with self._noting():
            with records.editing_patient(source, self._manifest.patient) as theirs:
                if self._manifest.kind != "from_home":
                    programmes.take_in(source, theirs)
                if self._manifest.for_home:
                    theirs.find("details/affected", self._manifest.affected)
            if not theirs.code:
                return None
            if not whereabouts.is_deleted(self._ledger, theirs.ids):
                return theirs
            if self._choices.restore_deleted:
                for each in theirs.ids:
                    self._ledger.put(f"patient/{each}", False)
                return theirs
            self.result.still_deleted.append(f"the patient {theirs.code}")
            self._deleted[source] = theirs.ids
        return None

    def _place(self, source: Path, theirs: Log) -> _Arrival:
        """A patient is known by their id. A code that someone else has here is refused."""
        same = {self._known[each] for each in theirs.ids if each in self._known} - self._gone
        given = {patient_folder(old): new for old, new in self._choices.codes.items()}
        own = patient_folder(theirs.code)
        code = given.get(own) or given.get(patient_folder("")) or theirs.code
        if same:
            code = whereabouts.code_in(own if own in same else min(same))
        if source.name == UNNAMED:
            return _Arrival(source, theirs, "", False)
        if len(code) > LONGEST_CODE and code != theirs.code:
            raise PackError(f"A code is over {LONGEST_CODE} characters: shorten it.")
        ours = Log()
        if (folder := patient_folder(code)) in self._taken:
            ours = records.patient_log(folder)
            if not (same or self._said_same(theirs)):
                raise CodeTakenError(theirs.code, code)
        self._taken.add(folder)
        # Only a record that itself came with a programme takes another from such a pack.
        at_clinic = ours.code and not (ours.guest or at_home.is_owner(code))
        practice_only = self._manifest.for_home and (
            self._manifest.kind == "from_home" or at_clinic
        )
        self.result.practice_only |= bool(practice_only)
        return _Arrival(source, theirs, code, bool(practice_only))

    def _said_same(self, theirs: Log) -> bool:
        return bool({"", theirs.code} & set(self._choices.same_patients))

    # Entries.

    def _follow_ledger(self) -> None:
        if not self._manifest.for_home or self._choices.restore_deleted:
            with self._noting(), whereabouts.editing_ledger() as ledger:
                ledger.add(self._ledger.entries())

    def _entries(self, arrival: _Arrival) -> bool:
        """False if the patient could not be merged."""
        folder, theirs, kind = arrival.folder, arrival.theirs, self._manifest.kind
        if folder.name == UNNAMED:
            return True
        with self._noting():
            new = not records.patient_log(folder).code
            with records.editing_patient(folder, arrival.code, theirs.ids) as ours:
                ours.guest |= new and (kind == "to_home" or theirs.guest)
                if whereabouts.is_deleted(self._ledger, ours.ids):
                    raise HemifaceError(f"{ours.code} is not deleted yet: unpack it again.")
                if not at_home.is_owner(arrival.code):
                    programmes.take_in(folder, ours)
                before = ours.entries(is_disputable)
                if not arrival.practice_only or self._said_same(theirs):
                    ours.ids |= theirs.ids
                ours.add(theirs.entries(lambda field: self._takes(arrival, ours, field, new)))
                ours.guest &= self._manifest.for_home or theirs.guest
                self._after_union(arrival, ours)
                self.result.replaced += not new and ours.entries(is_disputable) != before
                if not arrival.practice_only:
                    self._files(arrival.source / MEDIA, folder / MEDIA)
                    programmes.prepare(folder, ours)
            self.result.new_programme |= not arrival.practice_only and programmes.bring_out(folder)
            self.result.added += new
            self._note_conflicts(arrival.code, ours)
            return True
        return False

    def _takes(self, arrival: _Arrival, ours: Log, field: str, new: bool) -> bool:
        if arrival.practice_only:
            if field.startswith(NOTES) and field not in ours.fields:
                return bool(typed(arrival.theirs.value(field), OwnNote))
            return new and field == "details/affected"
        if self._manifest.for_home:
            return field.startswith(HOME_FIELDS["to_home"])
        if field == whereabouts.CONSENT and not (new or ours.guest):
            # It may have been withdrawn here before there were entries to say so.
            return any(each.origin == "edit" for each in arrival.theirs.fields[field].values())
        return True

    def _after_union(self, arrival: _Arrival, ours: Log) -> None:
        theirs = arrival.theirs
        if arrival.practice_only:
            if self._manifest.kind == "from_home" or theirs.guest:
                at_home.note_report(ours, min(self._manifest.packed_on, date.today()))
            return
        back = set()
        for field in theirs.fields.keys() & ours.fields.keys():
            value, what = theirs.value(field), _DELETABLE.get(field.partition("/")[0])
            if self._manifest.for_home and value in ours.values(field)[1:]:
                ours.put(field, value)  # nobody at home is asked to settle what two clinics sent
            elif what and value is not None and ours.value(field) is None:
                if self._choices.restore_deleted:
                    ours.put(field, value)
                else:
                    back.add(f"{what} of {arrival.code}")
        self.result.still_deleted += sorted(back)

    def _note_conflicts(self, code: str, log: Log) -> None:
        if code and code not in self.result.conflicts and log.in_dispute():
            self.result.conflicts.append(code)

    # Sessions.

    def _restore_sessions(self, arrival: _Arrival) -> None:
        ids = records.patient_ids(arrival.folder)
        for session in sessions_in(arrival.source):
            with suppress(HemifaceError):
                if not whereabouts.owner(self._ledger, own := records.session_id(session), ids):
                    whereabouts.place(self._ledger, own, ids, ids)

    def _session(self, session: Path, arrival: _Arrival) -> None:
        home, folder = self._manifest.for_home, arrival.folder
        if home and not is_practice(session):
            return
        try:
            own = copies.prepare(session, home)
        except HemifaceError:
            if not (home or (folder / session.name).exists()):  # so that someone can repair it
                self._add(session, folder / session.name)
            raise
        ids = records.patient_ids(folder)
        if not (now := whereabouts.owner(self._ledger, own, ids)):
            day = read_metadata(session).started_at
            self.result.still_deleted.append(
                f"a session of {day:%Y-%m-%d} ({arrival.code or 'no code'})"
            )
            return
        self._keep(session, own, folder if now & ids else whereabouts.folder_of(now, self._known))

    def _moved_from_the_deleted(self) -> None:
        """Such a visit is someone else's now, and so is what was entered on it meanwhile."""
        for source, ids in self._deleted.items() if not self._manifest.for_home else ():
            for session in sessions_in(source):
                with self._noting():
                    if now := whereabouts.owner(self._ledger, records.session_id(session), ids):
                        own = copies.prepare(session, from_home=False)
                        self._keep(session, own, whereabouts.folder_of(now, self._known))

    def _keep(self, session: Path, own: str, folder: Path) -> None:
        home, code = self._manifest.for_home, whereabouts.code_in(folder)
        if code and not patient_of(records.patient_log(folder)).pictures:
            whereabouts.drop_pictures(session)
        if (twin := self._twins_in(folder).get(own)) is None:
            copies.label(session, code)
            self._twins[folder][own] = twin = self._add(session, free_name(folder / session.name))
            self.result.sessions += 1
        elif is_practice(twin) or not home:
            self.result.replaced += copies.merge(session, twin, code, with_entries=not home)
        self._note_conflicts(code, records.visit_log(twin))

    def _twins_in(self, folder: Path) -> dict[str, Path]:
        if folder not in self._twins:
            self._twins[folder] = {}
            for session in elsewhere.all_sessions(folder):
                with suppress(HemifaceError):
                    self._twins[folder].setdefault(records.session_id(session), session)
        return self._twins[folder]

    # Other files.

    def _own_files(self, arrival: _Arrival) -> None:
        source, folder = arrival.source, arrival.folder
        if self._manifest.for_home:
            if not arrival.practice_only:
                self._files(source / HISTORY, folder / HISTORY)
            return
        with self._noting():
            whereabouts.drop_unwanted_pictures(folder)
            kept_passphrases.take_from_pack(source, folder)
        for path in source.glob("[!.]*"):
            if path.name not in (PATIENT_FILE, PROGRAMME_FILE, kept_passphrases.FILE):
                # Half a session, which a kill left, must not spoil a whole one of its name.
                name = f"{path.name}-incomplete" if is_session(folder / path.name) else path.name
                self._files(path, folder / name, keep_both=True)

    def _computer_files(self) -> None:
        for path in sorted(self._work.glob("beds/*/*")):
            copies.stay(path, self._marks, self._ledger, self._choices.restore_deleted)
        for path in self._work.glob("[!.]*"):
            if path.name not in ("patients", LEDGER):
                self._files(path, data_folder() / path.name)

    def _files(self, path: Path, place: Path, keep_both: bool = False) -> None:
        """What is not a record is added, and replaces nothing."""
        if not path.exists() or (place.is_symlink() and place.parent != data_folder()):
            return
        if not place.exists():
            self._add(path, place)
        elif path.is_dir() and place.is_dir():
            for each in list(path.iterdir()):
                self._files(each, place / each.name, keep_both)
        elif path.is_file() and not filecmp.cmp(path, place, shallow=False):
            self.result.kept += 1
            if keep_both:
                self._files(path, place.with_stem(f"{place.stem}-{copies.digest(path)}"))

    def _add(self, path: Path, place: Path) -> Path:
        self.result.added += sum(each.is_file() for each in (path, *path.rglob("*")))
        make_private(place.parent)
        path.replace(place)
        sync_folder(place.parent)
        return place

    @contextmanager
    def _noting(self) -> Iterator[None]:
        """What cannot be read, on either side, holds up nothing else."""
        try:
            yield
        except PackError:
            raise
        except HemifaceError as error:
            sentence = str(error).replace(printable(self._work), "the pack's ")
            if sentence not in self.result.problems:
                self.result.problems.append(sentence)
