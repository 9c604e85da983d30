"""The memory and disk that a total-variability model of C Gaussians, D dimensions and R factors needs, in bytes."""

from twowire.ivector.model import BATCH_SIZE, LARGE_BATCH_SIZE, has_large_grams
from twowire.ivector.packed import packed_size

_FLOAT = 4
_PROCESS = 200 << 20  # the interpreter, its libraries and one recording's features


def stats_bytes(num_gauss: int, dim: int) -> int:
    """One recording's Baum-Welch statistics."""
    return _FLOAT * num_gauss * (1 + dim)


def accumulator_bytes(num_gauss: int, dim: int, rank: int) -> int:
    """One job's accumulator. The loadings and their Gram matrices together are the same size."""
    return _FLOAT * num_gauss * (packed_size(rank) + dim * rank)


def extraction_bytes(num_gauss: int, dim: int, rank: int) -> int:
    """The peak of a job that extracts i-vectors, however many."""
    if has_large_grams(num_gauss, rank):
        return _PROCESS + _FLOAT * num_gauss * dim * rank + _batch_bytes(LARGE_BATCH_SIZE, num_gauss, dim, rank)
    return _PROCESS + accumulator_bytes(num_gauss, dim, rank) + _batch_bytes(BATCH_SIZE, num_gauss, dim, rank)


def training_bytes(num_gauss: int, dim: int, rank: int) -> int:
    """The peak of a job that accumulates, sums or estimates."""
    return _PROCESS + 2 * accumulator_bytes(num_gauss, dim, rank) + _batch_bytes(BATCH_SIZE, num_gauss, dim, rank)


def _batch_bytes(size: int, num_gauss: int, dim: int, rank: int) -> int:
    return size * (3 * stats_bytes(num_gauss, dim) + _FLOAT * packed_size(rank))
