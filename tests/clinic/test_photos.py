import json
import os

import cv2
import numpy as np
import pytest
from PIL import Image

from hemiface.assets import DEMO_CLIP
from hemiface.clinic.intake.reader import ExaminationReader
from hemiface.clinic.logic.names import poses_named
from hemiface.clinic.logic.sorting import sort_poses
from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Settings
from hemiface.face.grading.mosaic import POSES, TILE_PX, tile
from hemiface.live.capture.video import Video
from tests.clinic.made import face, poses
from tests.running import hemiface, write_video

# When the demo's patient holds each pose.
DEMO_S = {"rest": 1, "brow_raise": 4.5, "eyes_gentle": 8.5, "smile_open": 12.5, "pucker": 16.5}


@pytest.mark.parametrize(
    "spelling",
    [
        lambda n, pose: pose,
        lambda n, pose: pose.upper().replace("_", "-"),
        lambda n, pose: pose.title().replace("_", ""),
        lambda n, pose: " ".join(pose.split("_")[::-1]),
        lambda n, pose: f"Forrest Brown {10 - n:02} {pose} (2024-03-05)",
        lambda n, pose: str(n),
        lambda n, pose: f"patient2_2024-03-05_{n:02}",
        lambda n, pose: f"pose ({n})",
        lambda n, pose: pose if n % 2 else str(n),
    ],
)
def test_names_as_people_type_them(spelling):
    assert poses_named([spelling(n, pose) for n, pose in enumerate(POSES, 1)]) == list(POSES)


@pytest.mark.parametrize("form", ["IMG_402{}", "IMG_000{}", "{}0"])
def test_a_cameras_counter_is_no_pose(form):
    assert poses_named([form.format(n) for n in range(1, 10)]) == [None] * 9


def test_numbers_from_zero_are_not_the_papers():
    assert poses_named(list("012345678")) == [None] * 9


@pytest.mark.parametrize("left", [1, 0.5, 0])
def test_poses_are_told_from_the_faces_in_any_order(left):
    order = np.random.default_rng(1).permutation(POSES).tolist()
    shapes = poses(left) | ({} if left else {"pucker": {"out": (-2, -6)}})
    told = sort_poses([face(shapes[pose]) for pose in order])
    assert told == {pose: place for place, pose in enumerate(order)}


def test_faces_that_show_too_little_are_not_guessed_at():
    assert sort_poses([face({}), face(poses()["smile_open"]), face({}), None]) == {}


def test_a_tile_is_upright_however_the_face_lies():
    seen = face({}, roll=90)
    picture = np.zeros((720, 1280, 3), np.uint8)
    cv2.circle(picture, seen.points[14, :2].astype(int).tolist(), 9, (255,) * 3, -1)  # a left eye
    y, x = np.mean(np.nonzero(tile(picture, seen)), axis=1)
    assert (x / TILE_PX, y / TILE_PX) == pytest.approx((0.72, 0.33), abs=0.06)


@pytest.fixture(scope="module")
def clip():
    return [
        (picture, t_s) for n, (picture, t_s) in enumerate(Video.from_file(DEMO_CLIP)) if n % 5 == 0
    ]


@pytest.fixture(scope="module")
def stills(clip):
    return {
        pose: Image.fromarray(next(p for p, t_s in clip if t_s >= at_s)[..., ::-1])
        for pose, at_s in DEMO_S.items()
    }


@pytest.fixture(scope="module")
def reader():
    return ExaminationReader(device="cpu")


@pytest.fixture
def folder(tmp_path, stills):
    (folder := tmp_path / "visite à 東京").mkdir()
    for pose, image in stills.items():
        image.save(folder / f"{pose}.jpg", quality=92)
    return folder


def test_the_command_grades_the_rest_names_what_is_wrong_and_fails(folder):
    (folder / "snarl.jpg").write_bytes((folder / "rest.jpg").read_bytes()[:2000])
    for litter in ("._rest.jpg", ".DS_Store", "Thumbs.db", "notes.txt"):
        (folder / litter).write_bytes(b"\0\5\x16\7")
    done = hemiface("grade", folder, "--json", "--clinician-grade", "iv", "--chin-neck", "0")
    result = json.loads(done.stdout)
    assert done.returncode == 1 and "snarl.jpg is cut off" in done.stderr
    assert (result["house_brackmann"], result["affected"]) == (3, "left")
    assert sum(result["probabilities"]) == pytest.approx(1)
    assert result["missing"] == ["smile_closed", "eyes_tight", "snarl", "lower_lip"]
    assert result["clinician"]["house_brackmann"] == 4


def test_a_phones_unnamed_photos_are_graded_and_dated(tmp_path, stills, reader):
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = "2024:05:06 10:11:12"
    for number, image in enumerate(reversed(stills.values())):
        exif[0x0112] = 6 if number else 1
        turned = image.rotate(90, expand=True) if number else image
        turned.save(
            tmp_path / f"IMG_402{number}.{'JPG' if number else 'HEIC'}", exif=exif, quality=90
        )
    examination = reader.read(tmp_path).examination
    assert (examination.grade.house_brackmann, examination.grade.affected) == (3, "left")
    assert set(examination.done) == set(stills)
    assert f"{examination.taken_at:%F %R}" == "2024-05-06 10:11"
    assert "rest IMG_4024.JPG" in examination.notes[0]


def test_a_mirroring_camera_gives_the_same_side(tmp_path, stills):
    for pose, image in stills.items():
        image.transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(
            tmp_path / f"{pose}.png", compress_level=0
        )
    grade = ExaminationReader(Settings("left"), mirrored=True).read(tmp_path).examination.grade
    assert (grade.house_brackmann, grade.affected) == (3, "left")


def test_a_video_is_graded(tmp_path, clip, reader):
    pictures, times_s = zip(*(frame for frame in clip if frame[1] < 15), strict=True)
    path = write_video(tmp_path / "2024-02-03 clinic.mp4", pictures, times_s)
    examination = reader.read(path).examination
    assert examination.grade.house_brackmann in (2, 3, 4) and examination.grade.affected == "left"
    assert f"{examination.taken_at:%F}" == "2024-02-03"
    assert len(examination.take("brow_raise").curve) > 8


def test_what_cannot_be_graded_is_refused_by_name(folder, reader, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    (unnamed := tmp_path / "unnamed").mkdir()
    for name, pose in (("a.jpg", "smile_open"), ("b.jpg", "eyes_gentle")):
        os.link(folder / f"{pose}.jpg", unnamed / name)
    os.link(folder / "pucker.jpg", folder / "Pucker (2).jpeg")
    for path, words in (
        (folder, r"pucker.*doubled.*Pucker \(2\).jpeg and pucker.jpg"),
        (empty, "holds no photos"),
        (unnamed, "cannot be told"),
        (tmp_path / "absent", "Cannot read"),
    ):
        with pytest.raises(HemifaceError, match=words):
            reader.read(path)
