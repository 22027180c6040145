import cv2
import numpy as np
import pytest

from hemiface.live.capture.photo import read_photo
from hemiface.tracking.tracker import Tracker
from tools.evaluate import london


@pytest.fixture(scope="session")
def warm_tracker():
    return Tracker("cpu")


@pytest.fixture
def tracker(warm_tracker):
    warm_tracker.reset()
    return warm_tracker


@pytest.fixture(scope="session")
def sitters(shared_data):
    """Real faces that the tracker was not trained on, 300 pixels square."""

    def small(sitter):
        photo = read_photo(london.FOLDER / f"{sitter}_rest.jpg")[150:750, 150:750]
        return np.asarray(cv2.resize(photo, (300, 300), interpolation=cv2.INTER_AREA))

    return [small(sitter) for sitter in london.held_out()]
