"""Everything that a system knows about comparing vectors: its back ends, their calibrations and a cohort."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from twowire.backend.base import Backend, Kind, Scorer
from twowire.backend.calibration import Calibration
from twowire.backend.cosine import Cosine
from twowire.backend.plda import Plda
from twowire.backend.preprocessing import unit_length
from twowire.backend.snorm import snorm_scorer
from twowire.types import Array

USUAL_SPREAD = 0.1  # that of vectors which fill a hundred dimensions


class Method(NamedTuple):
    """A way to score. Each has a calibration of its own."""

    kind: Kind
    snorm: bool


@dataclass(frozen=True)
class Verifier:
    """The back ends of one gender. `cohort` (C, D) holds raw training vectors, for s-norm.

    UNTRAINED has none of them, and takes vectors of any dimension.
    """

    backends: Mapping[Kind, Backend]
    calibrations: Mapping[Method, Calibration]
    cohort: Array

    @property
    def dim(self) -> int | None:
        return int(self.cohort.shape[1]) if self.backends else None

    @property
    def centre(self) -> Array | float:
        return self.backends["plda"].preprocessing.mean if self.backends else 0.0

    def view(self, vectors: Array) -> Array:
        """Map raw vectors (N, D) to coordinates (N, k) in which the angle between two says most about their voices.

        Each of the PLDA's axes is weighted as its log-likelihood ratio weights the product of two vectors, and scaled
        to unit variance, so that the few axes that tell the sexes apart do not drown the rest.
        """
        if not self.backends:
            return unit_length(vectors)
        backend = self.backends["plda"]
        assert isinstance(backend.model, Plda)
        psi = backend.model.psi
        return backend.project(vectors) * np.sqrt(psi / (1 + 2 * psi) / (1 + psi))

    def balanced(self, vectors: Array) -> Array:
        """Return raw vectors (N, D) in a form whose plain cosines mean something."""
        return vectors

    @cached_property
    def view_spread(self) -> float:
        """The deviation of the cosine between two strangers' views."""
        if len(self.cohort) < 2:
            return USUAL_SPREAD
        units = unit_length(self.view(self.cohort))
        return float((units @ units.T)[np.triu_indices(len(units), 1)].std())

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


UNTRAINED = Verifier({}, {}, np.empty((0, 0)))
