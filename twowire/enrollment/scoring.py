"""Scoring enrolled speakers against summed calls, eqs. 8-11."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from twowire.backend.base import Kind
from twowire.backend.calibration import Conditions
from twowire.backend.verifier import Method, Verifier
from twowire.enrollment.sides import Side, vectors_of
from twowire.types import Array


@dataclass(frozen=True)
class ScoreOptions:
    backend: Annotated[Kind, "LDA with cosine, Gaussian PLDA or heavy-tailed PLDA"] = "plda"
    combine: Annotated[Literal["sum", "max"], "over a call's sides, eq. 9 or 10; raw cosines take the max"] = "sum"
    calibrate: Annotated[bool, "give calibrated log-likelihood ratios; false gives the paper's raw scores"] = True
    snorm: Annotated[bool | None, "apply adaptive s-norm; by default calibrated scores have it, raw ones not"] = None

    @property
    def method(self) -> Method:
        return Method(self.backend, self.calibrate if self.snorm is None else self.snorm)


class CallScorer:
    """Scores any of M enrolled speakers, each given by its sides, against any of T calls with one or more sides."""

    def __init__(
        self,
        verifier: Verifier,
        speakers: Sequence[Sequence[Side]],
        calls: Sequence[Sequence[Side]],
        options: ScoreOptions,
    ) -> None:
        sides = [side for call in calls for side in call]
        self._sizes = np.array([len(call) for call in calls])
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._counts = np.array([len(speaker) for speaker in speakers])
        self._enrolled_seconds = np.array([np.mean([side.seconds for side in speaker]) for speaker in speakers])
        self._test_seconds = np.array([side.seconds for side in sides])
        self._calibration = verifier.calibrations[options.method] if options.calibrate else None
        enrolled, tests = [vectors_of(speaker) for speaker in speakers], vectors_of(sides)
        if options.calibrate or options.method.snorm:
            self._score = verifier.scorer(options.method, enrolled, tests)
        else:
            self._score = verifier.backends[options.backend].scorer(enrolled, tests)
        # Only likelihood ratios can be added.
        are_ratios = options.calibrate or not (options.backend == "lda" or options.method.snorm)
        self._sum = options.combine == "sum" and are_ratios

    def score(self, speakers: Array, calls: Array) -> tuple[Array, Array]:
        """Score trials given by their speaker (n,) and call (n,) numbers.

        Returns the scores (n,), and which of its call's sides (n,) is most like the speaker.
        """
        sizes = self._sizes[calls]
        firsts = np.cumsum(sizes) - sizes
        places = np.arange(sizes.sum()) - np.repeat(firsts, sizes)
        scores = self._score_sides(np.repeat(speakers, sizes), np.repeat(self._starts[calls], sizes) + places)
        combined = np.maximum.reduceat(scores, firsts)  # eqs. 10 and 11
        shortfall = scores - np.repeat(combined, sizes)
        best = np.maximum.reduceat(np.where(shortfall == 0, places, 0), firsts)
        if self._sum:  # eq. 9, divided by the number of sides to be a true ratio
            combined += np.log(np.add.reduceat(np.exp(shortfall), firsts) / sizes)
        if self._calibration:
            slope, offset = self._calibration.correction
            combined = slope * combined + offset
        return combined, best

    def _score_sides(self, speakers: Array, sides: Array) -> Array:
        scores = self._score(speakers, sides)
        if not self._calibration:
            return scores
        conditions = Conditions(self._counts[speakers], self._enrolled_seconds[speakers], self._test_seconds[sides])
        slope, offset = self._calibration.affine(conditions)
        return slope * scores + offset
