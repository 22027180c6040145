from itertools import combinations

import numpy as np
import pytest

from hemiface.live.capture.photo import read_photo
from hemiface.tracking.crop import Crop, Pyramid
from hemiface.tracking.likeness import ACROSS_A_CUT, colouring, colourings_apart, jumped


@pytest.fixture(scope="module")
def sitters(shared_data):
    paths = sorted((shared_data / "london").glob("*_rest.jpg"))[:24]
    return [Pyramid(read_photo(path)) for path in paths]


def seen(sitter, down_px=0, turned_rad=0.0):
    return colouring(sitter, Crop(450, 470 + down_px, 480, turned_rad))


def test_a_head_that_has_only_moved_makes_no_jump(sitters):
    pairs = [(seen(each), seen(each, 12, 0.25)) for each in sitters]
    assert all(colourings_apart(*pair) > ACROSS_A_CUT.colouring for pair in pairs)
    assert not any(jumped(*pair) for pair in pairs)


def test_another_head_in_the_same_place_mostly_does(sitters):
    assert np.mean([jumped(seen(a), seen(b)) for a, b in combinations(sitters, 2)]) > 0.8
