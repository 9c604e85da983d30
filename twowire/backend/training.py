"""From labelled vectors to the three back ends."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated

import numpy as np

from twowire.backend.base import Backend, Kind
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


def train_backends(
    vectors: Array, speakers: Array, options: BackendOptions, speeds: Array | None = None
) -> dict[Kind, Backend]:
    """Train every kind of back end on raw vectors (N, D) with speaker labels (N,).

    With `speeds` (N,), each speed of a speaker is a voice of its own, which gives a small corpus more to tell apart.
    """
    voices = speakers
    if speeds is not None:
        voices = np.unique(np.rec.fromarrays([speakers, speeds]), return_inverse=True)[1]
    scatter = _scatter(vectors, voices, speakers)
    dim = vectors.shape[1]
    # The fewer observations there are for each dimension, the less their covariance is to be believed.
    ridge = max(options.ridge, dim / (dim + scatter.within_dof))
    plda_dim = options.plda_dim or options.lda_dim
    projection = estimate_lda(scatter, max(options.lda_dim, plda_dim), ridge)

    @cache
    def reduce(kept: int) -> tuple[Preprocessing, Plda]:
        # In one dimension, normalising the length would leave only a sign.
        rows = projection[:kept]
        preprocessing = Preprocessing(scatter.mean, rows, options.length_norm and len(rows) > 1)
        reduced = _scatter(preprocessing.apply(vectors), voices, speakers)
        return preprocessing, train_plda(reduced, options.num_iters, ridge)

    (narrow, start), (wide, gaussian) = reduce(options.lda_dim), reduce(plda_dim)
    if options.speaker_factors:
        heavy = _train_on_whole_vectors(vectors, voices, scatter, options)
    else:
        model = train_htplda(start, narrow.apply(vectors), voices, options.num_iters, ridge)
        heavy = Backend(narrow, replace(model, gaussian=_smooth(model.gaussian, options.smoothing)))
    return {
        "lda": Backend(narrow, Cosine()),
        "plda": Backend(wide, _smooth(gaussian, options.smoothing)),
        "htplda": heavy,
    }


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
