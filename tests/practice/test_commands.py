import json
import re
import shutil
import subprocess

import pytest

from hemiface.app import main
from hemiface.assets import DEMO_CLIP
from hemiface.errors import HemifaceError
from hemiface.practice.logic.programme import Programme, Step, plain_exercise
from hemiface.practice.storage.practice import programme_path, save_programme
from hemiface.store.at_home import HomeSettings, home_settings, save_home_settings
from hemiface.store.session import Session
from tests.practice.clips import pucker_clip
from tests.running import hemiface, started


def test_a_clip_is_judged_with_no_programme_and_kept_without_video(run_dir, shared_data, tmp_path):
    clip = pucker_clip(tmp_path, [(1.9, 0), (2, 2.5), (0.6, 0), (2, 0)])
    asked = ("--affected", "left", "--movement", "pucker", "--repetitions", 4, "--hold", 2)
    run = hemiface(
        "exercise", clip, *asked, "--headless", "--json", "--patient", "P1", "--language", "fr"
    )
    assert run.returncode == 0, run.stderr
    told = json.loads(run.stdout)
    assert [each["clean"] for each in told["repetitions"]] == [True, False, False, True]
    assert [each["verdict"] for each in told["repetitions"]][1:3] == ["unwanted", "too_short"]
    assert told["summary"] == "2 of 4 smooth"  # what programs read is never translated
    assert not Session(told["session"]).metadata.video
    assert "2 of 4 smooth" in hemiface("progress", "--patient", "P1").stdout


def test_a_terminal_shows_the_cues_in_the_patients_language_and_no_grade(run_dir):
    save_home_settings("P1", HomeSettings("de"))
    asked = ("--programme", "flaccid", "--patient", "P1", "--headless")
    with started("exercise", DEMO_CLIP, *asked) as run:
        first = run.stdout.readline()
        run.terminate()
        rest, errors = run.communicate()
    assert first.startswith("0 von 3 erledigt. Massage. Kreisen Sie"), errors
    assert not re.search("(?i)grade|brackmann|index|flag", first + rest)


def test_an_unknown_language_is_refused():
    run = hemiface("exam", "--language", "it")
    assert run.returncode == 2 and "en, es, fr, de" in run.stderr


def test_the_sheet_is_in_the_patients_language_with_the_therapists_own_words(tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext")
    items = (Step("massage", 90, words="<b>Suave</b> & lento"), plain_exercise("pucker"))
    save_programme(programme_path("P1"), Programme("", (), "left", times_a_day=3).with_items(items))
    choices = ("--language", "ES", "--phone", "0632 960 481")
    run = hemiface("programme", "--patient", "P1", *choices, "--sheet", tmp_path / "sheet.pdf")
    assert run.returncode == 0, run.stderr
    assert home_settings("P1") == HomeSettings("es", "0632 960 481")
    text = " ".join(
        subprocess.check_output(["pdftotext", tmp_path / "sheet.pdf", "-"], text=True).split()
    )
    for wanted in (
        "3 veces al día",
        "1 minuto 30 segundos",
        "<b>Suave</b> & lento",
        "ojo izquierdo",
        "0632 960 481",
        "emergencias",
    ):
        assert wanted in text
    assert not re.search(r"\b(and|the|page)\b", text)


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        ("", "No exercises have been prescribed"),
        ("--patient P2", "has no exercises"),
        ("--programme absent.toml", "Cannot read absent.toml"),
        ("--programme synkinesis --movement pucker", "give one"),
        ("--movement kiss", "choose from"),
        ("--movement pucker --hold 0", "--hold cannot be 0"),
        ("--repetitions 3", "go with --movement"),
        ("--patient P1 --affected right", "for the left side"),
    ],
)
def test_nothing_starts_without_something_sound_to_practise(asked, told):
    save_programme(programme_path("P1"), Programme("", (plain_exercise("pucker"),), "left"))
    save_programme(programme_path("P2"), Programme("", ()))
    with pytest.raises(HemifaceError, match=told):
        main.run(["exercise", "absent.mp4", "--headless", *asked.split()])
