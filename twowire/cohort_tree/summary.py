"""The mixture at an inner node of the tree: its children's Gaussians, reduced to the number that a leaf has."""

import numpy as np

from twowire.cohort_tree.stack import GmmStack
from twowire.types import Array

_ITERATIONS = 3
_INERTIA = 1e-6  # weight that a Gaussian gives its own last value, so that one with no members stays defined


def summarise(children: GmmStack, sizes: Array) -> GmmStack:
    """Return one mixture close to the pool of the children, which hold `sizes` (K,) leaves each.

    This is k-means over Gaussians: each joins the centre that it diverges from least, and a centre takes the mean
    and variance of its members together. The pool's own mean and variance are therefore kept.
    """
    dim = children.means.shape[-1]
    moments = children.moments().reshape(-1, 2 * dim + 1).astype(np.float64)
    weighted = moments * (children.weights * (sizes / sizes.sum())[:, None]).reshape(-1, 1)
    summary = children[:1]
    for _ in range(_ITERATIONS):
        nearest = (moments @ summary.exponents()[0].T + summary.log_normalisers()).argmax(axis=1)
        members = nearest == np.arange(summary.weights.size)[:, None]
        totals = members @ weighted + _INERTIA * summary.moments()
        means, squares = np.split(totals[..., :-1] / totals[..., -1:], 2, axis=-1)
        weights = totals[..., -1] / totals[..., -1].sum()
        variances = np.maximum(squares - means**2, children.variances.min(axis=(0, 1)))  # less only by rounding
        summary = GmmStack(*(array.astype(np.float32) for array in (weights, means, variances)))
    return summary
