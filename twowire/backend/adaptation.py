"""Adapting back ends to the vectors of unlabelled calls."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from twowire.backend.base import Backend
from twowire.backend.htplda import HeavyTailedPlda
from twowire.backend.plda import Plda
from twowire.backend.scatter import diagonalize, eigh_descending
from twowire.backend.verifier import NO_BACKENDS, Verifier
from twowire.errors import InputError
from twowire.types import Array

LEAST_VECTORS = 20
# The training mean counts as this many of the new vectors.
MEAN_RELEVANCE = 20


@dataclass(frozen=True)
class AdaptationOptions:
    within_covar_scale: Annotated[float, "share of the extra variance added within speakers"] = 0.75
    between_covar_scale: Annotated[float, "share of the extra variance added between speakers"] = 0.25

    def __post_init__(self) -> None:
        if not (0 <= self.within_covar_scale <= 1 and 0 <= self.between_covar_scale <= 1):
            raise InputError("--within-covar-scale and --between-covar-scale must lie between 0 and 1")


def adapt_verifier(verifier: Verifier, vectors: Array, options: AdaptationOptions) -> Verifier:
    """Centre every back end on raw vectors (N, D), and widen the PLDAs in the directions where they vary more."""
    if not verifier.backends:
        raise InputError(f"adaptation {NO_BACKENDS}")
    vectors = verifier.own_part(vectors)
    if len(vectors) < LEAST_VECTORS:
        raise InputError(f"adaptation needs at least {LEAST_VECTORS} sides, of many speakers, but got {len(vectors)}")
    shift = (vectors - verifier.backends["plda"].preprocessing.mean).sum(axis=0) / (len(vectors) + MEAN_RELEVANCE)
    backends = {kind: _adapt(backend, vectors, shift, options) for kind, backend in verifier.backends.items()}
    # The cohort is shifted to the new mean. The new vectors could not replace it, since the people looked for may be
    # among them.
    return replace(verifier, backends=backends, cohort=verifier.cohort + shift)


def _adapt(backend: Backend, vectors: Array, shift: Array, options: AdaptationOptions) -> Backend:
    preprocessing = replace(backend.preprocessing, mean=backend.preprocessing.mean + shift)
    reduced, model = preprocessing.apply(vectors), backend.model
    if isinstance(model, Plda):
        model = _widen(model, reduced, options)
    elif isinstance(model, HeavyTailedPlda):
        model = replace(model, gaussian=_widen(model.gaussian, reduced, options))
    return Backend(preprocessing, model)


def _widen(plda: Plda, vectors: Array, options: AdaptationOptions) -> Plda:
    """Add the variance of vectors (N, k) that exceeds the model's to its two covariances."""
    scale = np.sqrt(1 + plda.psi)
    white = plda.project(vectors) / scale
    variances, axes = eigh_descending(white.T @ white / len(white))
    # Even N vectors drawn from the model itself show variances up to this (the Marchenko-Pastur edge).
    by_chance = (1 + np.sqrt(len(scale) / len(white))) ** 2
    excess = ((axes * scale).T * np.where(variances > by_chance, variances - 1, 0)) @ (axes * scale)
    transform, psi = diagonalize(
        np.eye(len(scale)) + options.within_covar_scale * excess,
        np.diag(plda.psi) + options.between_covar_scale * excess,
    )
    return Plda(plda.mean, transform @ plda.transform, psi)
