"""Calls and pictures as patients send them: several faces, stalls, mirroring and sheets."""

import csv
import json
import shutil
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from functools import cache

import cv2
import numpy as np
import pytest

from hemiface.clinic.intake.adding import add_visits, choose_face, inspect_drafts
from hemiface.clinic.intake.files import sort_visits
from hemiface.clinic.intake.reader import ExaminationReader
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.results.comparison import compare
from hemiface.clinic.storage.examination import as_replayed, stored
from hemiface.errors import HemifaceError
from hemiface.face.analysis.core import Core
from hemiface.face.analysis.result import Settings
from hemiface.live.capture.photo import read_photo
from hemiface.live.capture.video import Video
from hemiface.store.importing import import_video
from hemiface.store.patients import Patient
from hemiface.store.replay import replayed
from hemiface.store.session import Session
from tests.running import face_picture, hemiface, write_video

FPS = 10  # of gallery.mp4, in which a healthy face is left of one with a right palsy


@pytest.fixture(scope="module")
def cases(shared_data):
    return shared_data.parent / "cases"


@pytest.fixture(scope="module")
def gallery(cases):
    with closing(Video.from_file(cases / "gallery.mp4")) as video:
        return [picture.copy() for picture, _ in video]


@pytest.fixture(scope="module")
def palsy(gallery):
    return [picture[:, 320:].copy() for picture in gallery]


@cache
def warm_core():
    return Core(device="cpu")


def watch(pictures, face=None, affected=None, scene="video", mirrored=False, fps=FPS):
    core = warm_core()
    core.settings, core.scene = Settings(affected, face=face), scene
    core.tracker.mirrored = mirrored
    core.reset()
    results = [core.process(picture, n / fps)[1] for n, picture in enumerate(pictures)]
    core.finish()
    return core.analyzer, results


def read(path, face=None, affected=None, mirrored=False):
    reader = ExaminationReader(Settings(affected, face=face), mirrored)
    core = reader.core = warm_core()
    core.settings, core.scene = Settings(affected, face=face), "video"
    core.tracker.mirrored = mirrored
    return reader.read(path).examination


def filmed(path, pictures):
    return write_video(path, pictures, [n / FPS for n in range(len(pictures))])


def saved(path, picture):
    path.parent.mkdir(exist_ok=True)
    cv2.imwrite(str(path), picture)
    return path


def mirror(picture):
    return picture[:, ::-1].copy()


def test_a_gallery_is_asked_about_and_then_graded(cases):
    asked = read(cases / "gallery.mp4")
    each = assessment(asked)
    assert (each.warnings, each.house_brackmann, each.affected) == (("several_faces",), None, None)
    assert "2 faces" in each.advice[0] and "--face" in each.advice[0] and not each.reasons
    chosen = read(cases / "gallery.mp4", face=2)
    assert chosen.grade.house_brackmann >= 5 and chosen.grade.affected == "right"
    assert "several_faces" not in chosen.grade.warnings.codes
    for change in compare(asked, chosen), compare(chosen, asked):
        assert change.verdict is None and "several_faces" in change.warnings


def test_faces_are_counted_as_a_mirrored_file_shows_them(gallery):
    # The pictures have been turned back, so the file has the palsy on its left.
    grade = watch(gallery, face=1, mirrored=True)[0].last_grade
    assert grade.house_brackmann >= 5 and grade.affected == "right"


def test_a_patient_who_joins_a_call_late_is_asked_about_and_can_be_chosen(gallery):
    def call(n, picture):
        own = picture[:, 320:] if n >= 5 else np.zeros_like(picture[:, 320:])
        return np.hstack([own, picture[:, :320]])

    late = [call(n, picture) for n, picture in enumerate([*gallery[:10] * 2, *gallery])]
    assert watch(late[:90])[0].last_grade.warnings.several_faces == (2, 2)
    assert watch(late, face=1)[0].last_grade.affected == "right"


def test_no_question_is_raised_by_a_passer_by_a_poster_a_camera_or_a_bed(cases, gallery):
    def alone(picture):
        return np.hstack([picture[:, :320], np.zeros_like(picture[:, 320:])])

    passing = [p if 15 <= n < 30 else alone(p) for n, p in enumerate(gallery[:90])]
    poster = [np.hstack([p[:, :320], gallery[0][:, 320:]]) for p in gallery[:50]]
    for pictures in passing, poster:
        assert not watch(pictures)[0].last_grade.warnings.codes
    with closing(Video.from_file(cases / "poster_first.mp4")) as video:
        assert not watch([p for p, _ in video][::3])[0].last_grade.warnings.several_faces
    for scene in "camera", "bed":
        _, results = watch(gallery[:25], scene=scene)
        assert all(r.measures.status == "ok" and not r.grade.warnings.codes for r in results)


def test_a_face_that_is_not_there_is_an_error(cases, gallery, tmp_path):
    for path in cases / "two_poses.jpg", filmed(tmp_path / "call.mp4", gallery[:6]):
        with pytest.raises(HemifaceError, match="No face number 3"):
            read(path, face=3)


def test_a_change_of_mirroring_is_named_and_gives_no_side(cases):
    each = assessment(read(cases / "mirror_midway.mp4"))
    assert each.withheld == "mirror_changed" and "mirror_changed" in each.warnings
    assert (each.affected, each.scored_side, each.reasons) == (None, None, [])
    assert not any(f"The {side}" in line for side in ("left", "right") for line in each.advice)
    told = read(cases / "mirror_midway.mp4", affected="right").grade
    assert told.house_brackmann >= 5 and told.affected == "right"


@pytest.mark.parametrize("kind", ["mirrored first", "there and back", "off centre", "after black"])
def test_other_changes_of_mirroring(palsy, kind):
    pictures = palsy[:110]
    if kind == "off centre":
        pictures = [np.hstack([each, np.zeros_like(each)]) for each in pictures]
    turned = {"mirrored first": range(60), "there and back": range(40, 80)}.get(
        kind, range(60, 110)
    )
    pictures = [mirror(each) if n in turned else each for n, each in enumerate(pictures)]
    if kind == "after black":
        pictures[55:60] = [np.zeros_like(pictures[0])] * 5
    analyzer, results = watch(pictures)
    assert (analyzer.last_grade.withheld, analyzer.last_grade.affected) == ("mirror_changed", None)
    assert results[-1].affected is None


def closing_frame(palsy):
    """The one in which the healthy eye is half way down, as the eyes are closed on request."""
    _, results = watch(palsy)
    start = next(n for n, result in enumerate(results) if result.movement == "eyes_gentle")
    return next(n for n in range(start - 10, start) if results[n].measures.left.fissure_mm < 6)


def test_a_pose_in_a_stall_was_not_seen(palsy, tmp_path):
    at = closing_frame(palsy)
    stalled = [*palsy[: at + 1], *[palsy[at]] * 26, *palsy[:10]]
    clocked = [each.copy() for each in stalled]
    for n, picture in enumerate(clocked):
        cv2.putText(picture, str(n), (2, 390), 0, 0.8, (255, 255, 255), 2)
    for name, pictures in ("plain.mp4", stalled), ("clock.mp4", clocked):
        each = assessment(examination := read(filmed(tmp_path / name, pictures)))
        assert 2 <= examination.doubts.frozen_s < 3
        assert "eyes_gentle" in each.missing and "eyes_gentle" in each.needs
        assert not {"two_sided", "eye_not_closing"} & set(each.warnings)
        assert any("was frozen for about" in note for note in each.notes)


def test_stillness_is_no_stall(cases, palsy):
    poses = [read_photo(cases / f"toxin/before/{m}.jpg") for m in ("rest", "eyes_gentle", "rest")]
    slides = [pose for pose in poses for _ in range(15)]
    doubled = [picture for picture in palsy[:25] for _ in range(3)]
    sleeper = [*palsy[:20], *[palsy[20]] * 20]
    for pictures, options in (
        ([face_picture()] * 30, {}),
        (doubled, {"fps": 3 * FPS}),
        (sleeper, {"scene": "bed"}),
        (slides, {}),
    ):
        analyzer, results = watch(pictures, **options)
        assert results[-1].rest_known and not any(result.frozen for result in results)
    assert analyzer.last_unprompted.moved


def test_a_stored_call_replays_to_the_same_doubts(gallery, tmp_path):
    pictures = [*gallery[:30], *[gallery[30]] * 10, *map(mirror, gallery[31:50])]
    core = Core(device="cpu")
    session = import_video(filmed(tmp_path / "a.mp4", pictures), tmp_path / "s", core, video=False)
    doubts = core.analyzer.last_unprompted.doubts
    assert doubts.faces == 2 and doubts.mirror_changed and doubts.frozen_s > 0.5
    assert replayed(session).doubts == doubts
    assert as_replayed(session).grade == core.analyzer.last_grade
    assert ExaminationReader(Settings(face=1)).read(session.folder).examination.doubts.faces == 1


def test_two_poses_in_one_picture_are_read_one_by_one(cases):
    examination = read(cases / "two_poses.jpg")
    assert set(examination.done) == {"rest", "smile_open"}
    assert not examination.grade.warnings.codes
    assert set(read(cases / "two_poses.jpg", face=2).seen) == {"smile_open"}


@pytest.mark.parametrize("rows", [3, 1])
def test_a_sheet_of_nine_is_graded_as_its_photos_are(cases, tmp_path, rows):
    folder = cases / "eye_stops_closing/after"
    photos = [read_photo(path) for path in sorted(folder.iterdir())]
    sheet = np.vstack([np.hstack(row) for row in np.split(np.array(photos), rows)])
    whole, apart = read(saved(tmp_path / "sheet.png", sheet)), read(folder)
    assert len(whole.done) >= 8
    for each in "house_brackmann", "affected", "warnings":
        assert getattr(whole.grade, each) == getattr(apart.grade, each)


def test_two_people_or_one_pose_twice_is_no_sheet(cases, shared_data, tmp_path):
    def london(name):
        return cv2.resize(read_photo(shared_data / f"london/{name}.jpg"), None, fx=0.5, fy=0.5)

    for second in "002_smile", "001_rest":
        path = saved(tmp_path / "a.png", np.hstack([london("001_rest"), london(second)]))
        assert assessment(read(path)).warnings == ("several_faces",)


def test_a_sheet_with_one_panel_mirrored_names_it(cases, tmp_path):
    poses = "rest", "brow_raise", "smile_open", "eyes_tight"
    photos = [read_photo(cases / f"eye_stops_closing/after/{pose}.jpg") for pose in poses]
    photos[2] = mirror(photos[2])
    examination = read(saved(tmp_path / "sheet.png", np.hstack(photos)))
    assert examination.grade.withheld == "mixed_photos"
    assert any("Mirrored against the resting photo: sheet.png #3" in n for n in examination.notes)


def in_company(cases, folder):
    """A patient with a weak side, on the right of someone who is larger."""
    for pose in "rest", "brow_raise", "smile_open", "eyes_gentle":
        own = read_photo(cases / f"eye_stops_closing/after/{pose}.jpg")
        other = cv2.resize(read_photo(cases / "two_poses.jpg")[200:750, 175:725], (len(own),) * 2)
        saved(folder / f"{pose}.jpg", np.hstack([other, own]))
    return folder


def test_nobody_else_gets_into_a_patients_record(cases, tmp_path):
    (draft,) = inspect_drafts(sort_visits([in_company(cases, tmp_path / "visit 2025-03-14")]))
    assert draft.asks_face and len(draft.seen.candidates) == 2
    refused = add_visits([draft], Patient("A"), False)
    assert not refused.sessions and "2 faces" in refused.problems[0]
    (folder,) = add_visits([choose_face(draft, 2)], Patient("A"), False).sessions
    assert stored(Session(folder)).grade.affected == "right"


def test_the_intake_asks_for_a_click(cases, qt):
    from hemiface.clinic.intake.dates import Dating
    from hemiface.clinic.ui.intake import IntakeForm

    (draft,) = inspect_drafts(sort_visits([cases / "gallery.mp4"]))
    draft = replace(draft, dating=Dating(datetime(2025, 3, 14).astimezone()))
    form = IntakeForm(None, [draft], Patient("A"))
    assert not form.yes.isEnabled() and "which face" in form.fault.text()
    form.rows[0].choices[1].click()
    assert form.yes.isEnabled()
    (folder,) = add_visits(form.drafts, Patient("A"), False).sessions
    assert stored(Session(folder)).grade.affected == "right"


def test_analyze_gives_each_panel_a_row_and_names_what_it_passes_over(cases, gallery, tmp_path):
    card = tmp_path / "card"
    shutil.copytree(cases / "camera_card", card)
    card.chmod(0o700)
    shutil.copy(cases / "two_poses.jpg", card)
    shutil.copy(card / "DSC00002.JPG", card / "no extension")
    saved(card / "call.png", gallery[0])
    (card / "DSC00003.ARW").write_bytes(b"II*\0")
    for name in "notes.txt", ".DS_Store":
        (card / name).write_text("words")
    done = hemiface("analyze", card, "--out", tmp_path / "out", "--json", "--cores", 1)
    assert done.returncode == 0 and "Passed over: DSC00003.ARW, notes.txt." in done.stderr
    files = json.loads(done.stdout)["files"]
    assert [(each["source"], each["warnings"]) for each in files if each["warnings"]] == [
        ("call.png", ["several_faces"])
    ]
    with (tmp_path / "out/frames.csv").open() as file:
        rows = [row["source"] for row in csv.DictReader(file) if row["status"] == "ok"]
    assert rows == [
        "DSC00001.HIF",
        "DSC00002.JPG",
        "call.png",
        "no extension",
        *["two_poses.jpg"] * 2,
    ]


def test_grade_takes_the_face_and_names_what_it_passes_over(cases, tmp_path):
    folder = in_company(cases, tmp_path / "visit")
    (folder / "clip.mp4").touch()
    done = hemiface("grade", folder, "--face", 2, "--json")
    assert json.loads(done.stdout)["affected"] == "right"
    assert done.stderr == "Passed over: clip.mp4.\n"


def test_a_moderate_weakness_on_the_other_side_is_not_called_normal(cases):
    grade = read(cases / "toxin/before", affected="left", mirrored=True).grade
    assert (grade.withheld, grade.affected) == ("other_side", "right")
