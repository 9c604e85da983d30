"""Fitting the model to an archive without labels: link a sample's sides into voices, learn from those, and repeat."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from twowire.backend.verifier import USUAL_SPREAD, Verifier
from twowire.collection.background import Background, join
from twowire.collection.linking import link
from twowire.collection.model import ENOUGH_VOICES, Collection
from twowire.enrollment.sides import Block
from twowire.types import Array

SAMPLE_CALLS = 400
SEPARATION = 7.0  # prior: one person's similarity to themselves, in standard deviations of strangers'
PRIOR_WEIGHT = 10.0  # the prior counts as this many pairs of strangers, and as this many recurring voices
ROUNDS = 2
MOST_OF_THE_MEAN = 0.1  # one voice counts in the archive's mean as no more than this share of the sides
MOST_BASELINE = 0.98  # keeps identical vectors from dividing by zero
COPY_COSINE = 0.99  # two sides this alike are the same speech


def draw_sample(blocks: Iterable[Block]) -> tuple[Block, int]:
    """Return some of the calls, each once, and how many there were. The draw depends only on their vectors."""
    held, count = list[Block](), 0
    for block in blocks:
        count, both = count + len(block.sizes), Block.join([*held, block])
        places = both.vectors[:, :32].astype(np.float64) @ np.random.default_rng(0).random(32)[: both.vectors.shape[1]]
        lots = np.add.reduceat(places, np.cumsum(both.sizes) - both.sizes).round(9) * 100 % 1
        held = [both.take(np.unique(lots, return_index=True)[1][:SAMPLE_CALLS])]
    return held[0].with_precision(np.float32), count


def fit(verifier: Verifier, blocks: Iterable[Block], most_of_the_mean: float = MOST_OF_THE_MEAN) -> Collection:
    """Learn the model of the calls in one or more blocks. If they have too few voices, the prior stands."""
    sample, calls = draw_sample(blocks)
    views, owners = verifier.views(sample.vectors), np.repeat(np.arange(len(sample.sizes)), sample.sizes)
    units, _ = join(views, (), verifier.weights)
    cosines = units @ units.T
    model = prior = replace(_prior(verifier, sample, cosines), calls=calls)
    if not sample.has_partners:  # the least alike pairs are then the likeliest to be strangers
        lowest = float(np.quantile(cosines, NormalDist().cdf(-1)))
        model = replace(prior, baseline=min(lowest + prior.spread * (1 - lowest), MOST_BASELINE))
    for _ in range(ROUNDS):
        labels = link(model, model.describe(sample, views), owners).labels
        if len(set(labels)) < ENOUGH_VOICES:
            return replace(prior, labels=labels)
        model = _learn(prior, views, labels, max(most_of_the_mean * len(labels), 1))
    return model


def _prior(verifier: Verifier, calls: Block, cosines: Array) -> Collection:
    """Return the starting model: the system's own figures, corrected by the pairs of sides that must be strangers.

    Two sides of one call are strangers. Between two calls, a shared speaker would give the closest pair of sides.
    `cosines` (N, N) are those between all the sides.
    """
    baseline, spread = verifier.usual_baseline, verifier.view_spread
    level = SEPARATION * min(spread, USUAL_SPREAD)
    if calls.has_partners:
        closest = np.maximum.reduceat(cosines, np.cumsum(calls.sizes) - calls.sizes, axis=1)
        is_closest = cosines == closest.repeat(calls.sizes, axis=1)
        if len(strangers := cosines[np.triu(~(is_closest & is_closest.T), 1)]):
            # The baseline's prior has mean 0, and the usual baseline as its standard deviation.
            baseline = float(np.clip(strangers.sum() / (len(strangers) + (spread / baseline) ** 2), 0, MOST_BASELINE))
            squares = np.sum((strangers - baseline) ** 2) / (1 - baseline) ** 2
            spread = float(np.sqrt((squares + PRIOR_WEIGHT * spread**2) / (len(strangers) + PRIOR_WEIGHT)))
    return Collection(
        verifier, calls, len(calls.sizes), np.arange(len(calls.seconds)), (), 1.0, baseline, spread, level
    )


def _learn(prior: Collection, views: Sequence[Array], labels: Array, most_sides: float) -> Collection:
    """Learn from the voice (N,) of each side.

    In the background, a voice counts as no more than `most_sides`. Among the strangers, all voices count alike.
    """
    weights = 1 / np.bincount(labels)[labels]
    shares = np.minimum(weights * most_sides, 1).astype(np.float32)
    background = [Background.fit(view, shares, labels) for view in views]
    usual_left = np.average(join(views, background, prior.verifier.weights)[1], weights=weights)
    model = replace(prior, labels=labels, background=background, usual_left=float(usual_left))
    sides, (one, other) = model.describe(prior.sample, views), np.triu_indices(len(labels), 1)
    cosines, pairs = (sides.vectors @ sides.vectors.T)[one, other], weights[one] * weights[other]
    strangers = pairs * (labels[one] != labels[other])
    model = replace(model, baseline=min(float(np.average(cosines, weights=strangers)), MOST_BASELINE))
    observed, _, expected = model.likeness(cosines, sides.stats.take(one), sides.stats.take(other))

    # A quantile, unlike a variance, is hardly raised by the pairs of one person that were not linked.
    spread = np.quantile(observed, NormalDist().cdf(1), weights=strangers, method="inverted_cdf")
    squares = spread**2 * strangers.sum() * (1 + PRIOR_WEIGHT / 2 / model.voices)  # unsampled voices spread more
    variance = (squares + PRIOR_WEIGHT * prior.spread**2) / (strangers.sum() + PRIOR_WEIGHT)
    targets = 2 * (pairs - strangers) * (cosines < COPY_COSINE)
    seen, foreseen = (targets @ each + PRIOR_WEIGHT * prior.level for each in (observed, expected))
    return replace(model, spread=float(np.sqrt(variance)), level=float(prior.level * seen / foreseen))
