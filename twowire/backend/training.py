"""From labelled vectors to back ends."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated

import numpy as np

from twowire.backend.base import Backend
from twowire.backend.cosine import Cosine
from twowire.backend.htplda_training import train_htplda
from twowire.backend.lda import estimate_lda
from twowire.backend.plda import Plda, train_plda
from twowire.backend.preprocessing import Preprocessing
from twowire.backend.scatter import Scatter
from twowire.errors import InputError
from twowire.types import Array

SPEED_SHARE = 0.3


@dataclass(frozen=True)
class BackendOptions:
    lda_dim: Annotated[int, "dimensions kept by LDA; fewer if the speakers span fewer"] = 150
    plda_dim: Annotated[int | None, "dimensions kept for Gaussian PLDA, if not as many as --lda-dim"] = None
    length_norm: Annotated[bool, "normalise lengths between LDA and PLDA"] = True
    ridge: Annotated[float, "least share of the mean variance added to the within-speaker covariance"] = 0.05
    smoothing: Annotated[float, "how far PLDA's speaker variances are pulled to their mean, 0 to 1"] = 0.2
    speaker_factors: Annotated[
        int, "if above 0, the paper's heavy-tailed PLDA: this many factors, with no LDA or length normalisation"
    ] = 0
    num_iters: Annotated[int, "EM iterations of each PLDA"] = 10

    def __post_init__(self) -> None:
        if self.lda_dim < 1 or self.num_iters < 1 or (self.plda_dim is not None and self.plda_dim < 1):
            raise InputError("--lda-dim, --plda-dim and --num-iters must be at least 1")
        if self.speaker_factors < 0:
            raise InputError("--speaker-factors cannot be negative")
        if not (0 <= self.ridge <= 1 and 0 <= self.smoothing <= 1):
            raise InputError("--ridge and --smoothing must lie between 0 and 1")


class TrainingSet:
    """Raw `vectors` (N, D), the `voices` (N,) that they belong to, and what several back ends compute from them.

    With `speeds` (N,), each speed of a speaker is a voice of its own, which gives a small corpus more to tell apart.
    """

    def __init__(self, vectors: Array, speakers: Array, options: BackendOptions, speeds: Array | None = None) -> None:
        self.vectors, self.options, self.voices, self._speakers = vectors, options, speakers, speakers
        if speeds is not None:
            self.voices = np.unique(np.rec.fromarrays([speakers, speeds]), return_inverse=True)[1]
        self.scatter = _scatter(vectors, self.voices, speakers)
        dim = vectors.shape[1]
        # The fewer observations there are for each dimension, the less their covariance is to be believed.
        self.ridge = max(options.ridge, dim / (dim + self.scatter.within_dof))
        self.lda, self.plda = cache(self._train_lda), cache(self._train_plda)

    def _train_lda(self, kept: int) -> Preprocessing:
        rows = estimate_lda(self.scatter, kept, self.ridge)
        # In one dimension, normalising the length would leave only a sign.
        return Preprocessing(self.scatter.mean, rows, self.options.length_norm and len(rows) > 1)

    def _train_plda(self, kept: int) -> Plda:
        reduced = _scatter(self.lda(kept).apply(self.vectors), self.voices, self._speakers)
        return train_plda(reduced, self.options.num_iters, self.ridge)


def train_cosine(data: TrainingSet) -> Backend:
    return Backend(data.lda(data.options.lda_dim), Cosine())


def train_gaussian(data: TrainingSet) -> Backend:
    kept = data.options.plda_dim or data.options.lda_dim
    return Backend(data.lda(kept), _smooth(data.plda(kept), data.options.smoothing))


def train_heavy_tailed(data: TrainingSet) -> Backend:
    options = data.options
    if options.speaker_factors:
        return _train_on_whole_vectors(data.vectors, data.voices, data.scatter, options)
    lda, start = data.lda(options.lda_dim), data.plda(options.lda_dim)
    model = train_htplda(start, lda.apply(data.vectors), data.voices, options.num_iters, data.ridge)
    return Backend(lda, replace(model, gaussian=_smooth(model.gaussian, options.smoothing)))


def _train_on_whole_vectors(vectors: Array, voices: Array, scatter: Scatter, options: BackendOptions) -> Backend:
    """Kenny's model: a low-rank speaker part and a full residual, with no LDA, length normalisation or smoothing."""
    dim = vectors.shape[1]
    centring = Preprocessing(scatter.mean, np.eye(dim), length_norm=False)
    # Only a corpus too small to give the residual's covariance gets a ridge.
    ridge = 0.0 if scatter.within_dof >= 2 * dim else dim / (dim + scatter.within_dof)
    start = train_plda(replace(scatter, means=scatter.means - scatter.mean), options.num_iters, ridge)
    start = replace(start, psi=np.where(np.arange(dim) < options.speaker_factors, start.psi, 0))
    return Backend(centring, train_htplda(start, vectors - scatter.mean, voices, options.num_iters, ridge))


def _scatter(vectors: Array, voices: Array, speakers: Array) -> Scatter:
    """Collect the statistics by voice, counting part of what separates one speaker's voices as variation within them.

    People speak higher or lower from one day to the next, which a corpus with few sessions does not show.
    """
    scatter = Scatter.of(vectors, voices)
    owners = speakers[np.unique(voices, return_index=True)[1]]
    if len(np.unique(owners)) == len(owners):
        return scatter
    siblings = Scatter.of(scatter.means, owners)
    drift = SPEED_SHARE * siblings.within / siblings.within_dof
    return replace(scatter, within=scatter.within + scatter.within_dof * drift)


def _smooth(plda: Plda, share: float) -> Plda:
    """Even out the speaker variances: new speakers also differ in directions where the training speakers did not."""
    return replace(plda, psi=(1 - share) * plda.psi + share * plda.psi.mean())
