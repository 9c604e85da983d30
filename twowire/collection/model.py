"""How alike two voices are in an archive if they are strangers, and if they are one person (eqs. 1-5)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from twowire.backend.verifier import Verifier
from twowire.collection.background import Background, join
from twowire.enrollment.sides import Block
from twowire.types import Array

HALF_SECONDS, FULL_SECONDS = 2.0, 30.0  # of speech, at which a side's reliability is about a half, and is 1
POOR_SHARE = 0.4  # the share of a poor side's variance that is due to damage, and the chance that it hides the voice
OUTSIDER = 1.05  # a side is foreign if it is so many times as far from the archive's mean as usual, in variance
VOICE_SHARE = 0.4  # the share of the variance of strangers' likeness that remains however many sides are averaged
STRANGER_DOF = 24.0  # of the strangers' Student's t, in an archive of very many voices
DAY_SPREAD = 0.14  # by which a person's level varies from one day or line to another
ENOUGH_VOICES = 10  # fewer cannot show what strangers are like


class VoiceSums(NamedTuple):
    """All that the model needs of V voices, as sums over each one's sides.

    `vectors` (V, K) sums their unit vectors, and the rest are (V,). `Collection.describe` explains them.
    """

    vectors: Array
    sides: Array
    reliability: Array
    foreignness: Array

    def take(self, rows: Any) -> "VoiceSums":
        return VoiceSums(*(column[rows] for column in self))

    def joined(self, sizes: Array) -> "VoiceSums":
        """Make one voice of each run of `sizes` (G,) of these."""
        return VoiceSums(*(np.add.reduceat(column, np.cumsum(sizes) - sizes) for column in self))

    def mixed(self, members: Array) -> "VoiceSums":
        """Make one voice of those that each row of a matrix (G, V) marks with 1."""
        return VoiceSums(*(members @ column for column in self))

    @property
    def stats(self) -> "VoiceStats":
        return VoiceStats(np.vecdot(self.vectors, self.vectors), *self[1:])


class VoiceStats(NamedTuple):
    """As `VoiceSums`, with each vector replaced by its squared length: all that a trial needs but the product."""

    squares: Array
    sides: Array
    reliability: Array
    foreignness: Array

    def take(self, rows: Any) -> "VoiceStats":
        return VoiceStats(*(column[rows] for column in self))

    def without(self, part: "VoiceStats", products: Array) -> tuple[Array, "VoiceStats"]:
        """Take a part out of each voice.

        `products` are the inner products of voice and part; those of the rest and the part are returned.
        """
        rest = (whole - own for whole, own in zip(self[1:], part[1:], strict=True))
        return products - part.squares, VoiceStats(self.squares - 2 * products + part.squares, *rest)


class Likeness(NamedTuple):
    """For some trials: the `observed` likeness, its `spread` among strangers, and what is `expected` of one person."""

    observed: Array
    spread: Array
    expected: Array


@dataclass(frozen=True)
class Collection:
    """The model of an archive of so many `calls`, as `fitting.fit` learns it from a `sample` of them.

    `labels` (N,) numbers the voice of each of the sample's sides. Without the `background` of each extractor, a usual
    side has `usual_left` of its variance left, and strangers have the cosine `baseline`. Above that, their likeness has
    the scale `spread`. That of two long sides of one person has the mean `level`.
    """

    verifier: Verifier
    sample: Block
    calls: int
    labels: Array
    background: Sequence[Background]
    usual_left: float
    baseline: float
    spread: float
    level: float

    @cached_property
    def voices(self) -> int:
        return len(np.unique(self.labels))

    @property
    def has_few_voices(self) -> bool:
        return self.voices < ENOUGH_VOICES

    @cached_property
    def sampled(self) -> VoiceSums:
        return self.describe(self.sample.with_precision(np.float64))

    def describe(self, block: Block, views: Sequence[Array] = ()) -> VoiceSums:
        """Return each side of some calls as a voice of its own, given the verifier's `views` if they are at hand.

        A side is less reliable if it is short or poor. It is *foreign* to the degree that it lacks what most of the
        archive's sides share, such as their telephone line or sex. Two foreign sides may then be alike for that reason
        alone.
        """
        units, left = join(views or self.verifier.views(block.vectors), self.background, self.verifier.weights)
        seconds, damage = np.minimum(block.seconds, FULL_SECONDS), POOR_SHARE * block.is_poor
        reliability = seconds / (seconds + HALF_SECONDS) * (1 + HALF_SECONDS / FULL_SECONDS) * (1 - damage)
        foreignness = np.maximum(1 - OUTSIDER * self.usual_left / left, damage)
        columns = np.ones(len(units)), np.sqrt(reliability), np.sqrt(foreignness)
        return VoiceSums(units, *(column.astype(units.dtype) for column in columns))

    def likeness(self, products: Array, one: VoiceStats, other: VoiceStats) -> Likeness:
        """Take the inner products of the vectors of some voices. All the arrays broadcast."""
        ours, theirs = (self._per_length(stats) for stats in (one, other))
        scale, gain, reliability, foreignness = (first * second for first, second in zip(ours, theirs, strict=True))
        cosines = (products * scale - self.baseline * gain) / (1 - self.baseline)
        # Two foreign voices share anything from none to all of that part: a half on average, with a variance of 1/12.
        observed = np.arctanh(np.clip(cosines, -0.99, 0.99)) - foreignness / 2
        variance = self.spread**2 * (1 - VOICE_SHARE + VOICE_SHARE * gain**2) + foreignness**2 / 12
        return Likeness(observed, np.sqrt(variance), self.level * reliability)

    def ratios(self, products: Array, one: VoiceStats, other: VoiceStats) -> Array:
        """Return the log-likelihood ratios that pairs of voices are one person.

        The fewer voices the model was fitted to, the heavier the tail of the strangers' density. That density is flat
        below its mean, and the same-person density above its mean, so that more likeness always gives a higher ratio.
        """
        observed, spread, expected = self.likeness(products, one, other)
        z, separation = observed / spread, expected / spread
        variance = 1 + (DAY_SPREAD / self.level * separation) ** 2
        as_person = -(np.minimum(z - separation, 0) ** 2 / variance + np.log(variance)) / 2
        dof = 1 / (1 / STRANGER_DOF + 1 / max(self.voices, ENOUGH_VOICES))
        peak = math.lgamma((dof + 1) / 2) - math.lgamma(dof / 2) - math.log(dof / 2) / 2
        return as_person - peak + (dof + 1) / 2 * np.log1p(np.maximum(z, 0) ** 2 / dof)

    def every_ratio(self, first: VoiceSums, second: VoiceSums) -> Array:
        """Return the ratios (V, W) of each voice of the first against each of the second."""
        return self.ratios(first.vectors @ second.vectors.T, first.stats.take(np.s_[:, None]), second.stats)

    def _per_length(self, stats: VoiceStats) -> list[Array]:
        """Return 1 / L, n / L, Σ√r / L and Σ√f / L for each voice: the factors of eqs. 3 and 4."""
        lengths = np.sqrt(np.maximum(stats.squares - self.baseline * stats.sides**2, 1e-6) / (1 - self.baseline))
        return [1 / lengths, *(column / lengths for column in stats[1:])]
