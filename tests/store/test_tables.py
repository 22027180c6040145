import csv
from codecs import BOM_UTF8
from math import nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hemiface.errors import HemifaceError
from hemiface.face.analysis.result import Result
from hemiface.face.event import Event
from hemiface.face.measures.values import Indices, Measures, SideMeasures
from hemiface.face.tables.regions import FLAG_TABLE
from hemiface.lab.analyze import indices
from hemiface.store.saving import Output
from hemiface.store.tables import Tables, cell
from hemiface.tracking import landmarks
from hemiface.tracking.face import Face


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@given(st.sampled_from(["", "=", "+", "-", "@", "\t=", " ="]), st.text())
def test_text_is_kept_and_never_starts_a_formula(start, rest):
    assert cell(start + rest) in (start + rest, f"'{start}{rest}")
    assert not cell(start + rest).lstrip().startswith(("=", "+", "-", "@"))


def test_numbers_stay_numbers_and_missing_is_empty():
    assert [cell(value) for value in (-1.5, 0.0, 3, nan, None)] == ["-1.5", "0.0", "3", "", ""]


def test_each_value_lands_in_its_column(tmp_path):
    points = np.zeros((len(landmarks.NAMES), 3), np.float32)
    points[landmarks.row("corner", "left"), :2] = (30, 70)
    measures = Measures(
        "ok",
        (("ok", "ok", "ok"), ("ok", "covered", "ok")),
        index=Indices(whole=0.25),
        left=SideMeasures(fissure_mm=9.0),
        right=SideMeasures(corner_mm=-70.0),
    )
    with Tables(tmp_path) as tables:
        tables.add_frame(
            '顔,"a"\n', 0, Face(points, (100, 100)), Result(0.5, measures), mirrored=True
        )
        tables.add_frame("b", 1, None, Result(1.0))
        told = [Event(1, "blink", "blink", 2.0, ended=ended) for ended in (False, True)]
        tables.add_events("b", [*told, Event(2, "annotation", "=1+1", 1.0)])
    seen, unseen = read(tmp_path / "frames.csv")
    assert seen["source"] == '顔,"a"\n'
    columns = ("index_global", "fissure_left_mm", "fissure_right_mm", "corner_right_mm")
    assert [seen[column] for column in columns] == ["0.25", "9.0", "", "-70.0"]
    assert (seen["status_eye_left"], seen["status_eye_right"]) == ("ok", "covered")
    assert set(unseen.values()) == {"b", "1", "1.0", "no_face", ""}
    seen, unseen = read(tmp_path / "points.csv")
    assert (seen["corner_left_x"], seen["corner_left_y"]) == ("70.0", "70.0")
    assert (seen["lid_upper_left_x"], seen["lid_upper_right_x"]) == ("100.0", "")
    assert set(unseen.values()) == {"b", "1", ""}
    assert [row["label"] for row in read(tmp_path / "events.csv")] == ["'=1+1", "blink"]


@pytest.mark.parametrize("name", ["Müller_李", "Miller"])
def test_a_table_that_needs_it_tells_excel_that_it_is_utf_8(tmp_path, name):
    (piece := tmp_path / "piece").mkdir()
    with Tables(piece, header=False) as tables:
        tables.add_frame(name, 0, None, Result(0.0))
    with Tables(tmp_path) as tables:
        tables.add_frame("a\r\nb", 0, None, Result(0.0))
        tables.append(piece)
        tables.add_frame(name, 1, None, Result(0.0))
    content = (tmp_path / "frames.csv").read_bytes()
    assert content.count(BOM_UTF8) == content.startswith(BOM_UTF8) == (not name.isascii())
    assert [row["source"] for row in read(tmp_path / "frames.csv")] == ["a\r\nb", name, name]
    assert len(list(tmp_path.glob("*.*"))) == 3


def test_earlier_results_survive_unless_replaced_whole(tmp_path):
    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(HemifaceError, match="--overwrite"), Output(tmp_path, ["*.csv"], False):
        pass
    with pytest.raises(KeyboardInterrupt), Output(tmp_path, ["*.csv"], True) as draft:
        (draft / "a.csv").write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    with Output(tmp_path, ["*.csv"], True) as draft:
        (draft / "a.csv").write_text("new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]


def test_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(HemifaceError, match="Cannot write"), Output(tmp_path / "file/a", [], False):
        pass


def test_a_long_series_stays_small_and_keeps_its_peak(monkeypatch, tmp_path):
    monkeypatch.setattr(indices, "MAX_POINTS", 64)
    series = indices.IndexSeries()
    for number in range(1000):
        series.add(number / 30, Measures(index=Indices(whole=9.0 if number == 333 else 0.1)))
    table = series.array()
    assert 32 <= len(table) <= 64
    assert table[table[:, 1].argmax(), :2] == pytest.approx((333 / 30, 9.0), abs=0.6)
    indices.plot_indices(tmp_path / "a.png", "$\\notmath$ 顔", table)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("region", FLAG_TABLE)
def test_a_flag_of_any_region_is_shaded_in_the_plot(tmp_path, region):
    series = np.linspace(0, 3, 36).reshape(4, 9)
    flag = Event(1, "involuntary", FLAG_TABLE[region].label, 1.0, 0.5, "left", region)
    indices.plot_indices(tmp_path / "plain.png", "a", series)
    indices.plot_indices(tmp_path / "flagged.png", "a", series, [flag])
    assert (tmp_path / "plain.png").read_bytes() != (tmp_path / "flagged.png").read_bytes()
