import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hemiface.errors import HemifaceError
from hemiface.lab.logic.delay import HOLD_S, measure_delay


def filmed(seed, delay_s, contrast=120, fps=30):
    """With noise, an exposure of most of a frame, and a gain that undoes each change."""
    rng = np.random.default_rng(seed)
    changes_s = 2 + np.cumsum(rng.uniform(*HOLD_S, 20))
    times_s = np.arange(0, changes_s[-1] + 3, 1 / fps)
    exposed_s = times_s[:, None] - delay_s + np.linspace(-0.4, 0.4, 9) / fps
    white = (np.searchsorted(changes_s, exposed_s) % 2).mean(axis=1)
    undone = np.convolve(white, np.exp(-np.arange(90) / fps) / fps / 2)[: len(white)]
    levels = 60 + contrast * (white - undone) + rng.normal(0, 0.5, len(white))
    return changes_s.tolist(), list(zip(times_s, levels, strict=True))


@given(st.integers(0, 999), st.floats(0, 2.5), st.sampled_from([30, 120]))
def test_a_known_delay_is_found_to_a_fraction_of_a_frame(seed, delay_s, contrast):
    found = measure_delay(*filmed(seed, delay_s, contrast))
    assert found.delay_ms == pytest.approx(1000 * delay_s, abs=6) and found.seen == 20


def test_a_camera_that_looks_elsewhere_gets_no_number():
    changes_s, _ = filmed(0, 0.1)
    for readings in ([], filmed(0, 0.1, contrast=0)[1], filmed(1, 0.1)[1]):
        with pytest.raises(HemifaceError, match="point it at the window"):
            measure_delay(changes_s, readings)
