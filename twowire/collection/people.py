"""Scoring enrolled voices with the archive's model (eq. 6)."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from twowire.backend.base import Scorer
from twowire.backend.products import product_scorer
from twowire.backend.verifier import USUAL_BASELINE
from twowire.collection.decisions import YES_ODDS
from twowire.collection.enroll import Voice
from twowire.collection.fitting import COPY_COSINE
from twowire.collection.model import Collection, VoiceStats, VoiceSums
from twowire.enrollment.sides import Block, Side
from twowire.errors import InputError
from twowire.types import Array

STANDS_OUT = 1 / 3  # a person who is found in this share of the sample is not lost in its mean
CROWD_VOICES = 100  # with so many voices, twice the usual likeness is needed to suspect that all are one person


class People:
    """Scores M enrolled voices, with the help of the archive's sample.

    A person is extended with the sample's sides that linking would give them, which adds other days and telephone
    lines. A side that is more like one of their `rivals` is not added. A link may be wrong, so the added sides never
    raise a ratio above that of the weakest link.

    A person `may_be_everyone` (M,) if most of the archive resembles them. The archive's mean may then be a shared
    telephone line, or the person's own voice.
    """

    def __init__(self, model: Collection, voices: Sequence[Voice], rivals: Sequence[Sequence[Side]] = ()) -> None:
        block = Block.of(voice.sides for voice in voices).with_precision(np.float64)
        self._model, sampled = model, model.sampled
        if block.vectors.shape[1] != model.sample.vectors.shape[1]:
            raise InputError("the collection was learnt from other vectors than the enrolled ones; enrol again")
        sides, firsts = model.describe(block), np.cumsum(block.sizes) - block.sizes
        own, whole = np.split(sides.vectors, firsts[1:]), sides.joined(block.sizes)
        is_enrolled = np.maximum.reduceat(sides.vectors @ sampled.vectors.T, firsts) > COPY_COSINE
        links = model.every_ratio(whole, sampled)
        is_linked = (links > math.log(YES_ODDS * model.voices)) & ~is_enrolled & (not model.has_few_voices)
        for person, others in enumerate(rivals):
            if others:
                as_rivals = model.every_ratio(model.describe(Block.of([others])), sampled)
                is_linked[person] &= links[person] > as_rivals.max(axis=0)
        extended = VoiceSums(*map(np.add, whole, sampled.mixed(is_linked.astype(float))))
        members = [np.vstack([each, sampled.vectors[more]]) for each, more in zip(own, is_linked, strict=True)]
        self._enrolled, self._extended = _Voices(model, whole, own), _Voices(model, extended, members)
        self._weakest_link = links.min(axis=1, initial=np.inf, where=is_linked)
        self.may_be_everyone = _resembles_most(model, block) & (
            model.has_few_voices | ((links > 0).mean(axis=1) < STANDS_OUT)
        )

    def scorer(self, calls: Block) -> Scorer:
        """Prepare to give the ratios of any people against any sides of some calls."""
        tests = self._model.describe(calls.with_precision(np.float64))
        multiply, score = product_scorer(self._extended.vectors, tests.vectors), self._scorer(tests)
        return lambda rows, columns: score(rows, columns, multiply(rows, columns))

    def score_all(self, calls: Block, tests: VoiceSums | None = None) -> Array:
        """Return the ratios (M, N) of every person against every side of some calls, in single precision for speed.

        `tests` are those sides as the model describes them, if they are at hand.
        """
        tests = tests or self._model.describe(calls.with_precision(np.float32))
        products = self._extended.vectors.astype(np.float32) @ tests.vectors.T
        return self._scorer(tests)(np.arange(len(products))[:, None], np.arange(len(tests.sides)), products)

    def _scorer(self, tests: VoiceSums) -> Callable[[Array, Array, Array], Array]:
        as_extended, as_enrolled = self._extended.scorer(tests), self._enrolled.scorer(tests)

        def score(rows: Array, columns: Array, products: Array) -> Array:
            ratios = as_extended(rows, columns, products)
            at = np.nonzero(ratios > self._weakest_link[rows])
            people, sides = (np.broadcast_to(each, ratios.shape)[at] for each in (rows, columns))
            direct = as_enrolled(people, sides, np.vecdot(self._enrolled.vectors[people], tests.vectors[sides]))
            ratios[at] = np.minimum(ratios[at], np.maximum(direct, self._weakest_link[people]))
            return ratios

        return score


class _Voices:
    """M voices, and the unit vectors of each one's `members`. A member is scored against the rest of its voice."""

    def __init__(self, model: Collection, voices: VoiceSums, members: Sequence[Array]) -> None:
        self._model, self.vectors, self._stats, self._members = model, voices.vectors, voices.stats, members

    def scorer(self, tests: VoiceSums) -> Callable[[Array, Array, Array], Array]:
        """Return a function from the voices, the sides and the inner products of some trials to their ratios."""
        ours, theirs = VoiceStats(*(x.astype(tests.vectors.dtype) for x in self._stats)), tests.stats

        def score(rows: Array, columns: Array, products: Array) -> Array:
            ratios = self._model.ratios(products, ours.take(rows), theirs.take(columns))
            # A side's product with itself is 1, so only a trial with a product near 1 or above can be of a member.
            at = np.nonzero((ratios > 0) & (products > COPY_COSINE) & (ours.sides[rows] > 1))
            voices, sides = (np.broadcast_to(each, ratios.shape)[at] for each in (rows, columns))
            is_member = np.zeros(len(voices), bool)
            for voice in np.unique(voices):
                cosines = tests.vectors[sides[voices == voice]] @ self._members[voice].T
                is_member[voices == voice] = cosines.max(axis=1) > COPY_COSINE
            at, own = tuple(each[is_member] for each in at), theirs.take(sides[is_member])
            ratios[at] = self._model.ratios(*ours.take(voices[is_member]).without(own, products[at]), own)
            return ratios

        return score


def _resembles_most(model: Collection, voices: Block) -> Array:
    """Return which voices (M,) are more like the sample's usual side than strangers on one line tend to be."""
    verifier, found = model.verifier, np.zeros(len(voices.sizes), bool)
    if model.sample.has_partners or not any(verifier.is_centred):
        return found
    part = verifier.is_centred.index(True)
    cosines = verifier.views(voices.vectors)[part] @ verifier.views(model.sample.vectors)[part].T
    means = np.add.reduceat(cosines, np.cumsum(voices.sizes) - voices.sizes) / voices.sizes[:, None]
    return np.median(means, axis=1) > USUAL_BASELINE * (1 + model.voices / CROWD_VOICES)
