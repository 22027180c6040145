from datetime import date, datetime

import pytest
from PIL import ExifTags, Image

from hemiface.clinic.history import read_history
from hemiface.clinic.intake.adding import add_visits, inspect_drafts
from hemiface.clinic.intake.files import sort_visits
from hemiface.errors import HemifaceError
from hemiface.store.patients import Patient, sessions_of
from tests.running import face_picture, write_video
from tools.samples.phone_photos import weak_patient, write_visit

PATIENT = Patient("A")


def photo(path, shot=""):
    exif = Image.Exif()
    if shot:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = shot
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (64, 64)).save(path, "JPEG", exif=exif)


def sorted_out(*paths):
    visits = sort_visits(paths)
    return [(v.taken_at and v.taken_at.date(), [p.stem for p in v.paths]) for v in visits]


def keep(*paths, mirrored=False, progress=lambda share: None):
    drafts = inspect_drafts(sort_visits(paths))
    for draft in drafts:
        draft.set_mirrored(mirrored)
    return add_visits(drafts, PATIENT, False, progress)


def test_visits_are_told_by_the_photos_own_dates_before_their_folders(tmp_path):
    roll = tmp_path / "Export 2026-01-01"
    photo(roll / "a.jpg", "2025:06:09 23:59:50")
    photo(roll / "b.JPG", "2025:06:10 00:00:10")
    photo(roll / "c.jpg", "2025:03:03 10:00:00")
    photo(roll / "IMG-20240102-WA0001.jpg")
    for litter in ("._a.jpg", "notes.txt"):
        (roll / litter).write_bytes(b"x")
    write_video(roll / "a.MOV", [face_picture()] * 3)
    assert sorted_out(roll, roll / "c.jpg") == [
        (date(2024, 1, 2), ["IMG-20240102-WA0001"]),
        (date(2025, 3, 3), ["c"]),
        (date(2025, 6, 9), ["a", "b"]),
    ]


def test_a_date_is_never_made_up(tmp_path):
    for name in ("before/rest.jpg", "2025-02-01 after/rest.jpg"):
        photo(tmp_path / name)
    assert sorted_out(tmp_path) == [(date(2025, 2, 1), ["rest"]), (None, ["rest"])]


def test_files_with_no_picture_are_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("x")
    with pytest.raises(HemifaceError, match="no photo or video"):
        sort_visits([tmp_path / "notes.txt"])


def test_photos_are_kept_once_unmirrored_and_bad_visits_are_named(tmp_path, shared_data):
    weak = weak_patient()
    write_visit(tmp_path / "selfies", weak, datetime(2025, 3, 3, 10))
    (tmp_path / "selfies/IMG_2000.JPG").write_bytes(b"cut")
    for name in "ab":
        photo(tmp_path / f"wall/{name}.jpg", "2025:04:04 10:00:00")
    kept = keep(tmp_path, mirrored=True)
    (entry,) = read_history(PATIENT)
    assert kept.sessions == [entry.folder]
    assert entry.examination.grade.affected == {"left": "right", "right": "left"}[weak.side]
    assert entry.examination.taken_at == entry.about.started_at
    assert (entry.about.started_at.date(), entry.about.video) == (date(2025, 3, 3), False)
    assert "IMG_2000.JPG" in kept.problems[0]
    assert kept.problems[1].startswith("wall, 04 Apr 2025")
    assert "here already" in keep(tmp_path / "selfies").problems[0]


def test_a_video_is_kept_under_its_date_and_cancelling_keeps_nothing(tmp_path):
    def cancel(share):
        if share:
            raise KeyboardInterrupt

    visits = inspect_drafts(sort_visits([write_video(tmp_path / "rest.mp4", [face_picture()] * 5)]))
    assert visits[0].seen.shots[0].face
    visits[0].set_day(date(2025, 3, 3))
    with pytest.raises(KeyboardInterrupt):
        add_visits(visits, PATIENT, True, cancel)
    assert not sessions_of(PATIENT)
    add_visits(visits, PATIENT, False)
    (entry,) = read_history(PATIENT)
    assert (entry.about.started_at, entry.frames) == (visits[0].taken_at, 5)
    assert entry.examination is None
    assert not (entry.folder / "video.mkv").exists()
