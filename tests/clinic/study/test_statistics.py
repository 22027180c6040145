from math import isnan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hemiface.clinic.study import statistics

# Shrout and Fleiss (1979), table 2: six targets, four judges.
JUDGES = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
# Bland and Altman (1986): the first peak flow of 17 people, by two meters.
LARGE = [494, 395, 516, 434, 476, 557, 413, 442, 650, 433, 417, 656, 267, 478, 178, 423, 427]
MINI = [512, 430, 520, 428, 500, 600, 364, 380, 658, 445, 432, 626, 260, 477, 259, 350, 451]


def test_the_iccs_of_shrout_and_fleiss():
    assert round(statistics.one_way_icc(range(6), JUDGES).value, 2) == 0.17
    assert round(statistics.two_way_icc(range(6), [[row] for row in JUDGES]).value, 2) == 0.29


def test_the_form_of_the_icc_follows_who_scored_what():
    visits = [dict(zip("abcd", row, strict=True)) for row in JUDGES]
    visits[1] = dict(reversed(visits[1].items()))
    icc, form = statistics.raters_icc(range(6), visits)
    assert (round(icc.value, 2), form) == (0.29, "2,1")
    visits[0]["e"] = visits[0].pop("a")
    icc, form = statistics.raters_icc(range(6), visits)
    assert (round(icc.value, 2), form) == (0.17, "1,1")


def test_the_peak_flows_of_bland_and_altman():
    found = statistics.bland_altman(range(17), [[pair] for pair in zip(LARGE, MINI, strict=True)])
    assert round(found.bias.value, 1) == -2.1
    assert round((found.upper.value - found.lower.value) / (2 * 1.96), 1) == 38.8


def test_a_share_of_independent_visits_has_wilsons_interval():
    found = statistics.share(range(263), [1] * 81 + [0] * 182)
    assert found == pytest.approx((81 / 263, 0.2553, 0.3662), abs=1e-4)


@given(st.lists(st.tuples(st.integers(1, 6), st.integers(1, 6)), min_size=2, max_size=12))
def test_kappa_is_one_less_the_disagreement_over_that_of_chance(pairs):
    found = statistics.kappas(range(len(pairs)), [[pair] for pair in pairs])
    for power, kappa in enumerate(found, 1):
        chance = np.mean([abs(a - b) ** power for a, _ in pairs for _, b in pairs])
        seen = np.mean([abs(a - b) ** power for a, b in pairs])
        assert kappa.value == pytest.approx(1 - seen / chance if chance else np.nan, nan_ok=True)


def test_the_same_patients_seen_again_make_nothing_surer():
    pairs = [[(a, b)] for a, b in np.random.default_rng(1).integers(1, 7, (20, 2))]
    hits, patients = [a == b for ((a, b),) in pairs], list(range(20))
    assert np.allclose(
        statistics.kappas(patients * 5, pairs * 5), statistics.kappas(patients, pairs)
    )
    assert statistics.share(patients * 5, hits * 5) == pytest.approx(
        statistics.share(patients, hits)
    )


def test_perfect_agreement_in_a_few_is_not_certainty():
    patients, pairs = [0, 0, 1, 2, 3, 4], [[(grade, grade)] for grade in range(1, 7)]
    assert statistics.share(patients, [1] * 6) == pytest.approx((1, 0.566, 1), abs=1e-3)
    kappa = statistics.kappas(patients, pairs)[1]
    assert kappa.value == 1 and isnan(kappa.low)
    assert isnan(statistics.two_way_icc(patients, [[(3, 3)]] * 6).value)
