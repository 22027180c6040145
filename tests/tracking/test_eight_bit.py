import numpy as np

from hemiface.assets import DEMO_CLIP
from hemiface.live.capture.video import Video
from hemiface.tracking import reader
from hemiface.tracking.crop import Pyramid
from hemiface.tracking.landmarks import BONY, rows
from hemiface.tracking.mesh import crop_around
from hemiface.tracking.patches import EYE_DISTANCE_MM, HEAD, eye_distance_px
from hemiface.tracking.tracker import Tracker


def test_the_8_bit_network_is_a_close_copy_of_the_shipped_one(monkeypatch):
    picture, _ = next(iter(Video.from_file(DEMO_CLIP)))
    tracker = Tracker("cpu")
    guess = tracker.photo(picture).points
    monkeypatch.setattr(reader, "eight_bit_copy", lambda model: model)
    quick, exact = (
        each(Pyramid(picture, crop_around(guess)), guess)
        for each in (tracker.reader, reader.FaceReader("cpu"))
    )
    apart_mm = np.abs(quick.points - exact.points) * EYE_DISTANCE_MM / eye_distance_px(guess)
    bony = rows(*BONY, "chin")
    assert 0 < np.delete(apart_mm[:, 1], bony).max() < 0.3
    assert apart_mm[bony, 1].max() < HEAD.mm_per_px / 2
    assert np.allclose(quick.covered, exact.covered, atol=0.05)
