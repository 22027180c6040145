from dataclasses import replace
from math import isnan

import pytest

from hemiface.face.analysis.analyzer import Analyzer
from hemiface.face.analysis.result import Settings
from tests.faces import story

REST = (2.0, {})
PAUSE = (1.5, {})
SHUT = 20
PUCKER = {"out": (-6, -6)}
HEALTHY = [{"brow": (9, 8)}, {"eye": (SHUT, SHUT)}, {"smile": (9, 9.5), "eye": (2, 2.3), "jaw": 5}]
FLACCID_LEFT = [
    {"brow": (0, 9)},
    {"eye": (3, SHUT), "out": (-3, 4)},
    {"smile": (0, 10), "out": (-9, 0), "eye": (0, 3)},
]


def play(*beats, affected=None, **options):
    analyzer = Analyzer(Settings(affected))
    results = [analyzer.step(face, t_s) for t_s, face in story(*beats, **options)]
    events = [event for result in results for event in result.events] + list(analyzer.finish())
    return results, [event for event in events if event.ended]


def held(poses):
    return [REST, *(beat for pose in poses for beat in ((1.5, pose), PAUSE))]


def swapped(pose):
    return {name: v[::-1] if isinstance(v, tuple) else v for name, v in pose.items()}


def of_kind(events, kind):
    return [event for event in events if event.kind == kind]


@pytest.mark.parametrize("fps", [10, 30, 60])
def test_movements_are_named_and_timed_at_any_rate(fps):
    poses = [*HEALTHY, PUCKER, {"lip": (4, 4), "brow": (-2, -2)}, {"smile": (6, 6)}]
    _, events = play(*held(poses), fps=fps)
    names = ["brow_raise", "eyes_gentle", "smile_open", "pucker", "snarl", "smile_closed"]
    assert [event.label for event in events] == names
    assert [e.onset_s for e in events] == pytest.approx([2, 5, 8, 11, 14, 17], abs=0.2)
    assert [e.duration_s for e in events] == pytest.approx([1.5] * 6, abs=0.25)


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(
    ("pose", "words"),
    [
        ({**PUCKER, "eye": (2.8, 0)}, "eye narrowed 2.8 mm during pucker"),
        ({**PUCKER, "eye": (SHUT, 0)}, "eye narrowed 9.6 mm during pucker"),
        ({**PUCKER, "brow": (3, 0)}, "brow rose 3.0 mm during pucker"),
        ({"brow": (4, 9), "up": (3, 0)}, "mouth corner rose 3.0 mm during brow raise"),
        ({"eye": (SHUT, SHUT), "up": (3, 0)}, "mouth corner rose 3.0 mm during eye closure"),
        ({"smile": (5, 9), "eye": (4.5, 2)}, "eye narrowed 4.5 mm during smile"),
        ({"eye": (4, 0), "up": (2, 0)}, "eye twitched 4.0 mm with no trigger"),
    ],
)
def test_involuntary_movement_is_flagged_once_and_in_time(pose, words, side):
    results, events = play(*held([pose if side == "left" else swapped(pose)]))
    (flag,) = of_kind(events, "involuntary")
    size_mm = float(words.split(" mm")[0].split()[-1])
    assert flag.size_mm == pytest.approx(size_mm, abs=0.3)
    told = flag.describe().replace(f"{flag.size_mm:.1f}", f"{size_mm:.1f}")
    assert told == f"{side.capitalize()} {words}"
    assert 2.3 <= next(result.t_s for result in results if result.flags) <= 2.5
    assert not results[-1].flags


@pytest.mark.parametrize("affected", [None, "left"])
@pytest.mark.parametrize(
    "pose",
    [
        *HEALTHY,
        *FLACCID_LEFT,
        {"eye": (4.5, 4.5)},  # looking down
        {"eye": (SHUT, SHUT), "brow": (-4, -4), "smile": (3, 3.8)},
        {"out": (-10, -3), "up": (5, 3)},  # a pucker drags the weak corner up and in
        {"yaw": 25, "pitch": 10},
    ],
)
def test_what_is_not_flagged(pose, affected):
    _, events = play(*held([pose]), affected=affected)
    assert of_kind(events, "involuntary") == []


def smile(left_mm, right_mm):
    return {"smile": (5, 9), "eye": (left_mm, right_mm)}


def test_a_partial_blink_hides_a_narrowed_eye_but_does_not_start_its_hold_again():
    beats = (0.25, smile(3.5, 1)), (0.15, smile(6, 6)), (1, smile(3.5, 1))
    results, _ = play(REST, *beats, PAUSE)
    assert next(result.t_s for result in results if result.flags) <= 2.6


def test_a_spasm_that_starts_in_a_blink_is_flagged():
    _, events = play(REST, (0.15, {"eye": (SHUT, 6)}), (0.7, {"eye": (5, 0)}), PAUSE)
    assert [(flag.label, flag.side) for flag in of_kind(events, "involuntary")] == [
        ("spasm", "left")
    ]


def test_lids_that_blink_out_of_step_in_a_smile_are_not_flagged():
    blink = (0.04, smile(5, 2)), (0.15, smile(7, 7)), (0.07, smile(5, 2))
    _, events = play(REST, (1, smile(2, 2)), *blink, (1, smile(2, 2)), PAUSE, fps=60)
    assert of_kind(events, "involuntary") == []


def test_the_clinicians_side_decides():
    _, events = play(*held([{**PUCKER, "eye": (3, 0)}]), affected="right")
    assert of_kind(events, "involuntary") == []


def test_speech_is_neither_a_movement_nor_a_trigger():
    syllables = [(0.15, {**PUCKER, "eye": (2, 0)}), (0.15, {"jaw": 7, "eye": (2, 0)})] * 10
    _, events = play(REST, *syllables, PAUSE)
    assert [event.label for event in events] == ["sentence"]


def test_a_resting_face_never_yields_a_grade():
    results, events = play((30, {"up": (-6, 0), "brow": (-4, 0)}), fps=10)
    assert results[-1].rest_known
    assert events == []
    assert all(result.grade.house_brackmann is None for result in results)
    assert results[-1].grade.needs == ("brow_raise", "eyes_gentle", "smile_open")


def test_the_grade_waits_for_all_three_regions():
    results, _ = play(*held(HEALTHY))
    assert next(r for r in results if r.t_s > 7.5).grade.needs == ("smile_open",)
    grade = results[-1].grade
    assert (grade.house_brackmann, grade.affected, results[-1].affected) == (1, None, None)
    assert sum(grade.probabilities) == pytest.approx(1, abs=1e-5)


def test_a_flaccid_side_is_inferred_and_graded_the_same_mirrored():
    left = play(*held(FLACCID_LEFT))[0][-1]
    right = play(*held(map(swapped, FLACCID_LEFT)))[0][-1]
    assert (left.affected, left.grade.affected, left.affected_inferred) == ("left", "left", True)
    assert (right.affected, right.grade.affected) == ("right", "right")
    assert left.grade.house_brackmann == right.grade.house_brackmann >= 5
    assert left.closure_gap_mm == pytest.approx((6.6, 0), abs=0.3)


def test_a_side_that_movement_contradicts_gets_no_grade():
    grade = play(*held(FLACCID_LEFT), affected="right")[0][-1].grade
    assert grade.house_brackmann is None
    assert grade.withheld == "other_side"


def test_a_weak_mouth_under_a_normal_brow_and_eye_gets_advice_and_no_grade():
    grade = play(*held([*HEALTHY[:2], *[{"smile": (1, 9)}] * 2]))[0][-1].grade
    assert (grade.house_brackmann, grade.affected) == (None, "left")
    assert grade.warnings.codes == ("central",)


def test_an_eye_that_never_blinks_is_reported():
    blink = [(0.1, {"eye": (1, SHUT)}), (2.9, {})]
    results, events = play(REST, *blink * 6)
    assert [(event.kind, event.side) for event in events] == [("blink", "right")] * 6
    assert results[-1].blinks.per_minute == pytest.approx((0, 18), abs=0.5)
    assert results[-1].blinks.amplitude_mm == pytest.approx((1, 9.6), abs=0.4)


@pytest.mark.parametrize(
    ("own_mm", "pose", "name"),
    [(5, {"out": (-1, -1)}, "pucker"), (-4, {"out": (-3, -3), "smile": (4, 4)}, "smile_closed")],
)
def test_a_mouth_that_moves_toward_the_average_width_has_not_relaxed(own_mm, pose, name):
    own = (1.5, {"out": (own_mm, own_mm)})
    results, events = play(own, (1.5, pose), own)
    assert [event.label for event in events] == [name]
    assert results[-1].left.corner_out_mm == pytest.approx(0, abs=0.5)


@pytest.mark.parametrize("start", [{"smile": (9, 9), "jaw": 4}, {"brow": (8, 8)}, PUCKER])
def test_a_first_expression_is_not_kept_as_rest(start):
    last = play((1.5, start), (3, {}))[0][-1]
    assert (last.left.mouth_mm, last.left.brow_mm) == pytest.approx((0, 0), abs=0.5)
    assert last.movement is None


def test_a_long_small_hold_is_not_absorbed_into_rest():
    last = play(REST, (8, {"smile": (3.5, 3.5)}))[0][-1]
    assert last.left.mouth_mm == pytest.approx(3.5, abs=0.4)


def test_rest_can_be_taken_again():
    analyzer = Analyzer()
    for t_s, face in story(REST, (3, {"smile": (6, 6)})):
        if t_s == 3:
            analyzer.retake_rest()
        result = analyzer.step(face, t_s)
    assert result.left.mouth_mm == pytest.approx(0, abs=0.4)


def test_losing_the_face_ends_its_flags_and_gives_no_numbers():
    results, events = play(REST, (1, {**PUCKER, "eye": (3, 0)}), (1, None))
    assert of_kind(events, "involuntary")[0].duration_s < 1
    assert results[-1].measures.status == "no_face"
    assert not results[-1].flags
    assert isnan(results[-1].left.eye_mm)


def test_the_next_patient_does_not_inherit_a_grade():
    last = play(*held(FLACCID_LEFT), (20, None), REST, fps=10)[0][-1]
    assert (last.grade.house_brackmann, last.affected) == (None, None)


def test_a_file_that_cuts_from_a_patient_to_someone_else_is_not_graded_as_the_last():
    analyzer = Analyzer()
    patient, other = (list(story(*held(poses))) for poses in (FLACCID_LEFT, HEALTHY))
    for t_s, face in patient + [
        (patient[-1][0] + 0.03 + t, replace(f, person=1)) for t, f in other
    ]:
        analyzer.step(face, t_s)
    grade = analyzer.last_grade
    assert (grade.house_brackmann, grade.warnings.codes) == (None, ("several_faces",))


def test_a_covered_twin_allows_no_flag():
    sight = (("ok", "ok", "ok"), ("ok", "covered", "ok"))
    _, events = play(REST, (2, {"smile": (9, 9), "eye": (3, 3), "sight": sight}))
    assert of_kind(events, "involuntary") == []
