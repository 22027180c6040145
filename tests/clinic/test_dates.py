import json
from datetime import UTC, date
from pathlib import Path

import pytest

from hemiface.clinic.intake import dates
from hemiface.clinic.intake.files import drafts_of, sort_visits
from hemiface.clinic.intake.reader import ExaminationReader
from hemiface.store.session import Session
from tests.clinic.test_intake import photo
from tests.running import face_picture, hemiface, write_video


@pytest.mark.parametrize(
    ("name", "day"),
    [
        ("2024-05-06 Smith", None),
        ("2024-05-06 visit 2", "2024-05-06"),
        ("2018-04-02 Smith visit 2", None),
        ("20240506", "2024-05-06"),
        ("Smith 2018-04-02 visit 2024-05-06", "2024-05-06"),
        ("2018-04-02 Smith_post-op_2024.05.06", "2024-05-06"),
        ("Smith 1961-04-02", None),
        ("1961-04-02 Smith", None),
        ("Smith 2018-04-02", None),
        ("Bishop 2018-04-02", None),
        ("visit 2 DOB 2018-04-02", None),
        ("2018-04-02 (dob) Smith", None),
        ("2018-04-02 Smith 06.05.2024", None),
        ("2099-01-01", None),
        ("20241301", None),
    ],
)
def test_only_a_visits_date_is_taken_from_a_name(name, day):
    found = dates.named_day(Path(name, "rest.jpg"))
    assert (found and f"{found:%F}") == day


def test_the_cameras_date_comes_before_a_name_unless_its_clock_was_unset(tmp_path):
    folder = tmp_path / "visit 2018-04-02"
    photo(folder / "rest.jpg", "2024:05:06 10:11:12")
    read = ExaminationReader().read(folder).examination
    assert read.taken_at.date() == date(2024, 5, 6) and "name says 2018-04-02" in read.notes[-1]
    photo(folder / "rest.jpg", "2000:01:01 00:00:09")
    assert dates.recorded_at(folder / "rest.jpg", video=False) is None


def test_a_day_in_the_names_of_two_visits_orders_neither(tmp_path):
    before, after = (tmp_path / f"2018-04-02 visit {n}" for n in "12")
    photo(before / "rest.jpg", "2024:05:06 10:11:12")
    photo(after / "rest.jpg")
    assert [v.taken_at and v.taken_at.year for v in sort_visits([tmp_path])] == [2024, None]
    done = hemiface("report", before, after, "--course", "--out", tmp_path / "course.pdf")
    assert done.returncode == 1 and "visit 2 was taken" in done.stderr
    assert drafts_of([after])[0].when == date(2018, 4, 2)


def test_a_name_that_stands_beside_itself_with_another_date_is_no_birth(tmp_path):
    for day in ("2024-05-06", "2024-08-01"):
        photo(tmp_path / f"{day} Smith/rest.jpg")
        photo(tmp_path / f"phone/WhatsApp Image {day} at 10.15.22.jpeg")
    assert [str(draft.when) for draft in sort_visits([tmp_path])] == ["2024-05-06"] * 2 + [
        "2024-08-01"
    ] * 2


def test_a_video_is_of_the_day_it_was_filmed_and_not_of_its_export(shared_data):
    dating = dates.dating(shared_data.parent / "cases/exported_later.mov", video=True)
    assert dating.taken_at.astimezone(UTC).date() == date(2026, 3, 14)
    assert "saved on 2026-11-2" in dating.notes[0]


def test_an_import_has_the_videos_date_and_a_course_needs_one(tmp_path):
    def imported(name, *more):
        video = write_video(tmp_path / name, [face_picture()] * 2)
        done = hemiface("import", video, "--patient", "P1", "--no-video", "--json", *more)
        return Session(json.loads(done.stdout)["session"]).metadata

    assert imported("VID_20240506_101112.mp4").started_at.date() == date(2024, 5, 6)
    assert imported("a.mp4", "--date", "2023-02-01").started_at.date() == date(2023, 2, 1)
    assert imported("Smith 2018-04-02.mp4").undated
    done = hemiface("report", "--patient", "P1", "--out", tmp_path / "course.pdf")
    assert done.returncode == 1 and "correct --date" in done.stderr


@pytest.mark.parametrize("name", ["visit 2024-05-06.mp4", "Smith 2018-04-02.mp4"])
def test_an_examination_of_a_video_is_of_the_videos_day_or_undated(tmp_path, run_dir, name):
    video = write_video(tmp_path / name, [face_picture()] * 5)
    told = json.loads(hemiface("exam", video, "--headless", "--json").stdout)
    dated = name.startswith("visit")
    assert told["taken_at"] == ("2024-05-06" if dated else None)
    assert str(Session(told["session"]).metadata.started_at).startswith("2024-05-06") == dated
    assert (dates.UNDATED in told["notes"]) != dated
