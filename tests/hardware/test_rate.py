from itertools import accumulate

import pytest

from hemiface.live.capture.clock import RateWatch


@pytest.mark.parametrize(
    ("story", "told"),
    [
        ([(60, 30)], []),
        ([(60, 23.9)], []),
        ([(10, 30), (60, 15)], [15]),
        ([(10, 30), (1, 15), (10, 30)], []),
        ([(10, 30), (10, 0.1), (10, 30)], []),
        ([(10, 15), (10, 23), (10, 15)], [15]),
        ([(10, 15), (10, 30), (10, 7.5)], [15, 7.5]),
    ],
)
def test_each_lasting_fall_is_told_once(story, told):
    periods_s = [1 / fps for seconds, fps in story for _ in range(round(seconds * fps))]
    rates = map(RateWatch().step, accumulate(periods_s))
    assert [rate for rate in rates if rate] == pytest.approx(told)


@pytest.mark.parametrize(("fps", "told"), [(30, []), (15, [15])])
def test_frames_that_are_read_in_bursts_give_the_cameras_rate(fps, told):
    rates = map(RateWatch().step, (n // 3 * 3 / fps for n in range(600)))
    assert [rate for rate in rates if rate] == pytest.approx(told, rel=0.1)
