"""Scoring enrolled voices with the archive's model (eq. 6)."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from twowire.backend.base import Scorer
from twowire.backend.products import product_scorer
from twowire.backend.verifier import USUAL_BASELINE
from twowire.collection.enroll import Voice
from twowire.collection.fitting import COPY_COSINE
from twowire.collection.model import POOR_SHARE, Collection, VoiceStats, VoiceSums
from twowire.enrollment.sides import Block, Side
from twowire.errors import InputError
from twowire.types import Array


class People:
    """Scores M enrolled voices, with the help of the voices that were found in the archive's sample.

    - A person's model is extended with the sample's sides that probably have their voice, which adds other days and
      telephone lines. A side that is more like one of their `rivals` is not added.
    - A side that is a part of a person, in this way or by enrolment, is scored against the rest of that person.
    - A side that has one of the sample's recurring voices is judged more by that whole voice than by itself.

    A person `may_be_everyone` (M,) if most of the archive resembles them, and nothing stands out. What the model
    removed as common to the archive may then be a shared telephone line, or the person's own voice. So that person's
    ratios have a floor. So do those of a poor side in a mostly clean archive, since damage often hides a voice.
    """

    def __init__(self, model: Collection, voices: Sequence[Voice], rivals: Sequence[Sequence[Side]] = ()) -> None:
        block = Block.of(voice.sides for voice in voices).with_precision(np.float64)
        self._model, sampled = model, model.sampled
        if block.vectors.shape[1] != model.sample.vectors.shape[1]:
            raise InputError("the collection was learnt from other vectors than the enrolled ones; enrol again")
        sides, firsts = model.describe(block), np.cumsum(block.sizes) - block.sizes
        enrolled = sides.joined(block.sizes)
        is_enrolled = np.maximum.reduceat(sides.vectors @ sampled.vectors.T, firsts) > COPY_COSINE
        self._recurring, self._as_whole = _against_recurring(model, enrolled, is_enrolled)

        people = np.arange(len(voices))[:, None]
        ratios = self._with_whole(model.every_ratio(enrolled, sampled), people, self._whose(sampled))
        is_theirs = (ratios > math.log(model.voices)) & ~is_enrolled & (not model.has_few_voices)
        self.may_be_everyone = _resembles_most(model, block) & ~is_theirs.any(axis=1)
        for person, others in enumerate(rivals):
            if others:
                as_rivals = model.every_ratio(model.describe(Block.of([others])), sampled)
                is_theirs[person] &= ratios[person] > as_rivals.max(axis=0)

        taken_in = sampled.mixed(is_theirs.astype(float))
        self._voices = VoiceSums(*(own + more for own, more in zip(enrolled, taken_in, strict=True)))
        self._single = VoiceSums(*(column.astype(np.float32) for column in self._voices))
        by_voice = zip(np.split(sides.vectors, firsts[1:]), is_theirs, strict=True)
        self._members = [np.vstack([own, sampled.vectors[more]]) for own, more in by_voice]

    def scorer(self, calls: Block) -> Scorer:
        """Prepare to give the ratios of any people against any sides of some calls."""
        tests = self._model.describe(calls.with_precision(np.float64))
        multiply = product_scorer(self._voices.vectors, tests.vectors)
        score = self._scorer(self._voices.stats, tests, calls.is_poor)
        return lambda rows, columns: score(rows, columns, multiply(rows, columns))

    def score_all(self, calls: Block, tests: VoiceSums | None = None) -> Array:
        """Return the ratios (M, N) of every person against every side of some calls, in single precision for speed.

        `tests` are those sides as the model describes them, if they are at hand.
        """
        tests = tests or self._model.describe(calls.with_precision(np.float32))
        rows, columns = np.arange(len(self._members))[:, None], np.arange(len(tests.sides))
        products = self._single.vectors @ tests.vectors.T
        return self._scorer(self._single.stats, tests, calls.is_poor)(rows, columns, products)

    def _scorer(self, people: VoiceStats, tests: VoiceSums, is_poor: Array) -> Callable[[Array, Array, Array], Array]:
        stats, whose = tests.stats, self._whose(tests)
        may_be_wiped = is_poor & (not self._model.sample.is_mostly_poor)

        def score(rows: Array, columns: Array, products: Array) -> Array:
            ratios = self._against_the_rest(people, stats, tests.vectors, rows, columns, products)
            ratios = self._with_whole(ratios, rows, whose[columns])
            if may_be_wiped.any() or self.may_be_everyone.any():
                at = may_be_wiped[columns] | self.may_be_everyone[rows]
                ratios[at] = np.logaddexp(ratios[at] + math.log1p(-POOR_SHARE), math.log(POOR_SHARE))
            return ratios

        return score

    def _against_the_rest(
        self, stats: VoiceStats, tests: VoiceStats, units: Array, rows: Array, columns: Array, products: Array
    ) -> Array:
        """Return the ratios of some trials, leaving out of a person any side that is itself on trial."""
        ratios = self._model.ratios(products, stats.take(rows), tests.take(columns))
        # A side's product with itself is 1, so only trials with a product near 1 or above can involve a side of the
        # person's own.
        at = np.nonzero((ratios > 0) & (products > COPY_COSINE) & (stats.sides[rows] > 1))
        people, sides = (np.broadcast_to(each, ratios.shape)[at] for each in (rows, columns))
        is_member = np.zeros(len(people), bool)
        for person in np.unique(people):
            cosines = units[sides[people == person]] @ self._members[person].T
            is_member[people == person] = cosines.max(axis=1) > COPY_COSINE
        at, own = tuple(each[is_member] for each in at), tests.take(sides[is_member])
        ratios[at] = self._model.ratios(*stats.take(people[is_member]).without(own, products[at]), own)
        return ratios

    def _whose(self, sides: VoiceSums) -> Array:
        """Return the recurring voice (N,) that each side would be linked to, or -1."""
        if self._model.has_few_voices or not len(self._recurring.sides):
            return np.full(len(sides.sides), -1)
        products, voices = sides.vectors @ self._recurring.vectors.T.astype(sides.vectors.dtype), self._recurring.stats
        closest = (products / np.sqrt(voices.squares)).argmax(axis=1)
        ratios = self._model.ratios(products[np.arange(len(closest)), closest], voices.take(closest), sides.stats)
        return np.where(ratios > math.log(self._model.voices), closest, -1)

    def _with_whole(self, ratios: Array, rows: Array, whose: Array) -> Array:
        """Blend each side's ratio with that of the recurring voice that it belongs to, given by `whose`."""
        if (whose < 0).all():
            return ratios
        whole = self._as_whole.astype(ratios.dtype, copy=False)[rows, whose]
        return np.where((whose < 0) | np.isnan(whole), ratios, (ratios + 2 * whole) / 3)


def _against_recurring(model: Collection, enrolled: VoiceSums, is_enrolled: Array) -> tuple[VoiceSums, Array]:
    """Return the sample's V recurring voices, and the ratios (M, V) of the enrolled ones against them.

    A sampled side that a person `is_enrolled` from (M, N) is no evidence. If a voice has no other, the ratio is NaN.
    """
    members = np.flatnonzero(np.bincount(model.labels) > 1)[:, None] == model.labels
    recurring = model.sampled.mixed(members.astype(float))
    ratios = model.every_ratio(enrolled, recurring)
    for person, voice in zip(*np.nonzero(is_enrolled @ members.T), strict=True):
        rest = model.sampled.mixed((members[voice] & ~is_enrolled[person])[None].astype(float))
        ratios[person, voice] = model.every_ratio(enrolled.take([person]), rest).item() if rest.sides else np.nan
    return recurring, ratios


def _resembles_most(model: Collection, voices: Block) -> Array:
    """Return which voices (M,) are far more like the sample's usual side than strangers on one line tend to be."""
    verifier, found = model.verifier, np.zeros(len(voices.sizes), bool)
    if model.sample.has_partners or model.has_few_voices or not any(verifier.is_centred):
        return found
    part = verifier.is_centred.index(True)
    cosines = verifier.views(voices.vectors)[part] @ verifier.views(model.sample.vectors)[part].T
    means = np.add.reduceat(cosines, np.cumsum(voices.sizes) - voices.sizes) / voices.sizes[:, None]
    return np.median(means, axis=1) > 2 * USUAL_BASELINE
