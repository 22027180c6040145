import cv2
import numpy as np
import pytest

from tools.evaluate.peers import FaceMesh
from tools.patients.alter import Alterer, Palsy
from tools.patients.mesh import CORNER
from tools.patients.sitter import Sitter, cropped

REST, SMILE = 0, 1


@pytest.fixture
def face(shared_data):
    files = (shared_data / "london" / f"001_{pose}.jpg" for pose in ("rest", "smile"))
    pair = list(cropped(cv2.imread(str(file)) for file in files))
    points = np.array([FaceMesh().mesh(picture) for picture in pair])
    return Alterer(Sitter("001", 1, [cv2.imencode(".png", p)[1] for p in pair], points), 0)


def corners_moved_mm(face, frame, palsy):
    """By following the pixels themselves: (left, right), each (across, down)."""
    before = face.sitter.points[frame][list(CORNER.values()), :2].astype(np.float32)
    pictures = face.sitter.picture(frame), face.picture(frame, palsy)
    after, _, _ = cv2.calcOpticalFlowPyrLK(*pictures, before, None, winSize=(13, 13))
    return (after - before) / face.pose(frame).px_per_mm


def test_a_droop_lowers_one_corner_by_its_size_and_leaves_the_other(face):
    left, right = corners_moved_mm(face, REST, Palsy("left", droop_mm=4))
    assert left[1] == pytest.approx(4, abs=0.5)
    assert np.hypot(*right) < 0.2


def test_a_weak_side_loses_its_share_of_a_smile(face):
    rest, smile = (face.pose(n).shape_mm(face.sitter.points[n]) for n in (REST, SMILE))
    outward_mm = (rest - smile)[CORNER["right"], 0]
    left, right = corners_moved_mm(face, SMILE, Palsy("right", mouth=0.4))
    assert outward_mm > 3
    assert right[0] == pytest.approx(0.6 * outward_mm, rel=0.3)
    assert np.hypot(*left) < 0.3
