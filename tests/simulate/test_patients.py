from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.simulate import (
    FAMILIES,
    SKIN_TONE,
    Blink,
    Function,
    Move,
    Patient,
    Script,
    Synkinesis,
    draw_patient,
    everyday,
    family,
    heads,
    passed_s,
    peak,
    true_events,
)

HEAD = "Hispanic_F_2"
PARALYSED = Patient(HEAD, "left", Function(0, 0, 0, 0, 0))


def test_no_family_is_in_both_splits_and_each_has_range():
    assert sorted([*FAMILIES["train"], *FAMILIES["test"]]) == sorted(set(map(family, SKIN_TONE)))
    for split, families in FAMILIES.items():
        assert {name[-1] for name in families} == {"F", "M"}
        assert {"light", "dark"} <= {draw_patient(seed, split).skin_tone for seed in range(60)}


@given(st.integers(0, 10**6), st.sampled_from(["train", "test"]), st.integers(1, 6))
def test_a_seed_is_one_person_at_any_grade(seed, split, grade):
    patient, healthy = (draw_patient(seed, split, grade=g) for g in (grade, 1))
    assert patient == draw_patient(seed, split, grade=grade)
    assert patient.grade == grade
    assert patient.head in heads(split)
    assert (patient.head, patient.traits) == (healthy.head, healthy.traits)
    assert (patient.side is None) == (grade == 1)
    if 1 < grade < 4:
        assert peak(patient, "eyes_tight").side(patient.side).fissure_mm == 0


@pytest.mark.parametrize(("function", "grade"), [(0.95, 1), (0.6, 3), (0.3, 4), (0.1, 5), (0.0, 6)])
def test_grade_follows_function(function, grade):
    assert replace(PARALYSED, function=Function(*[function] * 5)).grade == grade


def test_an_eye_that_cannot_shut_is_at_least_grade_four():
    patient = replace(PARALYSED, function=Function(eye=0.4))
    assert sum(patient.regional_scores) < 10
    assert patient.grade == 4


def test_an_impossible_patient_is_refused():
    with pytest.raises(ValueError, match="No healthy patient has grade 3"):
        draw_patient(0, kind="healthy", grade=3)


def test_a_paralysed_lid_sinks_part_way_while_the_eye_rolls_up():
    closure = peak(PARALYSED, "eyes_gentle")
    assert closure.right.fissure_mm == 0
    assert 3 < closure.left.fissure_mm < 7
    assert closure.left.gaze_up_deg > 20


def test_only_the_healthy_eye_narrows_in_a_flaccid_smile():
    smile = peak(PARALYSED, "smile_open")
    assert smile.left.fissure_mm == 9
    assert smile.right.fissure_mm < 7.5


def test_the_paralysed_eye_blinks_less():
    left, right = true_events(PARALYSED, Script(2, (Blink(1),)))
    assert (left.side, right.side) == ("left", "right")
    assert left.size_mm < right.size_mm / 2


def test_healthy_and_flaccid_days_hold_nothing_involuntary():
    for patient in (Patient(HEAD), PARALYSED):
        kinds = {event.kind for event in true_events(patient, everyday(1, 60, patient))}
        assert kinds == {"movement", "blink"}


def test_spasm_has_no_trigger():
    patient = replace(PARALYSED, spasm_mm=3)
    events = true_events(patient, everyday(1, 200, patient))
    flags = {(e.label, e.side, e.trigger) for e in events if e.kind == "involuntary"}
    assert flags == {("spasm", "left", None)}


def test_synkinesis_is_an_event_with_its_size_and_time():
    patient = Patient(HEAD, "right", synkinesis=(Synkinesis("eye", "pucker", 3),))
    script = Script(5, (Move(1, 2, "pucker", rise_s=1),))
    movement, flag = true_events(patient, script)
    assert movement.label == "pucker"
    assert flag.describe() == "Right eye narrowed 3.0 mm during pucker"
    assert passed_s(patient, script, flag, 1.5) == pytest.approx(1.5)
    assert passed_s(patient, script, flag, 4) is None
