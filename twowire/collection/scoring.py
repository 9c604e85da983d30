"""Scoring enrolled voices against calls: by the archive's model, by the system alone, or as the paper does."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Annotated, Literal

import numpy as np

from twowire.backend.base import Kind, Scorer, every_trial
from twowire.backend.calibration import Conditions
from twowire.backend.cosine import Cosine
from twowire.backend.preprocessing import unit_length
from twowire.backend.verifier import Method, Verifier
from twowire.collection.decisions import CROWD, NO, POOR, SHORT
from twowire.collection.enroll import Voice
from twowire.collection.model import Collection, VoiceSums
from twowire.collection.people import People
from twowire.enrollment.sides import Block, Side, places, vectors_of
from twowire.errors import InputError
from twowire.types import Array

SHORT_SECONDS = 4.0  # of speech; less cannot rule a person out


@dataclass(frozen=True)
class ScoreOptions:
    backend: Annotated[Kind, "LDA with cosine, Gaussian PLDA or heavy-tailed PLDA"] = "plda"
    combine: Annotated[Literal["sum", "max"], "over a call's sides, eq. 9 or 10; raw cosines take the max"] = "sum"
    calibrate: Annotated[bool, "give calibrated log-likelihood ratios; false gives the paper's raw scores"] = True
    snorm: Annotated[bool | None, "s-norm by the system's cohort; by default its calibrated scores have it"] = None
    independent: Annotated[bool, "learn nothing from the other calls, as NIST's rules demand"] = False

    @property
    def method(self) -> Method:
        return Method(self.backend, self.calibrate if self.snorm is None else self.snorm)

    def learns(self, verifier: Verifier) -> bool:
        """Whether to fit a model to the calls. Not if the user has recalibrated on labelled trials, which is better."""
        if not self.calibrate:
            return False
        if verifier.backends:
            return not (self.independent or verifier.calibrations[self.method].is_corrected)
        if self.independent:
            raise InputError(
                "a system with no back ends has no calibration of its own; for independent trials use --collection"
            )
        return True


class SideScorer:
    """Scores M voices against sides, a block at a time. If the options ask for learning, it needs the `collection`.

    A voice's `rivals` are sides that resemble it, and are known not to have it.
    """

    def __init__(
        self,
        verifier: Verifier,
        voices: Sequence[Voice],
        options: ScoreOptions,
        collection: Collection | None,
        rivals: Sequence[Sequence[Side]] = (),
    ) -> None:
        self._verifier, self._voices, self._options = verifier, voices, options
        self._people = People(collection, voices, rivals) if collection else None
        is_calibrated = options.calibrate and not collection
        self._correction = verifier.calibrations[options.method].correction.tolist() if is_calibrated else None
        # Only likelihood ratios can be added.
        are_cosines = options.backend == "lda" or not verifier.backends
        self._sum = options.combine == "sum" and (options.calibrate or not (are_cosines or options.method.snorm))

    def scorer(self, calls: Block) -> Scorer:
        """Prepare to score any of the voices against any of the sides of some calls."""
        if self._people:
            return self._people.scorer(calls)
        make = _calibrated_scorer if self._options.calibrate else _raw_scorer
        return make(self._verifier, self._options.method, self._voices, calls)

    def score_all(self, calls: Block, described: VoiceSums | None = None) -> Array:
        """Return the scores (M, N) of every voice against every side."""
        if self._people:
            return self._people.score_all(calls, described)
        return every_trial(self.scorer(calls), len(self._voices), len(calls.seconds))

    def flaws(self, voices: Array, of_calls: Array) -> Array:
        """Return, for `decide`, why the person could be missed in some trials, given `flaws_of` for their calls."""
        return np.where(self._people.may_be_everyone[voices], CROWD, of_calls) if self._people else of_calls

    def combine(self, scores: Array, sizes: Array) -> Array:
        """Return the scores (..., n) of calls, given those (..., sides) of their `sizes` (n,) sides, call by call."""
        sides = by_place(scores, sizes)
        combined = highest = reduce(np.maximum, sides)  # eqs. 10 and 11
        if self._sum:  # eq. 9, divided by the number of sides to be a true ratio
            combined = highest + np.log(sum(np.exp(own - highest) for own in sides) / sizes.astype(scores.dtype))
        return self._correction[0] * combined + self._correction[1] if self._correction else combined


class CallScorer:
    """Scores any of M voices against any of T calls. If the options ask for learning, it needs the `collection`."""

    def __init__(
        self,
        verifier: Verifier,
        voices: Sequence[Voice],
        calls: Block,
        options: ScoreOptions,
        collection: Collection | None = None,
    ) -> None:
        self._sizes, self._starts = calls.sizes, np.cumsum(calls.sizes) - calls.sizes
        self._sides = SideScorer(verifier, voices, options, collection)
        self._score, self._flaws = self._sides.scorer(calls), flaws_of(calls)

    def flaws(self, voices: Array, calls: Array) -> Array:
        return self._sides.flaws(voices, self._flaws[calls])

    def score(self, voices: Array, calls: Array) -> tuple[Array, Array]:
        """Score trials given by their voice (n,) and call (n,) numbers.

        Returns the scores (n,), and which of its call's sides (n,) is most like the voice.
        """
        sizes = self._sizes[calls]
        scores = self._score(np.repeat(voices, sizes), np.repeat(self._starts[calls], sizes) + places(sizes))
        return self._sides.combine(scores.astype(np.float64, copy=False), sizes), best_sides(scores, sizes)


def by_place(scores: Array, sizes: Array) -> list[Array]:
    """Return the scores (..., n) of the calls' first sides, of their second, and so on. A missing side scores -inf."""
    firsts, found = np.cumsum(sizes) - sizes, []
    for place in range(sizes.max(initial=1)):
        found.append(scores.take(firsts + place, axis=-1, mode="clip"))
        found[-1][..., sizes <= place] = -np.inf
    return found


def best_sides(scores: Array, sizes: Array) -> Array:
    """Return the place (n,) of each call's best-scoring side; of equals, the last, as eq. 11 has it."""
    sides = by_place(scores, sizes)
    return (len(sides) - 1 - np.argmax(sides[::-1], axis=0)).astype(np.int8)


def flaws_of(calls: Block) -> Array:
    """Return why a voice could be missed in each call (T,)."""
    firsts = np.cumsum(calls.sizes) - calls.sizes
    is_short = np.maximum.reduceat(calls.seconds, firsts) < SHORT_SECONDS
    return np.where(np.logical_or.reduceat(calls.is_poor, firsts), POOR, np.where(is_short, SHORT, NO))


def _calibrated_scorer(verifier: Verifier, method: Method, voices: Sequence[Voice], calls: Block) -> Scorer:
    """Score by the system's own cohort and calibration, so that each ratio depends on nothing but its trial."""
    score = verifier.scorer(method, [vectors_of(voice.sides) for voice in voices], calls.vectors)
    counts = np.array([len(voice.sides) for voice in voices])
    seconds = np.array([np.mean([side.seconds for side in voice.sides]) for voice in voices])

    def calibrated(rows: Array, columns: Array) -> Array:
        conditions = Conditions(counts[rows], seconds[rows], calls.seconds[columns])
        slope, offset = verifier.calibrations[method].affine(conditions)
        return slope * score(rows, columns) + offset

    return calibrated


def _raw_scorer(verifier: Verifier, method: Method, voices: Sequence[Voice], calls: Block) -> Scorer:
    enrolled, tests = [vectors_of(voice.sides) for voice in voices], calls.vectors
    if not verifier.backends:
        return Cosine().scorer([*map(unit_length, enrolled)], unit_length(tests))
    if method.snorm:
        return verifier.scorer(method, enrolled, tests)
    return verifier.backends[method.kind].scorer(enrolled, tests)
