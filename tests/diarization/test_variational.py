from itertools import islice, product

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from twowire.diarization.clustering import cluster
from twowire.diarization.variational import Evidence, infer_speakers, iterate
from twowire.ivector import packed


def sample(labels, rng, rank=12, strength=4.0):
    """Evidence drawn from the model itself: b ~ N(P y, P)."""
    ivectors = rng.normal(size=(max(labels) + 1, rank))
    roots = rng.normal(size=(len(labels), rank, 2 * rank)) * (strength / (2 * rank)) ** 0.5
    precisions = roots @ roots.mT
    linear = np.einsum("mij,mj->mi", precisions, ivectors[labels]) + np.einsum(
        "mij,mj->mi", roots, rng.normal(size=(len(labels), 2 * rank))
    )
    return Evidence(linear.astype(np.float32), packed.pack(precisions).astype(np.float32))


def turns(shares, count, rng):
    return np.repeat(rng.choice(len(shares), count, p=shares), rng.integers(1, 6, count))


def agree(labels, fit):
    """Whether the fit groups all but a few segments as the labels do."""
    table = np.eye(max(labels) + 1)[labels].T @ fit.responsibilities
    return table.shape[0] == table.shape[1] and min(table.max(0).sum(), table.max(1).sum()) > 0.97 * len(labels)


def test_a_speakers_likelihood_is_the_gaussian_integral():
    evidence = sample([0], np.random.default_rng(0))
    b, p = evidence.linear[0].astype(float), packed.unpack(evidence.precisions[0]).astype(float)
    # b ~ N(0, P + P P) once y is integrated out, and N(0, P) at y = 0, which is where the constant is set.
    ratio = multivariate_normal(cov=p + p @ p).logpdf(b) - multivariate_normal(cov=p).logpdf(b)
    speakers = infer_speakers(evidence)
    assert speakers.log_likelihoods[0] == pytest.approx(ratio, rel=1e-4)
    assert speakers.means[0] == pytest.approx(np.linalg.solve(np.eye(12) + p, b), abs=1e-4)


@pytest.mark.parametrize(("seed", "speakers"), list(product(range(4), [2, 3, 5])))
def test_the_bound_never_falls(seed, speakers):
    rng = np.random.default_rng(seed)
    labels = turns([0.5, 0.3, 0.2], 20, rng)
    fits = iterate(sample(labels, rng, strength=0.5), rng.dirichlet(np.ones(speakers), len(labels)))
    bounds = [fit.bound for fit in islice(fits, 25)]
    assert np.diff(bounds).min() > -1e-3 and bounds[-1] > bounds[0] + 1


def test_the_bound_lies_just_under_the_sum_over_all_assignments():
    rng = np.random.default_rng(1)
    labels = [0, 0, 1, 0, 1, 1, 0]
    evidence = sample(labels, rng)
    fit = next(islice(iterate(evidence, np.eye(2)[labels]), 20, None))
    log_priors = np.log(fit.responsibilities.mean(axis=0))
    exact = logsumexp(
        [
            infer_speakers(evidence.pool(np.eye(2)[list(choice)])).log_likelihoods.sum()
            + log_priors[list(choice)].sum()
            for choice in product(range(2), repeat=len(labels))
        ]
    )
    assert exact - np.log(2) - 0.5 < fit.bound < exact  # the speakers can be named in two ways


@pytest.mark.parametrize("shares", [[1], [0.5, 0.5], [0.85, 0.15], [0.4, 0.3, 0.3], [0.25] * 4])
@pytest.mark.parametrize("count", [30, 1000])
def test_speakers_are_counted_in_short_and_long_calls(shares, count):
    rng = np.random.default_rng(2)
    labels = turns(shares, count, rng)
    assert agree(labels, cluster(sample(labels, rng, rank=30), np.ones(len(labels)), None))


def test_a_given_number_of_speakers_is_used_even_for_voices_too_alike_to_count():
    rng = np.random.default_rng(3)
    labels = turns([0.5, 0.5], 100, rng)
    evidence, seconds = sample(labels, rng, strength=2), np.full(len(labels), 20.0)
    assert cluster(evidence, seconds, None).responsibilities.shape[1] == 1
    assert agree(labels, cluster(evidence, seconds, 2))
    assert cluster(evidence, seconds, 1).responsibilities.shape[1] == 1


@pytest.mark.parametrize("segments", [1, 2, 3])
@pytest.mark.parametrize("num_speakers", [None, 5])
def test_too_few_segments_give_finite_results(segments, num_speakers):
    fit = cluster(sample([0] * segments, np.random.default_rng(4)), np.ones(segments), num_speakers)
    assert np.isfinite(fit.speakers.means).all() and len(fit.speakers.means) <= segments
