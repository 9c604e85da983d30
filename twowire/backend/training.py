"""From labelled vectors to the three back ends."""

from dataclasses import dataclass, replace
from typing import Annotated

from twowire.backend.base import Backend, Kind
from twowire.backend.cosine import Cosine
from twowire.backend.htplda_training import train_htplda
from twowire.backend.lda import estimate_lda
from twowire.backend.plda import Plda, train_plda
from twowire.backend.preprocessing import Preprocessing
from twowire.backend.scatter import Scatter
from twowire.errors import InputError
from twowire.types import Array


@dataclass(frozen=True)
class BackendOptions:
    lda_dim: Annotated[int, "dimensions kept by LDA; fewer if the speakers span fewer"] = 150
    length_norm: Annotated[bool, "normalise lengths between LDA and PLDA"] = True
    ridge: Annotated[float, "least share of the mean variance added to the within-speaker covariance"] = 0.05
    smoothing: Annotated[float, "how far PLDA's speaker variances are pulled to their mean, 0 to 1"] = 0.2
    num_iters: Annotated[int, "EM iterations of each PLDA"] = 10

    def __post_init__(self) -> None:
        if self.lda_dim < 1 or self.num_iters < 1:
            raise InputError("--lda-dim and --num-iters must be at least 1")
        if not (0 <= self.ridge <= 1 and 0 <= self.smoothing <= 1):
            raise InputError("--ridge and --smoothing must lie between 0 and 1")


def train_backends(vectors: Array, speakers: Array, options: BackendOptions) -> dict[Kind, Backend]:
    """Train every kind of back end on raw vectors (N, D) with speaker labels (N,)."""
    scatter = Scatter.of(vectors, speakers)
    dim = vectors.shape[1]
    # The fewer observations there are for each dimension, the less their covariance is to be believed.
    ridge = max(options.ridge, dim / (dim + scatter.within_dof))
    projection = estimate_lda(scatter, options.lda_dim, ridge)
    # In one dimension, normalising the length would leave only a sign.
    preprocessing = Preprocessing(scatter.mean, projection, options.length_norm and len(projection) > 1)
    reduced = preprocessing.apply(vectors)
    gaussian = train_plda(Scatter.of(reduced, speakers), options.num_iters, ridge)
    heavy = train_htplda(gaussian, reduced, speakers, options.num_iters, ridge)
    return {
        "lda": Backend(preprocessing, Cosine()),
        "plda": Backend(preprocessing, _smooth(gaussian, options.smoothing)),
        "htplda": Backend(preprocessing, replace(heavy, gaussian=_smooth(heavy.gaussian, options.smoothing))),
    }


def _smooth(plda: Plda, share: float) -> Plda:
    """Even out the speaker variances: new speakers also differ in directions where the training speakers did not."""
    return replace(plda, psi=(1 - share) * plda.psi + share * plda.psi.mean())
