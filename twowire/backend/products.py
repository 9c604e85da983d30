"""Trial scores that are inner products, as those of cosine scoring and Gaussian PLDA are."""

import numpy as np

from twowire.backend.base import Scorer
from twowire.types import Array

# A matrix product is about this many times faster, per pair, than fetching two rows and multiplying them.
MATRIX_PRODUCT_GAIN = 16
PAIRS_IN_CACHE = 256


def product_scorer(left: Array, right: Array) -> Scorer:
    """Return the scorer of trial (i, j) by the inner product of `left[i]` and `right[j]`, from (M, k) and (T, k)."""

    def score(rows: Array, columns: Array) -> Array:
        used_rows, row_places = _compact(rows, len(left))
        used_columns, column_places = _compact(columns, len(right))
        if len(used_rows) * len(used_columns) <= MATRIX_PRODUCT_GAIN * len(rows):
            # Copying nearly all the tests, for the few models of one block of trials, costs more than the product.
            if 2 * len(used_columns) > len(right):
                return (left[used_rows] @ right.T)[row_places, columns]
            return (left[used_rows] @ right[used_columns].T)[row_places, column_places]
        scores = np.empty(len(rows))
        for start in range(0, len(rows), PAIRS_IN_CACHE):
            block = slice(start, start + PAIRS_IN_CACHE)
            scores[block] = np.vecdot(left[rows[block]], right[columns[block]])
        return scores

    return score


def _compact(numbers: Array, limit: int) -> tuple[Array, Array]:
    """Return the distinct numbers and each number's place among them, without the sort of `np.unique`."""
    used = np.bincount(numbers, minlength=limit) > 0
    return np.flatnonzero(used), (np.cumsum(used) - 1)[numbers]
