"""Grouping the sides that share a voice, with no enrolment (eq. 8).

Each side starts as a voice of its own. In every round, a voice joins the neighbour that it is most like, if the two are
likely to be one person. Joined voices are better known, so they can draw in sides that no single one could.
"""

from typing import NamedTuple

import numpy as np

from twowire.collection.model import Collection, VoiceSums
from twowire.collection.neighbours import near_pairs
from twowire.enrollment.sides import places
from twowire.types import Array

SHARED_CALLS = 0.25  # voices that both speak in more than this share of the smaller one's calls are two people
_PAIRS_IN_CACHE, _LARGE_GROUP = 256, 64


class Groups(NamedTuple):
    """Each side's voice (N,), named by one of its sides, and the ratio (N,) at which it first joined another."""

    labels: Array
    scores: Array


def link(
    model: Collection, sides: VoiceSums, calls: Array, odds: float = 1.0, *, one_in: int = 0, pairs: Array | None = None
) -> Groups:
    """Group N sides, given each one's call (N,). `sides` is overwritten with each voice, in its label's row.

    Two voices join at these `odds` of being one person. The prior odds are 1 to the number of voices, or 1 to `one_in`
    if that is given. Only the given `pairs` (2, n) are tried, or else each side's nearest.
    """
    groups = Groups(np.arange(len(calls)), np.zeros(len(calls)))
    pairs = _distinct(near_pairs(sides.vectors) if pairs is None else pairs, len(calls))[0]
    products = _products(sides.vectors, pairs)
    while pairs.size:
        stats = sides.stats
        one, other = stats.take(pairs[0]), stats.take(pairs[1])
        ratios = model.ratios(products, one, other)
        voices = one_in or np.count_nonzero(groups.labels == np.arange(len(calls)))
        likely = np.flatnonzero(ratios > np.log(odds * voices))
        meetings = _meetings(groups.labels, calls, pairs[:, likely])
        likely = likely[meetings <= SHARED_CALLS * np.minimum(one.sides, other.sides)[likely]]
        if not len(likely):
            break
        guests, hosts, scores = _moves(pairs[:, likely], ratios[likely], sides.sides, calls)
        for joining in guests, hosts:
            is_new = sides.sides[joining] == 1
            groups.scores[joining[is_new]] = scores[is_new]
        for guest, host in zip(guests.tolist(), hosts.tolist(), strict=True):
            for column in sides:
                column[host] += column[guest]
        renamed = np.arange(len(calls))
        renamed[guests] = hosts
        groups.labels[:] = renamed[groups.labels]
        pairs, kept = _distinct(renamed[pairs], len(calls))
        products, stale = products[kept], np.isin(pairs, hosts).any(axis=0)
        products[stale] = _products(sides.vectors, pairs[:, stale])
    return groups


def pairs_within(sides: VoiceSums, groups: Array, calls: Array) -> Array:
    """Return the pairs (2, n) of sides that are in the same one of some `groups` (N,), but not of the `calls` (N,).

    In a large group, a side is paired only with its nearest.
    """
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    is_large = sizes > _LARGE_GROUP
    small = order[~is_large[groups[order]]]
    parts = [small[matching(groups[small], groups[small])]]
    for own in (np.flatnonzero(groups == group) for group in np.flatnonzero(is_large)):
        parts.append(own[near_pairs(sides.vectors[own])])
    pairs = np.hstack(parts)
    return pairs[:, calls[pairs[0]] != calls[pairs[1]]]


def matching(first: Array, second: Array) -> Array:
    """Return every pair of indices (2, n) at which two sorted arrays have equal values."""
    starts, stops = np.searchsorted(second, first), np.searchsorted(second, first, "right")
    counts = stops - starts
    return np.stack([np.arange(len(first)).repeat(counts), starts.repeat(counts) + places(counts)])


def _moves(pairs: Array, ratios: Array, sizes: Array, calls: Array) -> tuple[Array, Array, Array]:
    """Return the voices (n,) that move in this round, those (n,) that they join, and the ratios (n,), the best last.

    Where two voices are each other's best match, the larger stays in place. All voices that match it best join it.
    """
    order = np.argsort(-ratios, kind="stable")
    guests, hosts, ratios = pairs.T[order].ravel(), pairs.T[order, ::-1].ravel(), ratios[order].repeat(2)
    firsts = np.sort(np.unique(guests, return_index=True)[1])
    guests, hosts, ratios = guests[firsts], hosts[firsts], ratios[firsts]
    best = np.full(len(sizes), -1)
    best[guests] = hosts
    rank = sizes.astype(np.int64) * len(sizes) + np.arange(len(sizes))
    moving = np.flatnonzero((best[best[hosts]] == hosts) & (rank[hosts] > rank[best[hosts]]))
    # Two sides of one call must not slip into a voice together.
    moving = moving[np.sort(np.unique(hosts[moving] * (calls.max() + 1) + calls[guests[moving]], return_index=True)[1])]
    return guests[moving[::-1]], hosts[moving[::-1]], ratios[moving[::-1]]


def _meetings(labels: Array, calls: Array, pairs: Array) -> Array:
    """Return in how many calls (n,) both voices of each pair (2, n) speak."""
    order = np.argsort(calls, kind="stable")
    labels, calls, met = labels[order], calls[order], [np.empty(0, np.int64)]
    for step in range(1, np.bincount(calls).max()):
        together = calls[step:] == calls[:-step]
        met.append(_keys(np.stack([labels[step:][together], labels[:-step][together]]), len(labels)))
    keys, wanted = np.sort(np.concatenate(met)), _keys(pairs, len(labels))
    return np.searchsorted(keys, wanted, "right") - np.searchsorted(keys, wanted)


def _distinct(pairs: Array, size: int) -> tuple[Array, Array]:
    """Return each pair (2, n) of two different voices once, and where it was."""
    kept = np.unique(_keys(pairs, size), return_index=True)[1]
    kept = kept[pairs[0, kept] != pairs[1, kept]]
    return pairs[:, kept], kept


def _keys(pairs: Array, size: int) -> Array:
    return pairs.min(axis=0) * size + pairs.max(axis=0)


def _products(vectors: Array, pairs: Array) -> Array:
    products = np.empty(pairs.shape[1], vectors.dtype)
    for at in range(0, len(products), _PAIRS_IN_CACHE):
        one, other = pairs[:, at : at + _PAIRS_IN_CACHE]
        products[at : at + _PAIRS_IN_CACHE] = np.vecdot(vectors[one], vectors[other])
    return products
