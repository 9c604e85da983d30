"""Everything that a system knows about comparing vectors: its back ends, their calibrations and a cohort."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from twowire.backend.base import Backend, Scorer
from twowire.backend.calibration import Calibration
from twowire.backend.cosine import Cosine
from twowire.backend.plda import Plda
from twowire.backend.preprocessing import unit_length
from twowire.backend.snorm import snorm_scorer
from twowire.errors import InputError
from twowire.types import Array

USUAL_SPREAD = 0.115  # of the cosine between strangers, for vectors of which nothing is known
# The mean cosine between strangers on one line, with a back end's centring and without.
USUAL_BASELINE, USUAL_RAW_BASELINE = 0.12, 0.4
VIEW_DIM = 512  # of a PLDA's axes; the rest add little but time
NO_BACKENDS = "needs trained back ends: add them with steps/add_backend.sh, or for your own vectors train_backend.sh"


class Method(NamedTuple):
    """A way to score. Each has a calibration of its own."""

    kind: str
    snorm: bool


@dataclass(frozen=True)
class Verifier:
    """The back ends of one gender. `cohort` (C, D) holds raw training vectors, for s-norm.

    UNTRAINED has none of them, and takes vectors of any dimension.
    """

    backends: Mapping[str, Backend]
    calibrations: Mapping[Method, Calibration]
    cohort: Array

    @property
    def dim(self) -> int | None:
        return int(self.cohort.shape[1]) if self.backends else None

    @property
    def weights(self) -> list[float]:
        """The weight of each view's cosine in the combined one."""
        return [1.0]

    def views(self, vectors: Array) -> list[Array]:
        """Return a *view* of raw vectors (N, D) for each extractor: unit vectors (N, k) to be compared by cosine."""
        if self.backends:
            matrix, offset = self._view
            vectors = vectors @ matrix - offset
        return [unit_length(vectors)]

    @cached_property
    def _view(self) -> tuple[Array, Array]:
        """Each of the PLDA's axes is weighted as its log-likelihood ratio weights the product of two vectors.

        It is also scaled to unit variance, so that the few axes that tell the sexes apart do not drown the rest.
        """
        preprocessing, plda = self.backends["plda"].preprocessing, self.backends["plda"].model
        assert isinstance(plda, Plda)
        psi = plda.psi[:VIEW_DIM]
        matrix = (plda.transform[:VIEW_DIM] @ preprocessing.projection).T * np.sqrt(psi / (1 + 2 * psi) / (1 + psi))
        return matrix.astype(np.float32), (preprocessing.mean @ matrix).astype(np.float32)

    @cached_property
    def view_spread(self) -> float:
        """The standard deviation of the cosine between two strangers' views."""
        if len(self.cohort) < 2:
            return USUAL_SPREAD
        [units] = self.views(self.cohort)
        return float((units @ units.T)[np.triu_indices(len(units), 1)].std())

    @property
    def usual_baseline(self) -> float:
        return USUAL_BASELINE if self.backends else USUAL_RAW_BASELINE

    @property
    def is_centred(self) -> list[bool]:
        """For each of its `views`, whether a back end has centred it. Only then does a cosine's size mean anything."""
        return [bool(self.backends)]

    def for_dimension(self, dim: int) -> "Verifier":
        """Return the verifier for enrolments whose vectors have this dimension."""
        return self

    def backend(self, kind: str) -> Backend:
        if kind not in self.backends:
            others = f"the system has {', '.join(self.backends)}" if self.backends else NO_BACKENDS
            raise InputError(f"--backend={kind}: {others}")
        return self.backends[kind]

    def own_part(self, vectors: Array) -> Array:
        """Return what its back ends take of raw vectors (N, D)."""
        return vectors

    def cosine_units(self, vectors: Array) -> Array:
        """Return unit vectors (N, k) whose products are the weighted mean of the views' cosines."""
        return np.hstack([view * weight**0.5 for view, weight in zip(self.views(vectors), self.weights, strict=True)])

    def scorer(self, method: Method, enrolled: Sequence[Array], tests: Array, as_paper: bool = False) -> Scorer:
        """Prepare the scores that `calibrations[method]` takes, for sets of raw vectors (R, D) and raw tests (T, D).

        The paper adds cosines, in eq. 11. That sum grows with R without end, which neither s-norm nor a calibration
        could follow, so they take the mean.
        """
        backend, enrolled, tests = self.backend(method.kind), [*map(self.own_part, enrolled)], self.own_part(tests)
        if isinstance(backend.model, Cosine):
            backend = replace(backend, model=Cosine(average=method.snorm or not as_paper))
        return snorm_scorer(backend, self.cohort, enrolled, tests) if method.snorm else backend.scorer(enrolled, tests)

    def corrected(self, method: Method, slope: float, offset: float) -> "Verifier":
        """Return the verifier whose calibrated scores of calls, by one method, are an affine map of this one's."""
        old = self.calibrations[method]
        new = replace(old, correction=slope * old.correction + [0, offset])
        return replace(self, calibrations={**self.calibrations, method: new})


UNTRAINED = Verifier({}, {}, np.empty((0, 0)))
