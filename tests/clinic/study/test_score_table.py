from datetime import date

import pytest

from hemiface.clinic.study.score_table import read_scores
from hemiface.errors import HemifaceError


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "scores.csv").write_text(text, "utf-8")
        return read_scores(tmp_path / "scores.csv")

    return read


@pytest.mark.parametrize(
    ("text", "raters"),
    [
        ("Patient,Rater,Grade\nP1,Ann,IV\nP1,Bo,3", ["Ann", "Bo"]),
        ("Patient;HB Ann;Bo: House-Brackmann (I-VI)\nP1;IV;3", ["ann", "bo"]),
        ("Patient,Rater 1,Rater 2\nP1,4,3", ["rater 1", "rater 2"]),
        ("Patient,hb1,hb2,hb_estimate,Mean grade\nP1,4,3,2,3.5", ["1", "2"]),
        ("Patient,Grade (SB),Grade (AB)\nP1,4,3", ["sb", "ab"]),
    ],
)
def test_raters_in_rows_or_in_columns(read, text, raters):
    scores = [score for row in read(text)[0] for score in row.scores]
    assert [score.rater for score in scores] == raters
    assert [score[1:3] for score in scores] == [("house_brackmann", 4), ("house_brackmann", 3)]


def test_every_column(read):
    (row,), unused = read(
        "ID;Folder;Date;Side;Onset;Blind;Sunnybrook;Sunnybrook rest;eFACE;Age\n"
        "P1;v1;01.02.2025 09:30;Right.;14.01.2025;no;42;10;71,5;60\n"
    )
    assert row[1:6] == ("P1", "v1", date(2025, 2, 1), "right", date(2025, 1, 14))
    assert row.scores == (("", "eface", 71.5, "seen"), ("", "sunnybrook", 42, "seen"))
    assert unused == ["Sunnybrook rest", "Age"]


def test_one_sure_date_tells_the_order_of_the_rest(read):
    rows, _ = read("patient,date,grade\nA,01/02/2025,1\nA,3/14/25,1\nA,5 Mar 2025,1")
    assert [row.day for row in rows] == [date(2025, 1, 2), date(2025, 3, 14), date(2025, 3, 5)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("patient,date,grade\nA,01/02/2025,1", "line 2.*either of two days"),
        ("patient,date,grade\nA,45730,1", "line 2.*not a date"),
        ("patient,grade\nA,III-IV", "line 2.*III-IV"),
        ("patient,rater,grade\nA,Ann,2\nA,,3", "line 3.*no rater"),
        ("patient,grade\nA,", "holds no score"),
        ("patient,grade\n,3", "line 2.*no patient"),
        ("patient,side\nA,links", "left, right or both"),
        ("patient,HB before,HB 3 months\nA,4,2", "names a visit"),
        ("patient,grade,HB\nA,4,2", "twice"),
        ("patient,Ann,Bo\nA,4,2", "grade NAME"),
    ],
)
def test_what_is_doubtful_is_refused(read, text, words):
    with pytest.raises(HemifaceError, match=words):
        read(text)
