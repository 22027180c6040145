"""A treated side is no reference, and what a treatment does not explain is still warned of."""

from datetime import UTC, date, datetime, timedelta

import pytest

from hemiface.clinic import change_words
from hemiface.clinic.documents import letter
from hemiface.clinic.logic.course import in_course
from hemiface.clinic.logic.treatment import (
    SITE_TABLE,
    Treatment,
    injection_at,
    parse_injection,
    parse_units,
)
from hemiface.clinic.results.assessment import assessment
from hemiface.clinic.results.comparison import compare
from hemiface.errors import HemifaceError
from tests.clinic.made import examination, poses

DAY = date(2025, 3, 14)
WEAK = poses(0.4, eye=1)
EVENED = WEAK | {"brow_raise": {"brow": (4, 4)}}
STILL_BROWS = poses(0.4, eye=1, brow=0) | {"brow_raise": {}}


def visit(shapes, days=0):
    at = datetime(2025, 3, 14, 9, tzinfo=UTC) + timedelta(days)
    return examination(shapes, taken_at=at, given_side="left")


def toxin(*sites, days=0):
    return Treatment(DAY + timedelta(days), "Toxin", "X", tuple(map(parse_injection, sites)))


FOREHEAD = toxin("right forehead 4")


@pytest.mark.parametrize(
    ("before", "after"), [(WEAK, EVENED), (poses(0.4, eye=1, brow=0), STILL_BROWS)]
)
def test_evened_brows_are_graded_as_before_the_treatment(before, after):
    assert visit(EVENED, 14).grade.warnings.central == "left"
    old, new = in_course([visit(before), visit(after, 14)], [FOREHEAD])
    assert new.grade.house_brackmann == old.grade.house_brackmann
    assert assessment(new).warnings == assessment(old).warnings
    change = compare(old, new)
    assert (change.verdict, change.warnings) == ("similar", ())
    (effect,) = change.checkup
    assert (effect.side, effect.region, effect.weaker, effect.expected) == (
        "right",
        "brow",
        True,
        True,
    )
    assert effect.injected[0].days_since == 14


@pytest.mark.parametrize("days", [0, 200])
def test_a_toxin_explains_nothing_on_its_own_day_or_after_it_has_worn_off(days):
    _, new = in_course([visit(WEAK, -30), visit(EVENED, days)], [FOREHEAD])
    assert "central" in assessment(new).warnings


def test_with_no_visit_before_it_a_treated_side_gives_no_grade_and_excludes_nothing():
    (new,) = in_course([visit(EVENED, 14)], [FOREHEAD])
    each = assessment(new)
    assert each.house_brackmann is None and "no visit from before" in each.reason


def test_injections_every_three_months_go_back_to_the_untreated_visit():
    visits = [visit(WEAK), visit(EVENED, 90), visit(EVENED, 110)]
    *_, last = in_course(visits, [FOREHEAD, toxin("right forehead 4", days=90)])
    assert (last.treated[0].before_day, assessment(last).warnings) == (DAY, ())


def test_a_treated_brow_does_not_hide_a_central_pattern():
    stroke = poses(1.0, brow=0.1, mouth=0.1)
    assert visit(stroke, 14).grade.warnings.central is None
    _, new = in_course([visit(poses()), visit(stroke, 14)], [toxin("left forehead 4")])
    assert set(assessment(new).warnings) == {"central", "lost_movement"}


@pytest.mark.parametrize(
    ("site", "days", "explained"),
    [("left cheek 2", (0, 14), True), ("left eye 2", (0, 14), False),
     ("right cheek 2", (0, 14), False), ("left cheek 2", (30, 60), False)],
)  # fmt: skip
def test_a_lost_smile_is_an_emergency_unless_an_injection_there_can_explain_it(
    site, days, explained
):
    visits = [visit(poses(0.7), days[0]), visit(poses(0.7, mouth=0.05), days[1])]
    old, new = in_course(visits, [toxin(site)])
    change = compare(old, new)
    assert change.verdict == "worse" and "lost_movement" in change.warnings
    advice = " ".join(change_words.advice(change))
    assert ("which can explain that" in advice, "No injection on record" in advice) == (
        explained,
        not explained,
    )
    assert ("lost_movement" in assessment(new).warnings) != explained


def test_an_eye_that_was_injected_and_does_not_close_is_still_warned_of():
    visits = [visit(poses(0.8)), visit(poses(0.8, eye=0.1), 14)]
    assert "eye_not_closing" in assessment(in_course(visits, [toxin("left eye 5")])[1]).warnings


def test_the_checkup_and_the_letter_say_what_went():
    visits = [visit(poses(0.6, synkinesis_mm=4)), visit(poses(0.6), 21)]
    old, new = in_course(visits, [toxin("left eye 2.5", "left eye 2,5 U", "left neck 10")])
    rows = {row[0]: row[1:] for row in map(change_words.effect, compare(old, new).checkup)}
    assert rows["Left eye"][:2] == ("Around the eye: 5 units of X, 21 days before", "4.0 → 0.0")
    assert rows["Left neck"][1] == "not assessed"
    assert "Synkinesis of the left eye went from 4.0 to 0.0 mm." in letter.summary(new, old)


def test_a_patient_affected_on_both_sides_has_no_grade_and_keeps_their_warnings():
    old, new = in_course([visit(poses(0.6)), visit(poses(0.1), 30)], [], both_sides=True)
    each = assessment(new)
    assert (each.house_brackmann, each.sunnybrook, each.warnings) == (
        None,
        None,
        ("eye_not_closing",),
    )
    assert "both_sides" in compare(old, new).cautions and compare(old, old).verdict is None


def test_a_press_on_the_drawing_has_the_patients_side_and_the_nearest_site():
    for site, row in SITE_TABLE.items():
        for x_mm, up_mm in row.places_mm:
            found = injection_at(-x_mm, up_mm + 1, 2)
            assert (found.side, found.site) == ("right", site)


@pytest.mark.parametrize("text", ["", "0", "-2", "1,000", "2.5.1", "nan", "1e2", "5 ml"])
def test_doubtful_units_are_refused(text):
    with pytest.raises(HemifaceError, match="not a number of units"):
        parse_units(text)
