"""The grade and the warnings have no cliffs, and each claims only what was tested."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hemiface.clinic.results.assessment import assessment
from hemiface.face.analysis.analyzer import Analyzer
from hemiface.face.analysis.result import Settings
from hemiface.face.tables.movements import CLOSURES
from hemiface.vocabulary import REGIONS, other
from tests.clinic.made import examination, poses
from tests.clinic.test_warnings import leaving, smiling
from tests.faces import OPEN_MM, story

shares = st.floats(0, 1).map(lambda share: round(share, 1))
faces = st.fixed_dictionaries(dict.fromkeys(REGIONS, shares))
quick = settings(max_examples=25)
NO_BROWS = (("covered", "ok", "ok"),) * 2


def judged(regions, **more):
    return assessment(examination(poses(**regions), **more))


def weaker(regions, region, by):
    return regions | {region: max(regions[region] - by, 0)}


def watched(*beats, affected=None):
    analyzer, results = Analyzer(Settings(affected)), []
    results += (analyzer.step(face, t_s) for t_s, face in story(*beats, fps=15))
    analyzer.finish()
    return analyzer, results


@quick
@given(faces, st.sampled_from(REGIONS), st.floats(0.1, 1))
def test_a_weaker_region_never_improves_the_grade(regions, region, by):
    before, after = (judged(r, given_side="left") for r in (regions, weaker(regions, region, by)))
    assert (after.house_brackmann or 6) >= (before.house_brackmann or 1)


@quick
@given(faces, st.sampled_from(("eye", "mouth")), st.floats(0.1, 1))
def test_a_weaker_mouth_or_eye_never_removes_a_warning(regions, region, by):
    assert set(judged(weaker(regions, region, by)).warnings) >= set(judged(regions).warnings)


@quick
@given(faces, st.sampled_from(list(poses())))
def test_another_photo_never_removes_the_eyes_warning(regions, pose):
    if "eye_not_closing" in judged(regions, without=[pose]).warnings:
        assert "eye_not_closing" in judged(regions).warnings


@quick
@given(shares)
def test_mirroring_a_patient_swaps_only_the_side(share):
    left, right = judged({"left": share}), judged({"right": share})
    assert (left.house_brackmann, left.warnings) == (right.house_brackmann, right.warnings)
    assert right.affected == (left.affected and other(left.affected))


@pytest.mark.parametrize("gap_mm", [1.1, 1.5])
def test_a_still_corner_under_a_good_brow_is_central_whatever_the_lid_does(gap_mm):
    shapes = leaving((gap_mm, 0), (0, 0), smiling(0, 10))
    assert "central" in assessment(examination(shapes)).warnings


@pytest.mark.parametrize("prompted", [True, False])
def test_a_snarl_and_a_lower_lip_bear_out_a_slight_weakness_asked_for_or_not(prompted):
    whole, less = (
        examination(poses(0.72, eye=1), without=without, prompted=prompted).grade.affected
        for without in ((), ("snarl", "lower_lip"))
    )
    assert (whole, less) == ("left", None)


@pytest.mark.parametrize("left_mm", [4.9, 5.1])
def test_half_a_smile_is_a_weak_side(left_mm):
    assert assessment(examination(smiling(left_mm, 10))).affected == "left"


@pytest.mark.parametrize(
    "unseen",
    [
        {"without": set(poses()) - {"rest", "smile_open"}},
        {"covered": set(poses()), "sight": NO_BROWS},
    ],
)
def test_a_warning_says_that_the_forehead_was_not_tested(unseen):
    each = assessment(examination(smiling(2, 10), **unseen))
    assert each.warnings == ("central",)
    assert "forehead was not" in each.advice[0] and "by itself" not in each.advice[0]


def test_one_missing_pose_widens_the_range_and_is_named():
    whole, partial = judged({"left": 0.5}), judged({"left": 0.5}, without=CLOSURES)
    assert partial.house_brackmann and partial.needs == ("eyes_gentle",)
    assert partial.range[0] <= whole.house_brackmann <= partial.range[1]


def test_one_closure_that_leaves_the_given_eye_open_is_warned_of():
    analyzer, _ = watched((2, {}), (1.5, {"eye": (0, OPEN_MM)}), (1, {}), affected="left")
    assert analyzer.last_grade.warnings.open_eyes == ("left",)


def test_frowning_again_and_again_does_not_become_rest():
    frown = {"brow": (-3.5, -3.5), "eye": (1, 1)}
    _, results = watched((1.5, {}), *[(2.5, frown), (1.2, {})] * 8)
    assert "brow_raise" not in {result.movement for result in results}


@pytest.mark.parametrize("gaps_mm", [(1.3, 0), (2.3, 1.5)])
def test_a_slit_in_a_face_that_moves_evenly_is_no_grade_iv(gaps_mm):
    each = assessment(examination(leaving(gaps_mm, gaps_mm, poses())))
    assert (each.house_brackmann or 0) <= 2
