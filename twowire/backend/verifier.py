"""Everything that a system knows about comparing vectors: its back ends, their calibrations and a cohort."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from twowire.backend.base import Backend, Kind, Scorer
from twowire.backend.calibration import Calibration
from twowire.backend.cosine import Cosine
from twowire.backend.snorm import snorm_scorer
from twowire.types import Array


class Method(NamedTuple):
    """A way to score. Each has a calibration of its own."""

    kind: Kind
    snorm: bool


@dataclass(frozen=True)
class Verifier:
    """The back ends of one gender. `cohort` (C, D) holds raw training vectors, for s-norm."""

    backends: Mapping[Kind, Backend]
    calibrations: Mapping[Method, Calibration]
    cohort: Array

    @property
    def dim(self) -> int:
        return int(self.cohort.shape[1])

    def scorer(self, method: Method, enrolled: Sequence[Array], tests: Array) -> Scorer:
        """Prepare the scores that `calibrations[method]` takes, for sets of raw vectors (R, D) and raw tests (T, D)."""
        backend = self.backends[method.kind]
        if method.kind == "lda":
            # The sum in eq. 11 grows with R without end, which neither s-norm nor a calibration could follow.
            backend = replace(backend, model=Cosine(average=True))
        return snorm_scorer(backend, self.cohort, enrolled, tests) if method.snorm else backend.scorer(enrolled, tests)

    def corrected(self, method: Method, slope: float, offset: float) -> "Verifier":
        """Return the verifier whose calibrated scores of calls, by one method, are an affine map of this one's."""
        old = self.calibrations[method]
        new = replace(old, correction=slope * old.correction + [0, offset])
        return replace(self, calibrations={**self.calibrations, method: new})
