"""The distance between two mixtures: each Gaussian finds its nearest in the other model.

    D(A, B) = (Σ_i w_i min_j d_ij + Σ_j w_j min_i d_ij) / (Σ_i w_i + Σ_j w_j)

where d is the symmetric Kullback-Leibler divergence, KL(i‖j) + KL(j‖i), and each model's weights sum to one.

The distances within a set are kept as a packed lower triangle: (1, 0), (2, 0), (2, 1), (3, 0) and so on. A new
model's distances go on the end, and those before them never move.
"""

import numpy as np

from twowire.cohort_tree.stack import GmmStack
from twowire.types import Array

_ROWS, _COLUMNS = 256, 16  # models on each side of one matrix product


def between(first: GmmStack, second: GmmStack) -> Array:
    """Return the distance from each model of one stack to each of the other, (N1, N2)."""
    # The log-determinants of the two divergences cancel, which leaves d_ij = -E_i[exponent_j] - E_j[exponent_i] - D.
    left = -np.concatenate([first.moments(), first.exponents()], axis=-1)
    result = np.empty((len(first), len(second)), dtype=np.float32)
    for start in range(0, len(second), _COLUMNS):
        block = second[start : start + _COLUMNS]
        right = np.concatenate([block.exponents(), block.moments()], axis=-1)
        for row in range(0, len(first), _COLUMNS):
            rows = slice(row, row + _COLUMNS)
            result[rows, start : start + _COLUMNS] = _nearest(left[rows], first.weights[rows], right, block.weights)
    return np.maximum(result - first.means.shape[-1], 0)


def _nearest(left: Array, left_weights: Array, right: Array, right_weights: Array) -> Array:
    """Average the smallest products of the Gaussians of left (A, C, K) with those of right (B, C, K), (A, B)."""
    # Gaussians vary slowest, so that both minima run over long contiguous rows.
    left, right = left.transpose(1, 0, 2), right.transpose(1, 0, 2)
    products = left.reshape(-1, left.shape[-1]) @ right.reshape(-1, right.shape[-1]).T
    products = products.reshape(*left.shape[:2], *right.shape[:2])
    forward = np.einsum("iab,ai->ab", products.min(axis=2), left_weights)
    backward = np.einsum("ajb,bj->ab", products.min(axis=0), right_weights)
    return (forward + backward) / 2


def extend(triangle: Array, models: GmmStack, known: int) -> Array:
    """Return the packed distances of all the models, given those of the first `known`, which are not recomputed."""
    pieces = [triangle]
    for start in range(known, len(models), _ROWS):
        block = between(models[start : start + _ROWS], models[: start + _ROWS])
        pieces += [row[:length] for length, row in enumerate(block, start)]
    return np.concatenate(pieces)


def within(models: GmmStack) -> Array:
    """Return the distances within one set, (N, N), exactly symmetric."""
    return unpack(extend(np.empty(0, dtype=np.float32), models, 0), np.arange(len(models)))


def to_others(triangle: Array, model: int, others: Array) -> Array:
    """Return the distances from one model to others, (M,)."""
    later, earlier = np.maximum(model, others), np.minimum(model, others)
    return triangle[later * (later - 1) // 2 + earlier]


def select(triangle: Array, members: Array) -> Array:
    """Return the packed distances among some of the models."""
    rows = [to_others(triangle, member, members[:position]) for position, member in enumerate(members)]
    return np.concatenate([triangle[:0], *rows])


def unpack(triangle: Array, members: Array) -> Array:
    """Return the distances among some of the models, as a square, (M, M)."""
    square = np.zeros((len(members), len(members)), dtype=np.float32)
    for position, member in enumerate(members):
        square[position, :position] = to_others(triangle, member, members[:position])
    return square + square.T
