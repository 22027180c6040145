"""A programme goes from the clinic's computer to the patient's, and the practice comes back."""

import shutil

import pytest

from hemiface.practice.storage.practice import practice_of
from hemiface.store.at_home import owner
from tests.journeys.desk import Desk
from tests.practice.clips import pucker_clip
from tools.simulate import Occluder

pytestmark = pytest.mark.timeout(600)
CODE, PHONE, WORDS = "Zq-417", "0632 960 481", "Con las manos calientes"


@pytest.fixture
def desk_at(tmp_path, desktop, run_dir, monkeypatch):
    """A visit to one of the two computers, each with a data folder of its own."""
    visits = []

    def sit_down(computer, *carried, camera=""):
        visits.append(folder := tmp_path / f"test_{len(visits)}_{computer}")
        folder.mkdir()
        monkeypatch.setenv("HEMIFACE_HOME", str(tmp_path / computer))
        monkeypatch.setenv("HEMIFACE_SOURCE", str(camera))
        monkeypatch.setenv("LANGUAGE", "es" if computer == "home" else "en")
        desk = Desk(folder, desktop)
        for path in carried:
            shutil.copy(path, desk.documents)
        return desk

    return sit_down


def prescribe(desk):
    """Puckers, an eye closure and a short massage, twice a day. Gives the passphrase."""
    desk.add_patient(CODE, "left")
    desk.use_video("puckers.mp4")
    desk.click("^Exercise")
    desk.click("^Set the programme")
    for movement in ("Pucker", "Gentle eye closure"):
        desk.click("^Add an exercise")
        desk.click(r"^\[Movement\]")
        desk.click(f"^{movement}$")
    desk.click("^Add a step")
    desk.click(r"^\[Your own words")
    desk.type(WORDS)
    for box, choice in (("How often", "Twice a day"), ("The patient's language", "Español")):
        desk.click(rf"^\[{box}\]")
        desk.click(f"^{choice}$")
    desk.click(r"^\[The clinic's phone")
    desk.type(PHONE)
    desk.click("^Send home")
    desk.click("^Save$", "QFileDialog")
    passphrase, *_ = desk.see(r"^(\d{3} ?){6}$")
    desk.click("^Close$")
    return passphrase


def test_prescribe_practise_at_home_in_spanish_with_a_taped_eye_and_review(
    desk_at, tmp_path, shared_data
):
    camera = pucker_clip(tmp_path, [(5.3, 0.0)], (Occluder("tape", "left"),), after_s=30)
    with desk_at("clinic", camera) as clinic:
        passphrase = prescribe(clinic)
    (programme,) = clinic.documents.glob("*.hemiface")

    with desk_at("home", programme, camera=camera) as home:
        home.click("^Abrir un programa de mi clínica")
        home.click(f"^{programme.name}$", "QFileDialog")
        home.click("^Abrir$")
        home.see("^Escriba la clave")
        home.type(passphrase.replace(" ", ""))
        home.click("^Abrir$")
        home.click("^Soy el paciente$")
        home.see(f"^Su clínica: {PHONE}$", "PatientWindow")
        home.see("^Hoy: 0 de 2$")
        home.click("^Empezar$")
        home.see(r"Count\(verdicts=\('clean',\)", "PracticeWindow")
        home.click("^Saltar$")
        home.see("Vamos a omitir este ejercicio")
        home.see(f"^{WORDS}$")
        home.click("^Terminar$")
        home.see("Hecho: 1 de 11.*Omitido")
        home.see("^Aún es pronto")
        home.click("^Seco$")
        home.click("^Terminar$")
        home.see("1 día de práctica", "PatientWindow")
        home.see("^Hoy: 0 de 2$")  # one repetition of eleven is not a practice done
        home.click("^Enviar mi práctica")
        home.click("^Guardar$", "QFileDialog")
        home.see(f"^{passphrase}$")
        home.click("^Cerrar$")
    assert owner().patient == CODE
    (practice,) = home.documents.glob("hemiface-practice-*.hemiface")

    with desk_at("clinic", practice) as review:
        review.click("^Open a packed file")
        review.click(f"^{practice.name}$", "QFileDialog")
        review.click("^Open$")
        review.see(f"^Added 1 new session for {CODE}")
        review.click("^Close$")
        review.see("reported a dry eye", "HomeWindow")
        review.click("^Each exercise")
        review.see(r"\d{4}:  1 of 22 done$")
        review.click("(?s)^Pucker.*1 day, last 1 of 1 smooth")
    ((made,),) = (each.repetitions for each in practice_of(CODE))
    assert owner() is None
    assert [each.size_mm for each in made.unwanted if each.region == "eye"] == [None]
    assert not [line for line in clinic.command_lines | home.command_lines if CODE in line]
    assert not [
        path for path in (programme, practice) if CODE.encode() in bytes(path) + path.read_bytes()
    ]
