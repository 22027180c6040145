"""Stamps that are reordered, repeated, stray or missing, in files and in live streams."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hemiface.live.capture import clock
from hemiface.live.capture.clock import ArrivalClock, WallClock
from hemiface.live.capture.timing import timed

COUNT = 90
rates = st.sampled_from([7.5, 15, 25, 29.97, 60, 240])
starts = st.floats(-5, 90_000)
seeds = st.integers(0, 2**32)
far = st.floats(2, 5000) | st.floats(-5000, -2)


def times(stamps, fps=30):
    items, times_s = zip(*timed(enumerate(stamps), 1 / fps), strict=True)
    assert items == tuple(range(len(stamps)))
    return np.array(times_s)


def spread_places(rng, apart):
    return range(rng.integers(apart), COUNT, apart)


@given(st.lists(st.none() | st.floats(-99, 99) | st.integers(0, 9).map(float), min_size=1))
def test_whatever_the_stamps_every_frame_comes_with_a_rising_time(stamps):
    found = times([None if each is None else round(each, 3) for each in stamps])
    assert found[0] == 0 and np.isfinite(found).all() and (np.diff(found) > 0).all()


@given(starts, st.lists(st.floats(0.004, 0.9) | st.just(1 / 30), min_size=1, max_size=60))
def test_rising_stamps_are_kept_however_uneven(start_s, steps_s):
    true = np.cumsum([0, *steps_s])
    assert times(start_s + true) == pytest.approx(true, abs=1e-6)


@given(rates, starts, seeds, st.integers(2, 17))
def test_reordered_stamps_are_put_in_order(fps, start_s, seed, depth):
    rng, true = np.random.default_rng(seed), np.arange(COUNT) / fps
    groups = np.split(true, range(depth, COUNT, depth))
    stamps = np.concatenate([rng.permutation(group) for group in groups])
    assert times(start_s + stamps, fps) == pytest.approx(true, abs=1e-6)


@given(rates, starts, seeds, st.integers(1, 4), st.sampled_from([-1, 1]))
def test_repeated_stamps_get_the_times_between_their_neighbours(fps, start_s, seed, run, way):
    true = np.arange(COUNT) / fps
    stamps = true.copy()
    for at in spread_places(np.random.default_rng(seed), 12):
        if (0 < at < COUNT - run - 1) if way > 0 else (at < COUNT - run):
            stamps[at : at + run] = true[at + run if way > 0 else max(at - 1, 0)]
    assert times(start_s + stamps, fps) == pytest.approx(true, abs=1e-6)


@given(rates, starts, seeds, far | st.none())
def test_a_stray_or_missing_stamp_anywhere_moves_no_time(fps, start_s, seed, by_s):
    true = np.arange(COUNT) / fps
    stamps = list(start_s + true)
    for at in (0, COUNT - 1, *range(5 + seed % 9, COUNT - 5, 9)):
        stamps[at] = by_s and stamps[at] + by_s
    assert times(stamps, fps) == pytest.approx(true, abs=1e-6)


@given(rates, st.integers(1, COUNT - 30), st.floats(-20, 20))
def test_a_stamp_that_is_a_little_out_moves_no_other(fps, at, by_frames):
    true = np.arange(COUNT) / fps
    stamps = true.copy()
    stamps[at] += by_frames / fps
    errors = np.abs(times(stamps, fps) - true) * fps
    assert errors.max() <= 1.001 and (errors > 0.001).sum() <= 1


@given(st.integers(20, 40), st.integers(1, 8), far)
def test_a_run_of_stray_stamps_moves_no_time(at, run, by_s):
    true = np.arange(COUNT) / 30
    stamps = true.copy()
    stamps[at : at + run] += by_s
    assert times(stamps) == pytest.approx(true, abs=1e-6)


@given(st.integers(20, 40), st.floats(0.1, 600), far, st.integers(3, 15))
def test_a_true_gap_is_kept_beside_a_stray_stamp(at, gap_s, by_s, after):
    true = np.arange(COUNT) / 30 + gap_s * (np.arange(COUNT) >= at)
    stamps = true.copy()
    stamps[at + after] += by_s
    assert times(stamps) == pytest.approx(true, abs=1e-6)


@pytest.mark.parametrize("first", [10, 30])
def test_joined_clips_follow_each_other(first):
    stamps = np.r_[np.arange(first), np.arange(40), np.arange(25)] / 30
    assert times(stamps) == pytest.approx(np.arange(len(stamps)) / 30)


def test_a_clock_that_is_back_for_a_long_while_leaves_no_gap_on_its_return():
    true = np.arange(COUNT) / 30
    assert times(true - 100 * ((true > 0.7) & (true < 2))) == pytest.approx(true)


def live(stamps, arrivals_s):
    arrival = ArrivalClock()
    found = np.array([arrival.captured_s(*pair) for pair in zip(stamps, arrivals_s, strict=True)])
    assert (np.diff(found) > 0).all()
    return found


@given(seeds, starts, far, st.floats(0.1, 4))
def test_a_stream_keeps_its_times_through_jitter_a_stall_and_a_stray_stamp(
    seed, start_s, by_s, stall_s
):
    true = np.arange(400) / 30
    arrivals_s = true + np.random.default_rng(seed).uniform(0, 0.02, len(true))
    arrivals_s[100:] = np.maximum(arrivals_s[100:], true[100] + stall_s + np.arange(300) / 1000)
    stamps = start_s + true
    stamps[300] += by_s
    assert live(stamps, arrivals_s) == pytest.approx(true, abs=0.021)


@pytest.mark.parametrize("rate", [0.9999, 1.0001, 1.2])
def test_a_cameras_clock_may_drift_all_night(rate):
    true = np.arange(0, 8 * 3600, 2.0)
    assert np.allclose(live(true * rate, true), true, 0, 1e-6)


def test_a_camera_whose_clock_paused_is_followed_within_a_second():
    true = np.arange(200) / 30 + 5 * (np.arange(200) >= 50)
    assert live(np.arange(200) / 30, true)[85:] == pytest.approx(true[85:])


def test_setting_the_wall_clock_is_noticed_and_moves_no_time(monkeypatch):
    wall, now = WallClock(), clock.time.time
    before = wall.at(clock.steady_s())
    assert wall.set_by_s() == 0
    monkeypatch.setattr(clock.time, "time", lambda: now() - 3600)
    assert wall.set_by_s() == pytest.approx(-3600, abs=0.1) and wall.set_by_s() == wall.set_by_s()
    assert wall.at(clock.steady_s()) >= before
