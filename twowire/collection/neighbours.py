"""The pairs of sides that are worth scoring, without a matrix of all pairs."""

import numpy as np

from twowire.types import Array

NEIGHBOURS = 16
EXACT_UP_TO = 10_000  # sides
LIST_SIZE, LISTS_SEARCHED = 500, 64  # of a larger archive, each side is compared with so many sides in so many lists
_ROWS, _PRODUCTS = 8192, 1 << 24  # at a time


def near_pairs(units: Array) -> Array:
    """Return pairs (2, n) of rows: each of some unit vectors (N, k) with its nearest others."""
    if len(units) <= EXACT_UP_TO:
        return pairs_near(units, np.arange(len(units)))
    nearest = _roughly(units, NEIGHBOURS + 1)
    pairs = np.stack([np.arange(len(units)).repeat(NEIGHBOURS + 1), nearest.ravel()])
    return pairs[:, pairs[1] >= 0]


def pairs_near(units: Array, rows: Array) -> Array:
    """As `near_pairs`, but exactly, and only for some `rows`."""
    count, step = min(NEIGHBOURS + 1, len(units)), max(_PRODUCTS // len(units), 1)
    products = (units[rows[at : at + step]] @ units.T for at in range(0, len(rows), step))
    nearest = [np.argpartition(each, -count, axis=1)[:, -count:].ravel() for each in products]
    return np.stack([rows.repeat(count), np.concatenate([rows[:0], *nearest])])


def _roughly(units: Array, count: int) -> Array:
    """An inverted file of vectors, coded with half a bit a dimension. The work for a side hardly grows with N."""
    import faiss  # slow to import, and only a large archive needs it

    units = np.pad(units, ((0, 0), (0, -units.shape[1] % 16))) if units.shape[1] % 16 else units
    lists, dim = len(units) // LIST_SIZE, units.shape[1]
    index = faiss.index_factory(dim, f"IVF{lists},PQ{dim // 8}x4fs", faiss.METRIC_INNER_PRODUCT)
    index.train(units[np.random.default_rng(0).permutation(len(units))[: max(40 * lists, 1000)]])
    index.add(units)
    faiss.extract_index_ivf(index).nprobe = LISTS_SEARCHED
    return np.vstack([index.search(units[at : at + _ROWS], count)[1] for at in range(0, len(units), _ROWS)])
