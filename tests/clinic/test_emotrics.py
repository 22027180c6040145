"""Emotrics' and Auto-eFACE's definitions, on faces whose answers can be worked out by hand."""

from math import atan2, degrees, hypot, isnan, nan

import numpy as np
import pytest
from msgspec.structs import astuple

from hemiface.clinic.logic.emotrics import auto_eface, emotrics
from hemiface.face.measures.sides import measure_sides
from hemiface.face.measures.values import Measures, SideMeasures
from hemiface.tracking.landmarks import NAMES, row
from tests.faces import shape


def pair(**fields):
    """Each field is (left, right)."""
    left, right = (SideMeasures(**{k: v[side] for k, v in fields.items()}) for side in range(2))
    return Measures(left=left, right=right)


def measured(points):
    left, right = measure_sides(points[:, :2])
    return Measures(left=left, right=right)


def corners(*out_and_up):
    return pair(
        commissure_mm=[hypot(out, up) for out, up in out_and_up],
        smile_angle_deg=[90 + degrees(atan2(up, out)) for out, up in out_and_up],
    )


@pytest.mark.parametrize(
    ("affected", "percent"),
    [((25, 4), 50), ((20, 9), 80), ((30, 9), 120), ((20, -2), 80)],
    ids=["low", "high and drawn in", "high and drawn out", "below the lower lip"],
)
def test_the_resting_corner_goes_by_height_when_low_and_otherwise_by_width(affected, percent):
    left = auto_eface({"rest": corners(affected, (25, 8))}, "left")
    right = auto_eface({"rest": corners((25, 8), affected)}, "right")
    assert left.commissure_at_rest == right.commissure_at_rest == pytest.approx(percent)


def test_a_corner_4_mm_low_has_lost_about_half_its_height():
    ratios = auto_eface({"rest": measured(shape(up=(-4, 0)))}, "left")
    assert ratios.commissure_at_rest == pytest.approx(100 * 4.8 / 8.8)


@pytest.mark.parametrize(("affected_mm", "percent"), [(12, 75), (6, 150), (3, 200), (0, 200)])
def test_the_resting_fissure_is_healthy_over_affected_up_to_200(affected_mm, percent):
    ratios = auto_eface({"rest": pair(fissure_mm=(affected_mm, 9))}, "left")
    assert ratios.fissure_at_rest == pytest.approx(percent)


def test_movements_are_capped_at_0_and_100_and_rest_is_not():
    poses = {
        "rest": pair(brow_height_mm=(18, 24), commissure_mm=(27, 27), fissure_mm=(10, 10)),
        "brow_raise": pair(brow_height_mm=(20, 32)),
        "smile_open": pair(commissure_mm=(24, 37), fissure_mm=(9, 10)),
        "pucker": pair(fissure_mm=(6, 10)),
        "lower_lip": pair(dental_show_mm=(2, 5)),
        "eyes_gentle": pair(fissure_mm=(4, 11)),
        "eyes_tight": pair(fissure_mm=(0.9, 1)),
    }
    left, right = (astuple(auto_eface(poses, side)) for side in ("left", "right"))
    assert left == pytest.approx((75, 100, nan, 25, 60, 100, 0, 40, 60), nan_ok=True)
    assert right == pytest.approx((400 / 3, 100, nan, 100, 0, 90, nan, 100, 100), nan_ok=True)


@pytest.mark.parametrize(("from_iris_mm", "percent"), [(22, 25), (nan, 40)])
def test_the_brow_rises_from_the_iris_unless_that_is_hidden(from_iris_mm, percent):
    poses = {
        "rest": pair(brow_mm=(25, 25), brow_height_mm=(20, 20)),
        "brow_raise": pair(brow_mm=(29, 35), brow_height_mm=(from_iris_mm, 28)),
    }
    assert auto_eface(poses, "left").brow_raise == pytest.approx(percent)


def test_what_was_not_seen_or_not_done_has_no_ratio():
    assert all(map(isnan, astuple(auto_eface({}, "left"))))
    for gaps in ((0.2, 0.6), (0, 0), (4, nan), (nan, 4)):
        assert isnan(auto_eface({"lower_lip": pair(dental_show_mm=gaps)}, "left").lower_lip)


@pytest.fixture
def diamond_mouth():
    """Corners 25 mm out, outer edges that rise and fall by 3 in 4 from them, and a gap that is a
    parabola 10 mm high. 12.5 mm along the upper edge is 15 mm from the midline."""
    points = shape()
    points[[row("corner", "left"), row("corner", "right")], :2] = (25, -70), (-25, -70)
    for number, name in enumerate(NAMES):
        if name.startswith("lip"):
            x = abs(points[number, 0])
            height = 5 * (1 - (x / 25) ** 2) if "inner" in name else 0.75 * (25 - x)
            points[number, 1] = -70 + (height if "upper" in name else -height)
    return points


def test_dental_show_is_taken_half_the_corners_distance_along_the_upper_lip(diamond_mouth):
    show_mm = 10 * (1 - (15 / 25) ** 2)
    assert emotrics(measured(diamond_mouth)).dental_show_mm == pytest.approx((show_mm, show_mm))


def test_the_lips_heights_are_compared_at_that_same_place():
    mouth = pair(
        corner_mm=(-74, -70),
        corner_out_mm=(24, 24),
        upper_lip_mm=(-65, -65),
        lower_lip_mm=(-79, -83),
    )
    measures = emotrics(mouth)  # 12 mm is 12/15 of the way along the left lip, 12/13 on the right
    assert measures.corner_difference_mm == -4
    assert measures.upper_lip_difference_mm == pytest.approx(-4 + 9 * 12 / 15 - 5 * 12 / 13)
    assert measures.lower_lip_difference_mm == pytest.approx(-4 - 5 * 12 / 15 + 12)


def test_points_that_bunch_do_not_swing_the_curve(diamond_mouth):
    diamond_mouth[row("lip_upper_inner", "left"), :2] = 0.05, -66
    assert 0 < measured(diamond_mouth).left.dental_show_mm < 10


def test_a_hidden_mouth_has_no_measures(diamond_mouth):
    diamond_mouth[[name.startswith(("lip", "corner")) for name in NAMES]] = nan
    measures = emotrics(measured(diamond_mouth))
    assert np.isnan([*measures.dental_show_mm, measures.upper_lip_difference_mm]).all()


@pytest.mark.parametrize(("hidden", "seen"), [("left", "right"), ("right", "left")])
def test_one_side_keeps_its_dental_show_while_the_other_is_hidden(diamond_mouth, hidden, seen):
    diamond_mouth[[name.endswith(hidden) for name in NAMES]] = nan
    assert measured(diamond_mouth).side(seen).dental_show_mm == pytest.approx(6.4, abs=0.7)


def test_a_margin_reflex_distance_has_no_sign():
    assert emotrics(pair(mrd1_mm=(-0.5, 4))).mrd1_mm == (0.5, 4)
