import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hemiface.tracking.crop import Crop, Pyramid


def cut(picture, crop, side_px=64):
    out = np.empty((side_px, side_px, 3), np.uint8)
    Pyramid(picture, crop).cut(crop.matrix(side_px), out)
    return out


@given(st.floats(-60, 60), st.floats(-60, 60), st.floats(260, 700), st.floats(-4, 4))
def test_a_spot_maps_back_to_where_it_was(dx, dy, size_px, angle_rad):
    picture = np.zeros((601, 803, 3), np.uint8)
    picture[281:321, 383:423] = 255
    crop = Crop(403 + dx, 301 + dy, size_px, angle_rad)
    weights = cut(picture, crop)[..., 0].astype(float)
    y, x = ((np.mgrid[:64, :64] + 0.5) * weights).sum(axis=(1, 2)) / weights.sum()
    assert crop.matrix(64) @ (x, y, 1) == pytest.approx((403, 301), abs=size_px / 64 * 0.1)


def test_fine_detail_in_a_large_face_is_averaged_and_not_aliased():
    stripes = np.zeros((1500, 1500, 3), np.uint8)
    stripes[:, ::3] = 255
    assert cut(stripes, Crop(750, 750, 1000, 0.1)).std() < 8


@given(st.floats(-500, 500), st.floats(-500, 500), st.floats(1, 5000), st.integers(1, 40))
def test_any_crop_of_any_picture_can_be_cut(x, y, size_px, width):
    assert (cut(np.full((7, width, 3), 90, np.uint8), Crop(x, y, size_px, 1)) == 90).all()
