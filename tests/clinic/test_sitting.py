from datetime import UTC, datetime, timedelta, timezone

import cv2
import numpy as np
import pytest

from hemiface.clinic.logic.from_photos import agreement, days_apart, mirrored_apart
from hemiface.face.analysis.mirroring import skin_crop
from hemiface.live.capture.photo import read_photo
from hemiface.tracking.tracker import Tracker
from tools.simulate import Light, Scene, draw_patient, still

NOON = datetime(2025, 3, 14, 12, tzinfo=UTC)


@pytest.fixture(scope="module")
def crop(shared_data):
    tracker = Tracker("cpu")
    return lambda picture: skin_crop(picture, tracker.photo(picture))


@pytest.fixture(params=["001", "002", "004"])
def sitter(request, shared_data):
    """A real healthy person's resting and smiling photos."""
    folder = shared_data / "london"
    return [read_photo(folder / f"{request.param}_{pose}.jpg") for pose in ("rest", "smile")]


def test_only_the_mirrored_photo_of_a_real_face_is_named(crop, sitter):
    rest, smile = sitter
    series = {"rest": crop(rest), "smile_closed": crop(smile)}
    assert mirrored_apart(series) == ()
    assert mirrored_apart(series | {"smile_open": crop(cv2.flip(smile, 1))}) == ("smile_open",)


def test_a_series_that_is_mirrored_throughout_has_no_conflict(crop, sitter):
    rest, smile = (crop(cv2.flip(picture, 1)) for picture in sitter)
    assert mirrored_apart({"rest": rest, "smile_open": smile}) == ()


def test_another_size_tilt_and_exposure_change_nothing(crop, sitter):
    rest, smile = sitter
    tilt = cv2.getRotationMatrix2D((450, 450), 12, 0.6)
    smile = cv2.convertScaleAbs(cv2.warpAffine(smile, tilt, (900, 900)), alpha=0.7)
    series = {"rest": rest, "smile_closed": smile, "smile_open": cv2.flip(smile, 1)}
    assert mirrored_apart({pose: crop(each) for pose, each in series.items()}) == ("smile_open",)


def test_a_palsied_face_that_turns_the_other_way_is_not_taken_for_its_mirror_image(crop):
    patient = draw_patient(4, grade=5)

    def photo(pose, way=1, mirrored=False):
        scene = Scene(face_px=260, yaw_deg=6 * way, light=Light(35 * way), mirrored=mirrored)
        return crop(still(patient, pose, scene).picture)

    rest = {"rest": photo("rest")}
    assert mirrored_apart(rest | {"brow_raise": photo("brow_raise", way=-1)}) == ()
    assert mirrored_apart(rest | {"brow_raise": photo("brow_raise", mirrored=True)}) == (
        "brow_raise",
    )


def test_nothing_is_said_without_rest_or_without_asymmetry(crop, sitter):
    rest = crop(sitter[0])
    assert agreement(rest, rest[:, ::-1]) == pytest.approx(-1)
    assert mirrored_apart({"pucker": rest, "snarl": rest[:, ::-1]}) == ()
    assert mirrored_apart({"rest": np.zeros_like(rest), "snarl": rest}) == ()


def test_photos_months_apart_give_their_span_in_days():
    assert days_apart([NOON + timedelta(days=92), None, NOON, NOON + timedelta(minutes=1)]) == 92
    assert days_apart([NOON, NOON + timedelta(hours=18)]) == 0.75


@pytest.mark.parametrize(
    "dates",
    [
        [],
        [None, None],
        [NOON, None],
        [NOON, NOON + timedelta(hours=3)],
        [NOON + timedelta(hours=11, minutes=59), NOON + timedelta(hours=12, minutes=1)],
        [NOON, NOON.astimezone(timezone(timedelta(hours=13)))],
    ],
    ids=["no photos", "undated", "one date", "a long visit", "over midnight", "two time zones"],
)
def test_no_span_is_given_for_what_may_be_one_sitting(dates):
    assert days_apart(dates) is None
