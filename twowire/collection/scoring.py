"""Scoring enrolled voices against calls: by the archive's model, by the system alone, or as the paper does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from twowire.backend.base import Scorer, every_trial
from twowire.backend.calibration import Conditions
from twowire.backend.cosine import Cosine
from twowire.backend.kinds import KINDS
from twowire.backend.verifier import NO_BACKENDS, Method, Verifier
from twowire.collection.decisions import CROWD, NO, POOR, SHORT
from twowire.collection.enroll import Voice
from twowire.collection.model import Collection, VoiceSums
from twowire.collection.people import People
from twowire.enrollment.sides import Block, Side, vectors_of
from twowire.enrollment.summed import Combine, best_sides, can_add, combine_sides, score_sides
from twowire.errors import InputError
from twowire.types import Array

SHORT_SECONDS = 4.0  # of speech; less cannot rule a person out


@dataclass(frozen=True)
class ScoreOptions:
    backend: Annotated[str | None, f"for independent or raw scores: {', '.join(KINDS)}; plda by default"] = None
    combine: Annotated[Combine | None, "over a call's sides, eq. 9 or 10; by default ratios are summed"] = None
    calibrate: Annotated[bool, "give calibrated log-likelihood ratios; false gives the paper's raw scores"] = True
    snorm: Annotated[bool | None, "s-norm by the system's cohort; independent scores have it, and raw ones not"] = None
    independent: Annotated[bool, "learn nothing from the other calls, as NIST's rules demand"] = False

    @property
    def method(self) -> Method:
        return Method(self.backend or "plda", self.calibrate if self.snorm is None else self.snorm)

    def learns(self, verifier: Verifier) -> bool:
        """Whether to fit a model to the calls. Not if the user has recalibrated on labelled trials, which is better."""
        is_corrected = self.method in verifier.calibrations and verifier.calibrations[self.method].is_corrected
        return self.calibrate and not (self.independent or is_corrected)

    def adds_sides(self, verifier: Verifier) -> bool:
        backend = verifier.backends.get(self.method.kind)
        are_raw_ratios = backend is not None and backend.model.gives_ratios and not self.method.snorm
        return can_add(self.combine, self.calibrate or are_raw_ratios)

    def check(self, verifier: Verifier, has_collection: bool = False) -> None:
        """Refuse what the system cannot do, and any option that would make no difference."""
        if self.backend:
            verifier.backend(self.backend)
        if self.learns(verifier):
            if self.method.kind != "plda" or self.snorm is not None:
                raise InputError(
                    f"{'--backend' if self.snorm is None else '--snorm'} would change nothing, since scores are learnt "
                    "from the calls; give --independent true or --calibrate false too"
                )
        elif has_collection:
            raise InputError("--collection would change nothing: raw, independent and recalibrated scores use none")
        elif not verifier.backends and (self.calibrate or self.snorm):
            raise InputError(f"{'--independent' if self.calibrate else '--snorm'} {NO_BACKENDS}")
        self.adds_sides(verifier)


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
        self._add = options.adds_sides(verifier)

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
        combined = combine_sides(scores, sizes, self._add)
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
        scores = score_sides(self._score, voices, self._starts[calls], sizes)
        return self._sides.combine(scores.astype(np.float64, copy=False), sizes), best_sides(scores, sizes)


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
        return Cosine().scorer([*map(verifier.cosine_units, enrolled)], verifier.cosine_units(tests))
    return verifier.scorer(method, enrolled, tests, as_paper=True)
