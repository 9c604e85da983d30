"""The kinds of back end, by the names that --backend takes."""

from collections.abc import Callable
from typing import NamedTuple

from twowire.backend.base import Backend, Model
from twowire.backend.cosine import Cosine
from twowire.backend.htplda import HeavyTailedPlda
from twowire.backend.plda import Plda
from twowire.backend.training import BackendOptions, TrainingSet, train_cosine, train_gaussian, train_heavy_tailed
from twowire.types import Array


class Kind(NamedTuple):
    model: type[Model]
    train: Callable[[TrainingSet], Backend]


KINDS = {
    "lda": Kind(Cosine, train_cosine),
    "plda": Kind(Plda, train_gaussian),
    "htplda": Kind(HeavyTailedPlda, train_heavy_tailed),
}


def train_backends(
    vectors: Array, speakers: Array, options: BackendOptions, speeds: Array | None = None
) -> dict[str, Backend]:
    """Train every kind of back end on raw vectors (N, D) with speaker labels (N,)."""
    data = TrainingSet(vectors, speakers, options, speeds)
    return {name: kind.train(data) for name, kind in KINDS.items()}
