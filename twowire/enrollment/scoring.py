"""Scoring enrolled speakers against summed calls, eqs. 8-11."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from twowire.backend.base import Kind, Scorer
from twowire.backend.collection import draw_sample
from twowire.backend.cosine import Cosine
from twowire.backend.fusion import Fused
from twowire.backend.verifier import Method, Verifier
from twowire.enrollment.enroll import Voice
from twowire.enrollment.ratios import LearntRatios, SystemRatios
from twowire.enrollment.sides import Side, vectors_of
from twowire.errors import InputError
from twowire.types import Array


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
        """A calibration that the user corrected on labelled trials is better than any learnt without labels."""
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
    """Scores M voices against sides, a block at a time. `sample` is what `draw_sample` gives of all those searched."""

    def __init__(self, verifier: Verifier, voices: Sequence[Voice], options: ScoreOptions, sample: Array) -> None:
        dims = {len(side.vector) for voice in voices for side in voice.sides}
        self._dim = min(dims)
        if isinstance(verifier, Fused) and verifier.is_first_part(self._dim):  # enrolled before it had companions
            verifier, sample = verifier.parts[0], sample[:, : self._dim]
        if dims != {sample.shape[1]}:
            raise InputError(f"the calls' vectors have {sample.shape[1]} dimensions, and the enrolled ones have not")
        self._verifier, self._voices, self._options = verifier, voices, options
        self._ratios: LearntRatios | SystemRatios | None = None
        self._correction = 1.0, 0.0
        self.is_thin = np.zeros(len(voices), dtype=bool)  # too little was there to know what impostors score
        if options.learns(verifier):
            self._ratios = LearntRatios(verifier, options.method, voices, sample)
            self.is_thin = self._ratios.is_thin
        elif options.calibrate:
            self._ratios = SystemRatios(verifier, options.method, voices)
            self._correction = tuple(verifier.calibrations[options.method].correction)
        # Only likelihood ratios can be added.
        are_cosines = options.backend == "lda" or not verifier.backends
        self._sum = options.combine == "sum" and (options.calibrate or not (are_cosines or options.method.snorm))

    def scorer(self, tests: Array, seconds: Array) -> Scorer:
        """Prepare to score the voices against raw vectors (T, D) of so many seconds (T,)."""
        tests = tests[:, : self._dim]
        if self._ratios:
            return self._ratios.scorer(tests, seconds)
        enrolled, method = [vectors_of(voice.sides) for voice in self._voices], self._options.method
        if not self._verifier.backends:
            return Cosine().scorer([self._verifier.view(vectors) for vectors in enrolled], self._verifier.view(tests))
        if method.snorm:
            return self._verifier.scorer(method, enrolled, tests)
        return self._verifier.backends[method.kind].scorer(enrolled, tests)

    def combine(self, scores: Array, sizes: Array) -> tuple[Array, Array]:
        """Join the scores (..., sides) of calls that have `sizes` (n,) sides each, one call after another.

        Returns the calls' scores (..., n), and which of its sides (..., n) each owes most to.
        """
        firsts = np.cumsum(sizes) - sizes
        combined = np.maximum.reduceat(scores, firsts, axis=-1)  # eqs. 10 and 11
        shortfall = scores - np.repeat(combined, sizes, axis=-1)
        best = np.maximum.reduceat(np.where(shortfall == 0, _places(sizes), 0), firsts, axis=-1)
        if self._sum:  # eq. 9, divided by the number of sides to be a true ratio
            combined += np.log(np.add.reduceat(np.exp(shortfall), firsts, axis=-1) / sizes)
        slope, offset = self._correction
        return slope * combined + offset, best


class CallScorer:
    """Scores any of M voices against any of T calls, learning from those calls unless a `sample` is given."""

    def __init__(
        self,
        verifier: Verifier,
        voices: Sequence[Voice],
        calls: Sequence[Sequence[Side]],
        options: ScoreOptions,
        sample: Array | None = None,
    ) -> None:
        sides = [side for call in calls for side in call]
        self._sizes = np.array([len(call) for call in calls])
        self._starts = np.cumsum(self._sizes) - self._sizes
        tests = vectors_of(sides)
        self._sides = SideScorer(verifier, voices, options, draw_sample(tests) if sample is None else sample)
        self._score = self._sides.scorer(tests, np.array([side.seconds for side in sides]))
        self.is_thin = self._sides.is_thin

    def score(self, voices: Array, calls: Array) -> tuple[Array, Array]:
        """Score trials given by their voice (n,) and call (n,) numbers.

        Returns the scores (n,), and which of its call's sides (n,) is most like the voice.
        """
        sizes = self._sizes[calls]
        scores = self._score(np.repeat(voices, sizes), np.repeat(self._starts[calls], sizes) + _places(sizes))
        return self._sides.combine(scores, sizes)


def _places(sizes: Array) -> Array:
    """Number the sides of each call from 0, one call after another."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
