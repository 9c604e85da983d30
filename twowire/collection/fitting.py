"""Fitting the model to an archive without labels: link a sample's sides into voices, learn from those, and repeat."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from twowire.backend.verifier import USUAL_SPREAD, Verifier
from twowire.collection.linking import link
from twowire.collection.model import ENOUGH_VOICES, Collection
from twowire.collection.space import SharedAxes, join
from twowire.enrollment.sides import Block
from twowire.types import Array

SAMPLE_CALLS = 400
SEPARATION = 7.0  # prior: one person's similarity to themselves, in standard deviations of strangers'
PRIOR_WEIGHT = 10.0  # the prior counts as this many pairs of strangers, and as this many recurring voices
# How many axes each round may remove. Removing all at once could remove the direction of a person whose sides are not
# yet linked.
AXES_IN_ROUNDS = (1, 2, 100)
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


def fit(verifier: Verifier, blocks: Iterable[Block]) -> Collection:
    """Learn the model of the calls in one or more blocks. If they have too few voices, the prior stands."""
    sample, calls = draw_sample(blocks)
    views, owners = verifier.views(sample.vectors), np.repeat(np.arange(len(sample.sizes)), sample.sizes)
    units, _ = join(views, (), verifier.weights)
    cosines = units @ units.T
    model = prior = replace(_prior(verifier, sample, cosines), calls=calls)
    if not sample.has_partners:  # the least alike pairs are then the likeliest to be strangers
        lowest = float(np.quantile(cosines, NormalDist().cdf(-1)))
        model = replace(prior, baseline=min(lowest + prior.spread * (1 - lowest), MOST_BASELINE))
    for most_axes in AXES_IN_ROUNDS:
        labels = link(model, model.describe(sample, views), owners).labels
        if len(set(labels)) < ENOUGH_VOICES:
            return replace(prior, labels=labels)
        model = _learn(prior, views, labels, most_axes)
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


def _learn(prior: Collection, views: Sequence[Array], labels: Array, most_axes: int) -> Collection:
    """Learn from the voice (N,) of each side. Every voice counts alike, however many sides it has."""
    weights = 1 / np.bincount(labels)[labels]
    pairs, same = np.triu(np.outer(weights, weights), 1), labels[:, None] == labels
    shared = [SharedAxes.fit(view, weights, most_axes) for view in views]
    units, left = join(views, shared, prior.verifier.weights)
    cosines, strangers = units @ units.T, pairs * ~same
    baseline, usual_left = np.average(cosines, weights=strangers), np.average(left, weights=weights)
    model = replace(
        prior, labels=labels, shared=shared, usual_left=float(usual_left), baseline=min(float(baseline), MOST_BASELINE)
    )

    stats = model.describe(prior.sample, views).stats
    observed, _, expected = model.likeness(cosines, stats.take(np.s_[:, None]), stats)
    # Damage lowers similarity, so the spread of the undamaged sides would be underestimated.
    if not prior.sample.is_mostly_poor:
        strangers = strangers * np.outer(~prior.sample.is_poor, ~prior.sample.is_poor)
    # Only strangers with high similarity cause false alarms, so fit the upper half. Voices that were not in the sample
    # spread more.
    squares = 2 * np.sum(strangers * np.maximum(observed, 0) ** 2) * (1 + PRIOR_WEIGHT / 2 / model.voices)
    variance = (squares + PRIOR_WEIGHT * prior.spread**2) / (strangers.sum() + PRIOR_WEIGHT)
    targets = 2 * pairs * same * (cosines < COPY_COSINE)
    seen, foreseen = (np.sum(targets * each) + PRIOR_WEIGHT * prior.level for each in (observed, expected))
    return replace(model, spread=float(np.sqrt(variance)), level=float(prior.level * seen / foreseen))
