"""Small random speaker models in groups, and frames drawn from them."""

import numpy as np

from twowire.cohort_tree.stack import GmmStack
from twowire.gmm.model import DiagGmm


def random_stack(count, seed=0, groups=4, num_gauss=3, dim=5):
    """Model i belongs to group i % groups, and lies nearer to its own group than to any other."""
    shared = np.random.default_rng(0).normal(0, 3, (groups, num_gauss, dim))
    rng = np.random.default_rng([1, seed])
    means = shared[np.arange(count) % groups] + rng.normal(0, 0.5, (count, num_gauss, dim))
    weights = rng.dirichlet(np.full(num_gauss, 20), count)
    return GmmStack(*(array.astype(np.float32) for array in (weights, means, rng.uniform(0.7, 1.4, means.shape))))


def names(count, prefix="s"):
    return [f"{prefix}{number:04d}" for number in range(count)]


def single(stack, number):
    return DiagGmm(stack.weights[number], stack.means[number], stack.variances[number])


def sample(stack, number, count=200):
    rng, gmm = np.random.default_rng(number), single(stack, number)
    chosen = rng.choice(gmm.num_gauss, count, p=gmm.weights / gmm.weights.sum(dtype=float))
    return rng.normal(gmm.means[chosen], np.sqrt(gmm.variances[chosen])).astype(np.float32)
