from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hemiface.errors import HemifaceError
from hemiface.practice.logic.adherence import days_done
from hemiface.practice.logic.programme import (
    DRILLS,
    STEP_KINDS,
    Exercise,
    Programme,
    Step,
    plain_exercise,
)
from hemiface.practice.storage.practice import read_practice
from hemiface.practice.storage.programme_file import (
    STARTERS,
    find_programme,
    programme_text,
    read_programme,
)

TEXT = """version = 1
name = "Zoë's"

[[exercise]]
movement = "brow_raise"

[[exercise]]
movement = "pucker"
hold_s = 2.5
floor_mm = 1
ceiling_mm = 4
quiet_eye_mm = 1.2
"""
MEANT = Programme(
    "Zoë's",
    (
        Exercise("brow_raise"),
        Exercise("pucker", hold_s=2.5, floor_mm=1, ceiling_mm=4, quiet_eye_mm=1.2),
    ),
)


def read(folder, content):
    path = folder / "programme.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_programme(path)


@given(
    name=st.text(max_size=80),
    items=st.lists(
        st.builds(plain_exercise, st.sampled_from(DRILLS), st.integers(1, 50), st.floats(0.5, 60))
        | st.builds(
            Step,
            st.sampled_from(STEP_KINDS),
            st.floats(5, 1800),
            st.text(max_size=80),
            st.text(max_size=600),
            st.just("é 1.jpg"),
            st.just(0),
        ),
        max_size=30,
    ),
    affected=st.sampled_from([None, "left", "right"]),
    drawn=st.booleans(),
)
def test_what_is_written_reads_back(tmp_path_factory, name, items, affected, drawn):
    programme = Programme(name, (), affected, drawn_face=drawn, times_a_day=3).with_items(items)
    assert list(map(type, programme.items)) == list(map(type, items))
    assert read(tmp_path_factory.getbasetemp(), programme_text(programme)) == programme


@pytest.mark.parametrize(
    "typed",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace(" ", "\xa0"),
        TEXT.replace("\n", "  # a note\n\t").rstrip(),
        TEXT.replace("brow_raise", "Brow raise").replace("2.5", '"2.5"'),
    ],
)
def test_ordinary_forms_mean_the_same(tmp_path, typed):
    assert read(tmp_path, typed) == MEANT


@pytest.mark.parametrize(
    ("right", "wrong", "told"),
    [
        ("hold_s = 2.5", "hold_s = 2,5", "line 9: 'hold_s = 2,5' cannot be read"),
        ("hold_s = 2.5", "hold = 2.5", "line 9 (exercise 2, hold): is not a setting; write hold_s"),
        ("2.5", "nan", "line 9 (exercise 2, hold_s): must be a number of seconds from 0.5 to 60"),
        ("2.5", "true", "line 9 (exercise 2, hold_s)"),
        ("1.2", '"null"', "line 12 (exercise 2, quiet_eye_mm)"),
        ("floor_mm = 1", "hold_s = 1", "line 10: 'hold_s = 1' cannot be read"),
        ("ceiling_mm = 4", "ceiling_mm = 1", "line 11 (exercise 2, ceiling_mm): must be above"),
        ("quiet_eye", "quiet_mouth", "line 12 (exercise 2, quiet_mouth_mm): the mouth makes"),
        ('"pucker"', '"kiss"', "line 8 (exercise 2, movement): must be one of brow_raise"),
        ('movement = "pucker"', "", "line 7 (exercise 2, movement): is missing"),
        ("floor_mm = 1", 'affected = "left"', "line 10 (exercise 2, affected): belongs above"),
        ("[[exercise]]", "[[exercises]]", "line 4 (exercises): is not a setting; write exercise"),
        ("version = 1", "version = 2\nnew = 1", "line 1 (version): is newer"),
        ('movement = "brow_raise"', 'step = "nap"', "line 5 (exercise 1, step): must be one of"),
        (
            'movement = "pucker"',
            'step = "Eye care"',
            "(exercise 2, hold_s): is a setting of a move",
        ),
        ('movement = "brow_raise"', 'step = "other"\nmedia = "../x.jpg"', "(exercise 1, media)"),
        ('[[exercise]]\nmovement = "brow_raise"', "[[step]]", "line 4 (step): start a step with"),
        ("version = 1", "", "line 1 (version): is missing"),
        ("version = 1", "version = " + "[" * 5000, "bracket"),
        ("version = 1", "#" * 200_000, "too large"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named_with_its_place(tmp_path, right, wrong, told):
    with pytest.raises(HemifaceError) as error:
        read(tmp_path, TEXT.replace(right, wrong))
    assert told in str(error.value) and "programme.toml" in str(error.value)


def test_another_encoding_is_refused_and_not_misread(tmp_path):
    with pytest.raises(HemifaceError, match="line 2: not UTF-8"):
        read(tmp_path, TEXT.encode("cp1252"))


def test_a_programme_and_its_practice_from_the_first_release_open_unchanged():
    folder = Path(__file__).with_name("version-1")
    programme = read_programme(folder / "programme.toml")
    assert (programme.affected, programme.times_a_day, programme.steps) == ("left", 1, ())
    assert [each.movement for each in programme.items] == ["pucker", "eyes_gentle"]
    (practice,), problems = read_practice([folder / "practice"])
    assert (practice.programme, problems) == (programme, [])
    (day,) = days_done([practice], [])
    assert [(part.done, part.prescribed) for part in day.parts] == [(2, 5), (0, 5)]


def test_the_starters_are_gentle_and_a_flaccid_face_has_no_drills():
    returning, synkinesis, flaccid = map(find_programme, STARTERS)
    assert not flaccid.exercises and "eye_care" in [each.step for each in flaccid.steps]
    for programme in (returning, synkinesis):
        assert not programme.prescribed
        assert programme.exercises[0].movement == "smile_closed"  # which tells a flaccid face
        assert all(e.tolerances_mm and (e.ceiling_mm or e.shuts_eyes) for e in programme.exercises)
