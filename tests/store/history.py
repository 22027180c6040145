"""One random history of three data folders, and what must hold at its end.

Every value that is entered is a unique token, so it can be looked for in the records and on the
disk. An edit supersedes the tokens that its computer showed for that field, and no others.
"""

import os
import random
import re
import secrets
import sys
import time
import traceback
from collections import defaultdict
from contextlib import suppress
from datetime import date
from itertools import count

from msgspec.structs import replace

from hemiface.clinic.conflicts import conflicts_of, settle
from hemiface.clinic.logic.entries import Entries
from hemiface.clinic.logic.treatment import Treatment
from hemiface.clinic.storage import scores, treatments, visits
from hemiface.errors import HemifaceError
from hemiface.practice.logic.programme import Programme, plain_exercise
from hemiface.practice.storage.practice import prescription, programme_path, save_programme
from hemiface.store import patients, records
from hemiface.store.own_notes import OwnNote, add_note, notes_of
from hemiface.store.packs.errors import CodeTakenError
from hemiface.store.packs.merging import Choices
from hemiface.store.packs.packing import pack
from hemiface.store.packs.unpacking import unpack
from hemiface.store.ratings import Annotation
from hemiface.store.session import Session
from tools.samples.practice_weeks import write_weeks

CLINICS, DAY = ("a", "b"), date(2025, 3, 14)
CHANGES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "sqlite3.connect")
DONE, REFUSED, KILLED, CRASHED = range(4)


class World:
    def __init__(self, root, seed, patch):
        self.root, self.random, self.patch, self.numbers = root, random.Random(seed), patch, count()
        self.skew_s = {name: self.random.uniform(-9e4, 9e4) for name in (*CLINICS, "home")}
        self.seed_ids(seed)
        self.entered = {}  # each acknowledged token, with the patient or visit that it is of
        self.about = {}  # the same of every token that was tried
        self.superseded, self.maybe_superseded = set(), set()
        self.chosen = set()  # in settling, which enters a value again
        self.erased = set()  # tokens that were deleted
        self.deleted, self.maybe_deleted = set(), set()  # patients and visits
        self.owners, self.moved_to = defaultdict(list), {}  # by visit: all that were tried
        self.packs, self.restored = [], False

    def seed_ids(self, seed):
        ids = random.Random(f"ids {seed}")
        self.patch.setattr(secrets, "token_hex", lambda size: ids.randbytes(size).hex())

    def at(self, computer):
        self.here = computer
        self.patch.setenv("HEMIFACE_HOME", str(self.root / computer))
        self.patch.setattr(time, "time", lambda: time.time_ns() / 1e9 + self.skew_s[computer])

    def token(self, of):
        self.about[token := f"<t{next(self.numbers)}>"] = of
        return token

    # What this computer shows.

    def people(self):
        listed, problems = patients.list_patients()
        assert not problems
        return {min(records.patient_ids(each.folder)): each for each in listed if each.code}

    def visits(self):
        everyone = (*self.people().items(), (None, patients.Patient("")))
        found = [
            (records.session_id(folder), (person, patient, folder))
            for person, patient in everyone
            for folder in patients.sessions_of(patient)
        ]
        assert len(dict(found)) == len(found), "a visit is in two places"
        return dict(found)

    def shown(self, code, folder=None, field=""):
        """The tokens that are in use or in a conflict, by the functions that the screens call."""
        if folder:
            session = Session(folder)
            read = {
                "score": scores.read_ratings(session),
                "note": scores.read_note(folder),
                "annotations": session.ratings(Annotation),
            }
        else:
            read = {
                "details": patients.load_patient(code),
                "treatment": treatments.treatments_of(code),
                "programme": prescription(code),
                "own_note": notes_of(code),
            }
        disputed = [c for c in conflicts_of(code) if c.session == folder]
        values = [value for name, value in read.items() if name.startswith(field)]
        values += [c.values for c in disputed if c.field.startswith(field)]
        return tokens_in(values)

    # Running commands.

    def run(self, *commands):
        """Alone, or each in a process of its own, where it may be killed."""
        if len(commands) == 1 and self.random.random() < 0.8:
            commands[0]()
            return [DONE]
        children = []
        for command in commands:
            fatal = self.random.randrange(self.random.choice((4, 12, 80)))
            fatal = fatal if len(commands) == 1 else -1
            seed = self.random.random()
            if not (child := os.fork()):
                self.seed_ids(seed)
                os._exit(_until_killed(command, fatal))
            children.append(child)
        outcomes = [os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children]
        assert CRASHED not in outcomes
        return outcomes

    def an_edit(self, taken=()):
        """A command, the token that it enters, and those that it supersedes."""
        people, seen = self.people(), self.visits()
        kinds = ["cause", "treat", "programme"] * bool(people)
        kinds += ["score", "summary", "annotate"] * bool(seen.keys() & self.owners.keys())
        if not (kinds := [kind for kind in kinds if kind not in taken]):
            return None
        kind = self.random.choice(kinds)
        if kind in ("cause", "treat", "programme"):
            person, patient = self.random.choice(sorted(people.items()))
            return kind, *self.edit_patient(kind, patient, self.token(person))
        visit = self.random.choice(sorted(seen.keys() & self.owners.keys()))
        return kind, *self.edit_visit(kind, *seen[visit][1:], self.token(visit))

    def edit_patient(self, kind, patient, token):
        code = patient.code
        if kind == "cause":
            new = replace(patient, cause=token)
            return lambda: patients.save_patient(new), token, self.shown(code, field="details")
        if kind == "programme":
            new, path = Programme(token, (plain_exercise("pucker"),), "left"), programme_path(code)
            return lambda: save_programme(path, new), token, self.shown(code, field="programme")
        old = self.random.choice([Treatment(DAY, ""), *treatments.treatments_of(code)])
        before = self.rivals(code, old.label)
        if old.key and self.random.random() < 0.4:
            return lambda: treatments.delete_treatment(code, old), None, before
        return lambda: treatments.save_treatment(code, replace(old, label=token)), token, before

    def edit_visit(self, kind, patient, folder, token):
        code, session = patient.code, Session(folder)
        if kind == "summary":
            before = self.shown(code, folder, "note")
            return lambda: scores.change_note(folder, summary=token), token, before
        if kind == "score":
            rater = self.random.choice(("Ito", "Okafor"))
            old = scores.rating_by(scores.read_ratings(session), rater).entries.treatment
            new = Entries(3, treatment=token)
            return lambda: scores.save_rating(folder, new, rater), token, self.rivals(code, old)
        old = self.random.choice([None, *session.ratings(Annotation)])
        before = self.rivals(code, old.text if old else "")
        if old and self.random.random() < 0.4:
            return lambda: session.rate(old, None), None, before
        new = replace(old or Annotation(rater="Ito", onset_s=0.0, label="Note"), text=token)
        return lambda: session.rate(old, new), token, before

    def rivals(self, code, token):
        disputed = (tokens_in(each.values) for each in conflicts_of(code))
        return tokens_in(token).union(*(each for each in disputed if token in each))

    def note(self, outcome, token, before):
        self.maybe_superseded |= before
        if outcome == DONE:
            self.superseded |= before
            if token:
                self.entered[token] = self.about[token]
            else:
                self.erased |= before
        elif token:  # half of it may be on the disk, where the next edit supersedes it unseen
            self.maybe_superseded.add(token)

    # Steps.

    def edit(self):
        edits = [self.an_edit()]
        if edits[0] and self.random.random() < 0.25:
            edits.append(self.an_edit(taken=[edits[0][0]]))
        if edits := list(filter(None, edits)):
            for outcome, (*_, token, before) in zip(
                self.run(*(each[1] for each in edits)), edits, strict=True
            ):
                assert outcome != REFUSED
                self.note(outcome, token, before)

    def add_patient(self):
        code = f"P{self.random.randrange(3)}"  # few, so that both clinics use one for two people
        if not patients.is_known(code):
            self.run(lambda: patients.add_patient(code, "left"))

    def add_visit(self):
        if people := self.people():
            person, patient = self.random.choice(sorted(people.items()))
            self.owners[records.session_id(visits.keep_unmeasured(patient, DAY))].append(person)

    def move(self):
        seen, people = self.visits(), self.people()
        if known := sorted(seen.keys() & self.owners.keys()):
            person, patient, folder = seen[visit := self.random.choice(known)]
            if others := sorted(people.keys() - {person}):
                self.owners[visit].append(to := self.random.choice(others))
                self.maybe_superseded |= self.shown(patient.code, folder, "note")
                if self.run(lambda: visits.move_visit(folder, people[to])) == [DONE]:
                    self.moved_to[visit] = to

    def delete(self):
        seen, people = self.visits(), self.people()
        if not (what := self.random.choice([*sorted(seen), *sorted(seen), *sorted(people), None])):
            return
        self.maybe_deleted.add(what)
        if what in seen:
            outcome = self.run(lambda: visits.delete_session(seen[what][2], seen[what][1].code))
        else:
            outcome = self.run(lambda: patients.delete_patient(people[what]))
        if outcome == [DONE]:
            self.deleted.add(what)
            assert not {token for token in self.on_disk() if self.about[token] == what}

    def settle(self):
        for patient in self.people().values():
            for conflict in conflicts_of(patient.code)[:1]:
                choice = self.random.randrange(len(conflict.values))
                others = tokens_in(conflict.values) - tokens_in(conflict.values[choice])
                if conflict.field.startswith("visit/"):
                    self.owners[conflict.field.removeprefix("visit/")].append(None)
                self.maybe_superseded |= others
                self.chosen |= tokens_in(conflict.values[choice])
                # Another computer may settle it the other way, which is a conflict again.
                self.run(lambda p=patient, c=conflict, n=choice: settle(p.code, c, n))

    def send(self):
        code = self.random.choice(["", *(each.code for each in self.people().values())])
        if (file := self.packed(code)).exists():
            self.packs.append(file)
            self.at(CLINICS[self.here == "a"])
            self.run(lambda: self.unpack(file))

    def open_an_old_pack(self):
        if self.packs:
            file, restore = self.random.choice(self.packs), self.random.random() < 0.15
            self.restored |= restore
            self.run(lambda: self.unpack(file, restore))

    def practise(self):
        """The programme goes home, and practice and a note come back with the programme edited."""
        clinic, people = self.here, self.people()
        self.at("home")
        theirs = self.people().keys() or people.keys()
        self.at(clinic)
        if not (
            chosen := sorted(p for p in theirs & people.keys() if prescription(people[p].code))
        ):
            return
        file = self.packed(people[person := chosen[0]].code, home=True)
        self.at("home")
        code = unpack(file, "1", own_computer=True).patient
        add_note(code, OwnNote(DAY, text=(token := self.token(person))))
        save_programme(programme_path(code), replace(prescription(code), name="Edited at home"))
        if not patients.sessions_of(patients.Patient(code)):
            write_weeks(code, 1)
        self.packs.append(file := self.packed(code, home=True))
        self.at(clinic)
        self.note(*self.run(lambda: self.unpack(file)), token, set())

    def packed(self, code="", home=False):
        file = self.root / f"{next(self.numbers)}.hemiface"
        with suppress(HemifaceError):  # nothing is kept yet
            assert not pack(file, "1", code, home).lacking
        return file

    def unpack(self, file, restore=False):
        choices = Choices(restore)
        while True:
            try:
                assert not unpack(file, "1", choices=choices).problems
                return
            except CodeTakenError as error:
                choices.codes[error.theirs] = f"Q{secrets.token_hex(3)}"

    # The end.

    def on_disk(self):
        files = (path for path in (self.root / self.here).rglob("*") if path.is_file())
        found = (re.findall(b"<t[0-9]+>", path.read_bytes()) for path in files)
        return {token.decode() for tokens in found for token in tokens} & self.about.keys()

    def record(self):
        """All that is shown, but for the codes, which are each computer's own."""
        shown, everyone = {}, self.people()
        for person, patient in everyone.items():
            disputes = {each.key for each in conflicts_of(patient.code)}
            programme = prescription(patient.code)
            assert not programme or programme.name != "Edited at home"
            facts = replace(patient, code=""), programme, treatments.treatments_of(patient.code)
            shown[person] = None, self.shown(patient.code), disputes, facts
        for visit, (person, patient, folder) in self.visits().items():
            session = Session(folder)
            assert session.metadata.patient == patient.code
            marks = sorted(session.ratings(Annotation), key=lambda each: each.id)
            facts = scores.read_ratings(session), scores.read_note(folder), marks
            shown[visit] = person, self.shown(patient.code, folder), facts
        return shown

    def check(self):
        for sender, receiver in (CLINICS, CLINICS[::-1]):
            self.at(sender)
            file = self.packed()
            self.at(receiver)
            if file.exists():
                self.unpack(file)
        record, disks = self.record(), self.on_disk()
        self.at("b")
        assert self.record() == record, "the clinics differ"
        disks |= self.on_disk()

        # Someone chose it while someone else replaced it: both are kept, to be settled.
        disputes = (each for p in self.people().values() for each in conflicts_of(p.code))
        contested = self.chosen & tokens_in([each.values for each in disputes])
        self.superseded -= contested
        self.erased -= contested
        for whose, (_, tokens, *_) in record.items():
            assert all(self.about[token] == whose for token in tokens), "two records are mixed"
            assert self.restored or not tokens & self.superseded, "an old value came back"
        for visit, owners in self.owners.items():
            if visit in record and record[visit][0]:
                assert record[visit][0] in owners
                if len(owners) == 2 and visit in self.moved_to and not self.restored:
                    assert record[visit][0] == self.moved_to[visit], "a move was undone"
            assert visit in record or self.maybe_deleted & {visit, *owners}, "a visit was lost"
        for token, whose in self.entered.items():
            if not self.maybe_deleted & {whose, *self.owners.get(whose, ())}:
                assert token in record[whose][1] | self.maybe_superseded, "an edit was lost"
        if not self.restored:
            assert not self.deleted & record.keys()
            assert not {t for t in disks if self.about[t] in self.deleted or t in self.erased}


def tokens_in(values):
    return set(re.findall("<t[0-9]+>", repr(values)))


def _until_killed(command, fatal):
    changes = count()
    sys.addaudithook(
        lambda name, _: name in CHANGES and next(changes) == fatal and os._exit(KILLED)
    )
    try:
        command()
    except HemifaceError:
        traceback.print_exc()
        return REFUSED
    except BaseException:
        traceback.print_exc()
        return CRASHED
    return DONE
