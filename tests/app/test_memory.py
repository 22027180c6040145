import stat
from contextlib import closing

import pytest

from hemiface.bedside.storage.stay import BedFolder
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Settings
from hemiface.practice.logic.programme import Programme, plain_exercise
from hemiface.practice.storage.practice import prescription, programme_path, save_programme
from hemiface.store import patients
from hemiface.store.importing import write_photos
from hemiface.store.metadata import describe
from hemiface.store.patients import Patient, add_patient, list_patients
from hemiface.store.places import data_folder, new_session_folder
from hemiface.store.preferences import load_preferences, preferences_path, remember


def keep_session(code, side):
    about = describe("monitor", code, "camera", Settings(side), video=False)
    return write_photos(new_session_folder(code, "monitor"), about, []).folder


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_choices_survive_an_editor(encoding):
    remember(patient="Zoë 7", mirrors={"Cam": True})
    path, before = preferences_path(), load_preferences()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    path.write_text(path.read_text("utf-8") + "\n\n", encoding, newline="\r\n")
    assert load_preferences() == before
    assert before.mirrors == {"Cam": True}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 2, "more": 1}', "newer Hemiface"),
        ('{"mirors": {}}', "unknown field `mirors`"),
        ('{"mirrors": {"Cam": "perhaps"}}', "Expected `bool`"),
        ("[" * 100_000, "cannot be understood"),
    ],
    ids=range(4),
)
def test_a_file_that_cannot_be_used_is_named_and_left(text, cause):
    preferences_path().write_text(text)
    with pytest.raises(HemifaceError, match=cause):
        remember(bed="Bed 2")
    assert preferences_path().read_text() == text


def test_a_code_is_added_once_however_it_is_typed():
    for code in ("P10", " p2 ", "../<b>x</b>"):
        add_patient(code, "left")
    with pytest.raises(HemifaceError, match="in the list already"):
        add_patient("P2", "right")
    with pytest.raises(HemifaceError, match="Give the patient a code"):
        add_patient("  ", "right")
    listed, problems = list_patients()
    assert ([each.code for each in listed], problems) == (["../<b>x</b>", "p2", "P10"], [])
    assert all(each.folder.parent == data_folder() / "patients" for each in listed)


def test_patients_of_commands_are_listed_with_the_side_last_given():
    for code, side in (("A", "right"), ("A", None), ("", "left")):
        keep_session(code, side)
    assert list_patients() == ([Patient("A", "right"), Patient("")], [])


def test_a_damaged_file_does_not_hide_a_patients_sessions():
    patient = add_patient("A", "left")
    keep_session("A", "left")
    (patient.folder / "patient.json").write_text("")
    listed, (problem,) = list_patients()
    assert listed == [patient]
    assert "patient.json cannot be understood" in problem


def test_the_programme_follows_a_change_of_side():
    add_patient("A", "left")
    save_programme(programme_path("A"), Programme("P", (plain_exercise("pucker"),), "left"))
    patients.save_patient(Patient("A", "right"))
    assert prescription("A").affected == "right"


def test_deleting_a_patient_leaves_no_trace_of_them_and_all_of_the_others():
    gone, other = add_patient("Zq-1", "left"), add_patient("B", "left")
    keep_session(gone.code, "left")
    (gone.folder / "linked").symlink_to(kept := keep_session(other.code, "left"))
    remember(patient=gone.code)
    patients.delete_patient(gone)
    assert patients.sessions_of(other) == [kept]
    files = [path for path in data_folder().rglob("*") if path.is_file()]
    assert not [p for p in files if b"Zq-1" in p.read_bytes() or "zq_1" in str(p)]


def test_deleting_a_patient_removes_their_bedside_log_and_no_other():
    logs = {}
    for code in ("A-1", "B-2", ""):
        with closing(BedFolder("Bed 1")) as place:
            logs[code] = place.path(place.stay("0", code))
        logs[code].touch()
    patients.delete_patient(patients.Patient("a-1"))
    patients.delete_patient(patients.Patient(""))
    assert [code for code, path in logs.items() if path.exists()] == ["B-2", ""]
