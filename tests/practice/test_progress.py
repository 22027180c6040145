from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from matplotlib.figure import Figure

from hemiface.errors import HemifaceError
from hemiface.practice.logic.programme import Programme, plain_exercise
from hemiface.practice.logic.progress import Practice, trends
from hemiface.practice.logic.progress_summary import progress_summary
from hemiface.practice.logic.targets import from_trial, suggest
from hemiface.practice.storage.practice import read_practice
from hemiface.practice.ui.practice_trend import draw_trend
from hemiface.store.metadata import DATABASE
from tools.samples.practice_weeks import repetition, write_weeks

PUCKER = plain_exercise("pucker")


def test_targets_from_a_trial_fit_the_patient():
    even = from_trial(PUCKER, [repetition(mm, 2.0, 3.0) for mm in (1.2, 1.61, 1.4)])
    assert (even.floor_mm, even.ceiling_mm, even.both_sides) == (1.2, 4.1, True)
    assert even.quiet_eye_mm == 1.7
    for sizes_mm in (1.1, 4.0, 1.2), (4.0, 1.2, 3.8), (1.2, 4.0):
        assert from_trial(PUCKER, [repetition(mm) for mm in sizes_mm]).quiet_eye_mm == 1.2
    weak = from_trial(PUCKER, [repetition(0.1, 0.4, 3.0)] * 2)
    assert (weak.floor_mm, weak.both_sides, weak.quiet_eye_mm) == (1.8, False, 0.6)
    with pytest.raises(HemifaceError, match="try it again"):
        from_trial(PUCKER, [repetition(1.0)])


@pytest.mark.parametrize(
    ("sizes_mm", "next_mm"),
    [((1.0, 1.2, 1.3, 1.5, 3.0), 1.5), ((1.7, 1.8, 1.9, 2.0, 4.0), 2.0), ((0.1,) * 5, 1.4)],
)
def test_the_suggested_tolerance_lets_most_succeed_and_tightens_by_steps(sizes_mm, next_mm):
    (offer,) = suggest([repetition(mm) for mm in sizes_mm])
    assert (offer.present_mm, offer.next_mm) == (1.8, next_mm)
    assert offer.within >= 4 and offer.of == 5
    assert suggest([repetition(mm) for mm in sizes_mm[:4]]) == ()


def test_an_unchanged_patient_stays_within_the_noise_band():
    rng, first, inside = np.random.default_rng(1), datetime(2026, 1, 5, tzinfo=UTC), []
    for _ in range(60):
        sizes_mm = rng.normal(rng.normal(2, 0.3, (15, 1)), 0.3, (15, 5)).tolist()
        (trend,) = trends(
            Practice(first + timedelta(day), "left", tuple(map(repetition, own)))
            for day, own in enumerate(sizes_mm)
        )
        series = trend.unwanted_mm["eye"]
        inside += [series.noise[0] < mm < series.noise[1] for mm in series.values[3:]]
    assert 0.9 < np.mean(inside) < 0.99


def weeks(rng, days, eye_mm=0.0, left_mm=0.0, right_mm=0.0):
    """Each changes by that much in all, beside noise from day to day and within a day."""
    first, practices = datetime(2026, 1, 5, tzinfo=UTC), []
    for day in range(days):
        means = np.add((2.5, 2, 4), np.multiply((eye_mm, left_mm, right_mm), day / days))
        made = np.abs(rng.normal(rng.normal(means, 0.2), 0.3, (5, 3))).tolist()
        practices.append(
            Practice(first + timedelta(day), "left", tuple(repetition(*each) for each in made))
        )
    return practices, practices[-1].started_at.date()


def test_a_patient_is_told_of_a_change_only_beyond_the_noise():
    rng = np.random.default_rng(3)
    told = [progress_summary(*weeks(rng, 14)).change for _ in range(100)]
    assert told.count("none") >= 95
    assert progress_summary(*weeks(rng, 5, eye_mm=-2)).change == "too_early"
    assert progress_summary(*weeks(rng, 14, eye_mm=-2)).change == "quieter"
    assert progress_summary(*weeks(rng, 14, left_mm=2)).change == "stronger"
    assert progress_summary(*weeks(rng, 14, eye_mm=2, left_mm=2)).change == "harder"
    practices, last = weeks(rng, 14, eye_mm=-2)
    assert not progress_summary(practices, last + timedelta(30)).measured


def test_one_repetition_is_not_the_days_practice():
    now, programme = (
        datetime(2025, 3, 3, 9, tzinfo=UTC),
        Programme("", (plain_exercise("pucker", 6),)),
    )
    summaries = [
        progress_summary([Practice(now, "left", (repetition(0.2),) * count, programme)], now.date())
        for count in (1, 6)
    ]
    assert [each.whole_today for each in summaries] == [0, 1]


def test_stored_weeks_become_a_trend_that_shows_real_change(tmp_path):
    folders = write_weeks("P1", 12)
    (folders[3] / DATABASE).write_bytes(b"damaged" * 999)
    assert len(read_practice(folders)[1]) == 1
    trend, _ = trends(read_practice(folders)[0])
    eye = trend.unwanted_mm["eye"]
    assert len(trend.days) == 11 and eye.values[-1] < eye.noise[0]

    figure = Figure((7, 4.5))
    draw_trend(figure, trend)
    figure.savefig(tmp_path / "trend.pdf")
    assert list(figure.axes[0].lines[0].get_ydata()) == list(eye.values)
    assert any("eye tolerance 1.8 mm to 1.5 mm" in text.get_text() for text in figure.texts)

    with pytest.raises(HemifaceError, match="more than one patient"):
        read_practice([*folders, *write_weeks("P2", 1)])
