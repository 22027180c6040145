import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from hemiface.face.measures import asymmetry
from hemiface.tracking.landmarks import MIRROR, row
from hemiface.tracking.neutral import NEUTRAL

seeds = st.integers(0, 2**32 - 1)
TRIANGLE = [row("brow_outer", "left"), row("brow_outer", "right"), row("subnasale")]


def uneven_face(seed):
    return NEUTRAL + np.random.default_rng(seed).normal(0, 2, NEUTRAL.shape)


def values(indices):
    return [indices.whole, indices.brow, indices.eye, indices.mouth]


@given(seeds)
def test_zero_for_a_symmetric_face(seed):
    face = uneven_face(seed)
    symmetric = (face + face[MIRROR] * (-1, 1, 1)) / 2
    assert values(asymmetry.published(symmetric)) == pytest.approx([0] * 4, abs=1e-20)
    assert values(asymmetry.corrected(symmetric)) == pytest.approx([0] * 4, abs=1e-20)
    assert asymmetry.published(face).whole > 1e-3


@given(seeds, st.lists(st.floats(-5, 5), min_size=6, max_size=6))
def test_unchanged_by_affine_maps(seed, numbers):
    matrix, shift = np.reshape(numbers[:4], (2, 2)), 100 * np.array(numbers[4:])
    assume(abs(np.linalg.det(matrix)) > 0.1)
    face = uneven_face(seed)[:, :2]
    mapped = asymmetry.published(face @ matrix + shift)
    assert values(mapped) == pytest.approx(values(asymmetry.published(face)), rel=1e-6)


@given(seeds, st.floats(0.01, 1e4))
def test_unchanged_by_alpha(seed, alpha):
    face = uneven_face(seed)[:, :2]
    other = asymmetry.indices(face[asymmetry.PAIRS], face[TRIANGLE], alpha)
    assert values(other) == pytest.approx(values(asymmetry.published(face)), rel=1e-6)


@given(seeds)
def test_equals_both_forms_of_equation_4(seed):
    face = uneven_face(seed)
    face[:, 2] = 100
    lam = face[asymmetry.PAIRS.ravel()] @ np.linalg.inv(face[TRIANGLE])
    s, t = np.roll(np.eye(28), 14, axis=0), np.eye(3)[[1, 0, 2]]
    index = asymmetry.published(face).whole
    assert index == pytest.approx(np.linalg.norm(s @ lam - lam @ t) ** 2)
    assert index == pytest.approx(2 * np.trace(lam @ lam.T) - 2 * np.trace(s @ lam @ t @ lam.T))


def test_a_local_index_sees_only_its_region():
    face = NEUTRAL.copy()
    face[row("corner", "left"), 1] -= 5
    index = asymmetry.published(face)
    assert index.mouth == pytest.approx(index.whole)
    assert index.mouth > 0.01
    assert index.brow + index.eye < 1e-20
