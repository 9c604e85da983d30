"""Group unit vectors by speaker: split a group in two for as long as the halves are different people."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from twowire.diarization.clustering import FURTHER_SECONDS, MAX_SPEAKERS
from twowire.features.embedder import unit
from twowire.types import Array

USUAL_SPEAKER, FURTHER_SPEAKER = 1 / 2, 3 / 4  # the separations needed, as shares of the distance to a stranger
POSSIBLE_SPEAKER = 1 / 3
USUAL_SECONDS = 1.5  # the least speech of a speaker who is expected
MAX_ROUNDS = 20


def count_speakers(vectors: Array, seconds: Array, stranger: float, usual: int) -> Array:
    """Return labels (N,) for as many speakers as can be told apart, where a `stranger` lies at that cosine distance.

    Up to the `usual` number, two groups need only be more like strangers than like one voice.
    """
    finer = islice(groupings(vectors, seconds), MAX_SPEAKERS)
    speakers = next(finer)
    for count, labels in enumerate(finer, 2):
        share, least = (USUAL_SPEAKER, USUAL_SECONDS) if count <= usual else (FURTHER_SPEAKER, FURTHER_SECONDS)
        if separation(vectors, seconds, labels) < share * stranger or np.bincount(labels, seconds).min() < least:
            break
        speakers = labels
    return speakers


def may_be_two(vectors: Array, seconds: Array, stranger: float) -> bool:
    """Whether vectors that `count_speakers` took for one speaker's vary enough to ask the i-vector diarizer too."""
    halves = list(islice(groupings(vectors, seconds), 1, 2))
    return bool(halves) and separation(vectors, seconds, halves[0]) > POSSIBLE_SPEAKER * stranger


def groupings(vectors: Array, seconds: Array) -> Iterator[Array]:
    """Yield labels (N,) for vectors (N, D) in one group, then two, and so on while any group can be split."""
    weighted, labels = vectors * seconds[:, None], np.zeros(len(vectors), dtype=int)
    yield labels
    while candidates := [_settle(weighted, start) for start in _splits(vectors, seconds, labels)]:
        labels = max(candidates, key=lambda each: np.linalg.norm(_sums(weighted, each), axis=1).sum())
        yield labels


def separation(vectors: Array, seconds: Array, labels: Array) -> float:
    """Return the cosine distance between the two nearest groups, as it would be if each had endless speech.

    Noise lowers the mean cosine between two groups as it lowers that within each, so dividing by those removes it.
    """
    sums, totals = _sums(vectors * seconds[:, None], labels), np.bincount(labels, seconds)
    own = np.diag(np.bincount(labels, seconds**2))  # each vector with itself
    products, pairs = sums @ sums.T - own, np.outer(totals, totals) - own
    several = np.bincount(labels) > 1
    within = np.full(len(totals), np.trace(products) / np.trace(pairs) if several.any() else 1.0)
    within[several] = np.diag(products)[several] / np.diag(pairs)[several]
    first, second = np.triu_indices(len(totals), 1)
    scale = np.sqrt(np.maximum(within, 1e-6))
    return float(1 - np.max(products[first, second] / pairs[first, second] / (scale[first] * scale[second])))


def leanings(vectors: Array, seconds: Array, labels: Array) -> Array:
    """Return how clearly each vector belongs to its group, (N, groups).

    That is its cosine to its own group less that to the next nearest, divided by the mean of those margins.
    """
    own = np.eye(labels.max() + 1)[labels]
    cosines = vectors @ unit(_sums(vectors * seconds[:, None], labels)).T
    leads = np.maximum(np.sum(cosines * own, axis=1) - np.max(cosines - 2 * own, axis=1), 1e-6)
    return own * leads[:, None] / np.average(leads, weights=seconds)


def _splits(vectors: Array, seconds: Array, labels: Array) -> Iterator[Array]:
    """Yield labels with one more group, made by cutting a group across one of its two main axes."""
    for group in range(labels.max(initial=-1) + 1):
        own = np.flatnonzero(labels == group)
        offsets = vectors[own] - np.average(vectors[own], axis=0, weights=seconds[own])
        for axis in np.linalg.svd(offsets * seconds[own, None], full_matrices=False).Vh[:2]:
            if 0 < len(leaving := own[offsets @ axis > 0]) < len(own):
                split = labels.copy()
                split[leaving] = labels.max() + 1
                yield split


def _settle(weighted: Array, labels: Array) -> Array:
    """Spherical k-means, stopped short of emptying a group."""
    for _ in range(MAX_ROUNDS):
        nearest = np.argmax(weighted @ unit(_sums(weighted, labels)).T, axis=1)
        if np.array_equal(nearest, labels) or len(np.unique(nearest)) <= labels.max():
            break
        labels = nearest
    return labels


def _sums(weighted: Array, labels: Array) -> Array:
    return np.eye(labels.max() + 1)[labels].T @ weighted
