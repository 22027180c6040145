import subprocess
import sys

import pytest

from hemiface.live.capture.video import Video
from hemiface.tracking import networks
from hemiface.tracking.crop import Crop, Pyramid
from hemiface.tracking.finder import FaceFinder
from hemiface.tracking.hands import HandWatch
from tools.bench.engine import disagreement
from tools.paths import REAL
from tools.scorecard import data


def test_the_mesh_gives_mediapipes_points_on_the_same_crop(tracker, sitters):
    assert max(disagreement(tracker.mesh, picture) for picture in sitters[:3]) < 0.001


@pytest.mark.parametrize("far", [False, True])
def test_the_detectors_find_what_mediapipes_do(sitters, far):
    from mediapipe.python.solutions.face_detection import FaceDetection

    with FaceDetection(model_selection=int(far)) as reference:
        [found] = reference.process(sitters[0][..., ::-1].copy()).detections
    box = found.location_data.relative_bounding_box
    finder, whole = FaceFinder(), Crop(150, 150, 300, 0)
    [(score, crop)] = (finder._far if far else finder._near)(Pyramid(sitters[0], whole), whole)
    assert score == pytest.approx(found.score[0], abs=0.05)
    centre = 300 * (box.xmin + box.width / 2), 300 * (box.ymin + box.height / 2)
    assert (crop.x, crop.y) == pytest.approx(centre, abs=2)
    assert crop.size_px == pytest.approx(1.5 * 300 * box.width, rel=0.03)


def test_a_damaged_cache_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setattr(networks, "user_cache_path", lambda _: tmp_path)
    model = networks.network(networks.NEAR_DETECTOR)
    [cached] = tmp_path.iterdir()
    whole = cached.read_bytes()
    for damaged in (b"", whole[:1000]):
        cached.write_bytes(damaged)
        assert networks.network(networks.NEAR_DETECTOR) == model
        assert cached.read_bytes() == whole


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(networks, "user_cache_path", lambda _: tmp_path / "file" / "cache")
    assert networks.network(networks.NEAR_DETECTOR)


def test_starting_prints_nothing_and_never_imports_mediapipe():
    code = (
        "import sys; from hemiface.tracking.tracker import Tracker; Tracker();"
        "sys.exit('mediapipe' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_no_hand_is_seen_at_a_bare_face(tracker, sitters):
    watch = HandWatch()
    for t_s, photo in enumerate(sitters):
        assert not watch.follow(photo, tracker.photo(photo), False, True, t_s).touched


def test_the_palm_detector_sees_a_real_hand_at_the_cheek(tracker):
    if not (REAL / "footage").is_dir():
        pytest.skip("needs the scorecard's footage")
    clip = next(each for each in data.clips() if each.name.startswith("p32-eyen"))
    picture = next(picture for picture, t_s in Video.from_file(clip.path) if t_s > 28.2)
    assert HandWatch().follow(picture, tracker.photo(picture), True, False, 0).touched
