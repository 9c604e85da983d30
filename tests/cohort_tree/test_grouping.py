import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twowire.cohort_tree.grouping import GROUPINGS, bottom_up


def distances_of(points):
    return np.linalg.norm(points[:, None] - points, axis=-1)


def partition(column):
    return {frozenset(np.flatnonzero(column == node).tolist()) for node in set(column)}


@pytest.mark.parametrize("method", GROUPINGS)
@given(count=st.integers(1, 140), tied=st.booleans())
def test_levels_are_nested_and_even_for_any_number_of_speakers(method, count, tied):
    points = np.random.default_rng(count).normal(size=(count, 3))
    ancestors = GROUPINGS[method](distances_of(points.round() if tied else points))
    assert ancestors.shape == (count, count.bit_length())
    for level, column in enumerate(ancestors.T):
        sizes = np.bincount(column)
        assert len(sizes) == count >> level and 2**level <= sizes.min() <= sizes.max() < 2 ** (level + 1)
        assert len(np.unique(ancestors[:, level:], axis=0)) == len(sizes)


@pytest.mark.parametrize("method", GROUPINGS)
def test_planted_groups_are_found(method):
    rng = np.random.default_rng(0)
    truth = rng.permutation(32) // 8
    points = np.array([[0, 0], [0, 10], [40, 0], [40, 10]])[truth] + rng.normal(size=(32, 2))
    ancestors = GROUPINGS[method](distances_of(points))
    assert partition(ancestors[:, 3]) == partition(truth)
    assert partition(ancestors[:, 4]) == partition(truth // 2)


@given(seed=st.integers(0, 1000))
def test_bottom_up_takes_the_closest_pair_each_time(seed):
    distances = distances_of(np.random.default_rng(seed).normal(size=(16, 3)))
    nodes = [[leaf] for leaf in range(16)]
    for column in bottom_up(distances).T[1:]:
        parents = []
        while nodes:
            pairs = [(distances[np.ix_(a, b)].mean(), a, b) for a in nodes for b in nodes if a < b]
            _, a, b = min(pairs)
            parents.append(a + b)
            nodes = [node for node in nodes if node not in (a, b)]
        nodes = parents
        assert partition(column) == set(map(frozenset, nodes))
