import numpy as np
from helpers.mixtures import random_stack, sample, single

from twowire.cohort_tree import distance
from twowire.cohort_tree.summary import summarise


def divergence(a, i, b, j):
    ratio = a.variances[i] / b.variances[j]
    return 0.5 * np.sum(ratio + (a.means[i] - b.means[j]) ** 2 / b.variances[j] - 1 - np.log(ratio))


def naive_distance(a, b):
    d = np.array([[divergence(a, i, b, j) + divergence(b, j, a, i) for j in range(3)] for i in range(3)])
    return (a.weights @ d.min(axis=1) + b.weights @ d.min(axis=0)) / (a.weights.sum() + b.weights.sum())


def test_distance_is_the_formula():
    first, second = random_stack(18), random_stack(19, seed=1)
    expected = [[naive_distance(single(first, a), single(second, b)) for b in range(19)] for a in range(18)]
    np.testing.assert_allclose(distance.between(first, second), expected, rtol=1e-3)
    np.testing.assert_allclose(np.diag(distance.between(first, first)), 0, atol=1e-3)


def test_packed_distances_extend_and_select():
    models = random_stack(300)
    square = distance.between(models, models)
    old = distance.extend(np.empty(0, np.float32), models[:20], 0)
    triangle = distance.extend(old, models, 20)
    np.testing.assert_allclose(triangle, square[np.tril_indices(300, -1)], rtol=1e-3)
    members = np.array([2, 19, 20, 299])
    np.testing.assert_allclose(distance.unpack(triangle, members), square[np.ix_(members, members)], atol=1e-2)
    np.testing.assert_array_equal(
        distance.select(triangle, members), distance.unpack(triangle, members)[np.tril_indices(4, -1)]
    )


def test_a_stack_scores_as_its_models_do():
    models = random_stack(500)
    frames = sample(models, 7)
    expected = [single(models, number).log_likelihoods(frames).mean() for number in range(500)]
    np.testing.assert_allclose(models.average_log_likelihoods(frames), expected, rtol=1e-4)


def test_a_summary_keeps_the_moments_of_the_pool():
    children, sizes = random_stack(3), np.array([4, 4, 7])
    summary = summarise(children, sizes)
    pooled = np.einsum("n,nc,nck->k", sizes / 15, children.weights, children.moments())
    assert summary.means.shape == (1, 3, 5)
    np.testing.assert_allclose(summary.weights[0] @ summary.moments()[0], pooled, atol=1e-3)
