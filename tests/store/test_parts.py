"""A recording in parts, with gaps and with steps of the wall clock, as one session."""

import json
import shutil
import time
from pathlib import Path

import numpy as np
import pympi
import pytest

from hemiface.api import open_session
from hemiface.face.analysis.result import Settings
from hemiface.face.event import Event
from hemiface.lab.export.bundle import export
from hemiface.lab.logic.review import Review
from hemiface.lab.storage.reanalysis import reanalyse
from hemiface.store.recorder_messages import Annotate
from hemiface.store.replay import replayed
from hemiface.store.resuming import may_resume
from hemiface.store.session import Session
from hemiface.store.timeline import ClockStep, Gap, find_gaps
from tests.faces import story
from tests.running import hemiface
from tests.store.made import BEATS, Run, number_of, read_table
from tools.bench.kill_runs import fingerprint

# Recorded by version 0.1.0 from faces made of points. It must never be made again or changed.
VERSION_1_PARTS = Path(__file__).parent / "version-1-parts"
DROOP = Event(7, "advisory", "droop", 0.0, side="right", region="mouth", ended=False)
FRAMES, LAST_S = 165, 164 / 30  # in each part
STARTS_S = (0, 10, 100)


@pytest.fixture(scope="module")
def thrice(tmp_path_factory):
    """Each part has one flag, one note at 5.47 s, and a droop that stands throughout."""
    folder = tmp_path_factory.mktemp("parts") / "s"
    for start_s in STARTS_S:
        run = Run(folder, zero_at=1e9 + start_s, resume=True, rater="A")
        run.tell(DROOP)
        run.play(*BEATS[:3]).command(Annotate("Note", text=str(start_s)))
        run.end()
    return folder


@pytest.fixture
def folder(thrice, tmp_path):
    return shutil.copytree(thrice, tmp_path / "s")


def flags(session):
    return [event for event in session.events() if event.kind == "involuntary"]


def test_the_api_has_every_part_on_one_clock(thrice):
    whole = open_session(thrice)
    true_s = np.add.outer(STARTS_S, np.arange(FRAMES) / 30).ravel()
    assert len(whole) == len(whole.points()) == 3 * FRAMES
    assert np.allclose(whole["t_s"], true_s) and np.allclose(whole["captured_at"] - 1e9, true_s)
    assert whole["part"][::FRAMES].tolist() == [1, 2, 3] and not np.isnan(whole.points()).any()
    assert [number_of(whole.picture(n)) for n in (400, 3, 170)] == [70, 3, 5]
    assert [whole.session.frame_at(t_s) for t_s in (-1, 7, 9, 11, 999)] == [0, 164, 165, 195, 494]
    assert [each.frame for each in whole.session.frames(163, 167)] == [163, 164, 165, 166]
    assert [(g.start_s, g.end_s, g.reason) for g in whole.gaps()] == [
        (pytest.approx(LAST_S), pytest.approx(10), "restart"),
        (pytest.approx(10 + LAST_S), pytest.approx(100), "restart"),
    ]
    assert [a.onset_s - int(a.text) for a in whole.annotations()] == pytest.approx([LAST_S] * 3)
    assert np.diff([flag.onset_s for flag in flags(whole)]) == pytest.approx([10, 90], abs=0.01)
    assert len({flag.id for flag in flags(whole)}) == 3


def test_an_export_is_one_session_with_one_droop(thrice, tmp_path):
    done = export(Session(thrice), out := tmp_path / "out")
    assert not [name for name in done.files if "part" in name]
    frames = read_table(out / "frames.csv")
    assert [int(row["frame"]) for row in frames] == list(range(3 * FRAMES))
    events = read_table(out / "events.csv")
    (droop,) = (row for row in events if row["label"] == "droop")
    assert float(droop["duration_s"]) == pytest.approx(100 + LAST_S)
    assert [row["label"] for row in events if row["kind"] == "gap"] == ["restart"] * 2
    assert len(read_table(out / "events.tsv", delimiter="\t")) == len(events)
    gaps = pympi.Eaf(str(out / "session.eaf")).get_annotation_data_for_tier("Hemiface gaps")
    assert [end_ms for _, end_ms, _ in gaps] == [10_000, 100_000]


def test_a_droop_that_went_and_came_back_is_two(tmp_path):
    for start_s in (0, 10):
        run = Run(tmp_path / "s", zero_at=1e9 + start_s, resume=True, video=False)
        run.tell(Event(7, "advisory", "droop", 0.0, 0.5, "right", "mouth"))
        run.play((2, None)).end()
    assert [event.onset_s for event in Session(tmp_path / "s").events()] == [0, 10]


def test_ratings_stay_with_their_own_part(folder):
    review = Review(Session(folder), "A")
    second, note = flags(review.session)[1], review.annotations[2]
    review.judge(second, True)
    review.correct(review.correction(400, "brow_left", 1, 2))
    review.move(note, 101)
    review.add("Tic", 50, 55)
    whole = open_session(folder)
    assert [each.event for each in whole.verdicts()] == [second.id]
    assert [each.frame for each in whole.corrections()] == [400]
    assert [each.onset_s for each in whole.annotations()][2:] == pytest.approx([50, 101])
    third = open_session(folder / "part-3")
    assert (third.corrections()[0].frame, third.annotations()[0].onset_s) == (70, pytest.approx(1))
    while review.undo():
        pass
    assert (whole.verdicts(), whole.corrections(), whole.annotations()[2:]) == ([], [], [note])


def test_every_part_is_analysed_again_and_one_added_later_keeps_its_original(folder):
    again = reanalyse(Session(folder), Settings("left", 50), from_points=True)
    assert (
        set(again.arrays("eye_distance_mm")["eye_distance_mm"]) == {50} and len(flags(again)) == 3
    )
    Run(folder, zero_at=1e9 + 200, resume=True).play((0.1, {})).end()
    assert len(again.arrays("status")["status"]) == 3 * FRAMES + 3


def test_a_movement_in_a_later_part_counts_for_the_grade(tmp_path):
    Run(tmp_path / "s", video=False).play((3, {})).end()
    later = Run(tmp_path / "s", zero_at=1e9 + 5, resume=True, video=False)
    later.play((2, {}), (1.5, {"brow": (8, 8)}), (1, {})).end()
    (take,) = (t for t in replayed(Session(tmp_path / "s")).takes if t.movement == "brow_raise")
    assert 7 < take.peak_s < 8.5


def test_the_review_in_a_terminal_tells_of_every_part(thrice):
    told = json.loads(hemiface("review", thrice, "--json").stdout)
    assert (told["frames"], len(told["flags"]), len(told["gaps"])) == (3 * FRAMES, 3, 2)


def test_parts_from_version_0_1_0_are_joined_by_when_they_were_captured(tmp_path):
    before, old = fingerprint(VERSION_1_PARTS), open_session(VERSION_1_PARTS)
    assert old["t_s"][[0, 4, 5, 9]] == pytest.approx([0, 0.8, 5, 5.8], abs=1e-4)
    assert [(e.label, round(e.duration_s, 3)) for e in old.events()] == [("droop", 5.4)]
    assert [a.onset_s for a in old.annotations()] == pytest.approx([0.8, 5.8], abs=1e-4)
    export(old.session, tmp_path / "out")
    assert fingerprint(VERSION_1_PARTS) == before


@pytest.mark.parametrize("by_s", [-3600, 3600])
def test_a_step_of_the_wall_clock_is_recorded_and_moves_no_time(tmp_path, caplog, by_s):
    run = Run(tmp_path / "s", video=False)
    for seq, (t_s, face) in enumerate(story((2, None))):
        run.clock_set_by_s = by_s * (seq >= 30)
        run.step(seq, t_s, face)
    run.end()
    Run(tmp_path / "s", zero_at=1e9 + 10 + by_s, resume=True, video=False).play((0.1, None)).end()
    whole = open_session(tmp_path / "s")
    assert whole.clock_steps() == [ClockStep(1, by_s)] and "clock was set" in caplog.text
    assert whole["t_s"][60] == 10 and np.allclose(whole["captured_at"] - 1e9, whole["t_s"])
    export(whole.session, tmp_path / "out")
    step = read_table(tmp_path / "out" / "events.csv")[0]
    assert (step["kind"], step["text"]) == ("clock_step", "3600.000 s")


def test_a_clock_that_was_set_back_between_two_parts_leaves_them_in_order(tmp_path):
    for zero_at in (1e9, 1e9 - 3600, 1e9 - 3590):
        Run(tmp_path / "s", zero_at=zero_at, resume=True, video=False).play((1, None)).end()
    whole = open_session(tmp_path / "s")
    assert (np.diff(whole["t_s"]) > 0).all() and np.allclose(
        whole["captured_at"] - 1e9, whole["t_s"]
    )
    assert whole["t_s"][60] - whole["t_s"][30] == pytest.approx(10)
    assert [round(step.by_s, -1) for step in whole.clock_steps()] == [-3600]


def test_a_gap_is_told_from_a_slow_camera_and_says_why():
    seq = np.r_[0:40, 60:120]
    t_s = np.where(seq < 90, seq / 30, 3 + (seq - 90) / 2) + 0.3 * (seq >= 20)
    assert find_gaps(t_s, seq, np.ones(len(seq))) == [
        Gap(t_s[19], t_s[20], "no_pictures"),
        Gap(t_s[39], t_s[40], "skipped"),
    ]


def test_only_the_same_command_soon_after_goes_on_with_a_recording(tmp_path):
    def cut_short(name, ago_s, interrupted=True):
        run = Run(tmp_path / name, zero_at=time.time() - ago_s, patient="P-1").play((0.1, None))
        run.recorder.interrupted = interrupted
        return run.end().folder

    folder, same = cut_short("a", 5), ("0", "p-1", Settings("left"), True)
    assert may_resume(folder, *same)
    for at, other in enumerate(("1", "P-2", Settings("right"), False)):
        assert not may_resume(folder, *same[:at], other, *same[at + 1 :])
    assert not may_resume(cut_short("b", 86_400), *same)
    assert not may_resume(cut_short("c", 5, interrupted=False), *same)
    running = Run(folder, zero_at=time.time(), resume=True)
    assert not may_resume(folder, *same)
    running.end()
