"""The two ways of arranging models into a tree (section 4 of the paper), given the distances between them.

Both return the tree as a table of ancestors, (N, D + 1): entry (i, d) numbers the node d levels above leaf i, so
column 0 is the leaves themselves and column D the root. Level d has N // 2**d nodes, each with at least 2**d and
fewer than 2**(d + 1) leaves: that is what keeps a cohort's size the same in a tree of any size.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np
import scipy

from twowire.types import Array

Method = Literal["bottom-up", "top-down"]

_SPLIT_ITERATIONS = 10


def bottom_up(distances: Array) -> Array:
    """Pair the closest nodes, level by level. Two nodes are as far apart as their leaves are on average."""
    columns = [np.arange(len(distances))]
    while len(distances) > 1:
        parents = _pair_closest(distances)
        columns.append(parents[columns[-1]])
        sizes = np.bincount(columns[-2])
        shares = (sizes / np.bincount(parents, sizes)[parents]).astype(distances.dtype)
        average = scipy.sparse.csr_array((shares, (parents, np.arange(len(parents)))))
        distances = average @ (average @ distances).T
        distances = (distances + distances.T) / 2
    return np.stack(columns, axis=1)


def _pair_closest(distances: Array) -> Array:
    """Return each node's parent: the closest two pair off, then the closest two of the rest, and so on.

    Two nodes that are each other's nearest pair off whatever the others do, so a round takes all such couples at
    once. An odd node out joins the pair that is nearest to it.
    """
    remaining = distances.copy()
    np.fill_diagonal(remaining, np.inf)
    partner = remaining.argmin(axis=1)
    single = np.ones(len(distances), dtype=bool)
    nodes = np.arange(len(distances))
    while single.sum() > 1:
        single &= partner[partner] != nodes
        unpaired = np.flatnonzero(single & ~single[partner])
        partner[unpaired] = np.where(single, remaining[unpaired], np.inf).argmin(axis=1)
    eldest = np.minimum(nodes, partner)
    for odd in np.flatnonzero(single):
        eldest[odd] = eldest[np.where(single, np.inf, distances[odd] + distances[odd, partner]).argmin()]
    return np.unique(eldest, return_inverse=True)[1]


def top_down(distances: Array) -> Array:
    """Split the whole set into two tight groups, then each of those, down to single models."""
    count = len(distances)
    levels = np.arange(count.bit_length())
    # The shape comes first: leaves stand in a row, and the last node of each level takes those left over.
    shape = np.minimum(np.arange(count)[:, None] >> levels, (count >> levels) - 1)
    row = np.arange(count)
    for level in reversed(levels[:-1]):
        for node in range((count >> level) - 1):
            start = node << level
            end = np.searchsorted(shape[:, level + 1], shape[start, level + 1], side="right")
            unplaced = row[start:end]  # this node's leaves, and those of its younger siblings
            if len(unplaced) > 1 << level:
                unplaced[:] = unplaced[_split(distances[np.ix_(unplaced, unplaced)], 1 << level)]
    return shape[np.argsort(row)]


def _split(distances: Array, size: int) -> Array:
    """Order the models so that the first `size` form one group and the rest another: two-means with fixed sizes."""
    outlier = distances.sum(axis=1).argmax()
    order = np.argsort(distances[outlier] - distances[distances[outlier].argmax()], kind="stable")
    for _ in range(_SPLIT_ITERATIONS):
        contrast = np.full(len(order), -1 / (len(order) - size), dtype=distances.dtype)
        contrast[order[:size]] = 1 / size
        order = np.argsort(distances @ contrast, kind="stable")
        if (contrast[order[:size]] > 0).all():
            break
    return order


GROUPINGS: dict[Method, Callable[[Array], Array]] = {"bottom-up": bottom_up, "top-down": top_down}
