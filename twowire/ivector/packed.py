"""Symmetric matrices held as one triangle, a vector of R (R + 1) / 2 numbers.

Weighted sums of many such matrices are then one matrix product at half the cost. The order is LAPACK's
"rectangular full packed", which it can factor and invert in place at the speed of a full matrix.
"""

import math
from functools import cache

import numpy as np
import scipy

from twowire.errors import InputError
from twowire.types import Array


def packed_size(rank: int) -> int:
    return rank * (rank + 1) // 2


def pack(matrices: Array) -> Array:
    """Return the triangles (..., R (R + 1) / 2) of symmetric matrices (..., R, R)."""
    rows, columns = _coordinates(matrices.shape[-1])
    return matrices[..., rows, columns]


def unpack(triangles: Array) -> Array:
    """Return the symmetric matrices (..., R, R) of triangles (..., R (R + 1) / 2)."""
    return triangles.take(_positions(_rank(triangles)), axis=-1)


def pack_for_trace(matrices: Array) -> Array:
    """Pack symmetric M (..., R, R) so that `pack(P) @ pack_for_trace(M)` is tr(P M)."""
    return pack(matrices * (2 - np.eye(matrices.shape[-1], dtype=matrices.dtype)))


def add_gram(triangle: Array, rows: Array, keep: float = 1.0) -> None:
    """Add XᵀX to `keep` times a contiguous float32 triangle in place, for rows X (K, R)."""
    scipy.linalg.lapack.ssfrk(rows.shape[1], len(rows), 1.0, rows.T, keep, triangle, overwrite_c=True)


def add_product(total: Array, left: Array, right: Array) -> None:
    """Add leftᵀ right to total in place, without a temporary that would be gigabytes at the paper's size."""
    scipy.linalg.blas.sgemm(1.0, right.T, left.T, beta=1.0, c=total.T, trans_b=True, overwrite_c=True)


class Cholesky:
    """The factor of A + ridge · I, for a float32 triangle A that is positive semi-definite."""

    def __init__(self, triangle: Array, ridge: float) -> None:
        self._rank = _rank(triangle)
        self._diagonal = _positions(self._rank).diagonal()
        shifted = triangle.astype(np.float32)
        shifted[self._diagonal] += ridge
        self._factor, failed = scipy.linalg.lapack.spftrf(self._rank, shifted, overwrite_a=True)
        if failed or not np.isfinite(self._factor[self._diagonal]).all():
            raise InputError("the statistics are damaged or far out of range: a precision matrix cannot be factored")

    def solve(self, rows: Array) -> Array:
        """Return X (A + ridge · I)⁻¹ for rows X (K, R)."""
        solution: Array = scipy.linalg.lapack.spftrs(self._rank, self._factor, rows.T)[0]
        return solution.T

    def inverse(self) -> Array:
        """Return the inverse as a triangle."""
        return np.asarray(scipy.linalg.lapack.spftri(self._rank, self._factor)[0])

    def log_determinant(self) -> float:
        return 2 * float(np.log(self._factor[self._diagonal]).sum())


def _rank(triangles: Array) -> int:
    return math.isqrt(2 * triangles.shape[-1])


@cache
def _coordinates(rank: int) -> tuple[Array, Array]:
    """Return the row and the column of each packed element, by letting LAPACK pack a matrix of indices."""
    indices, _ = scipy.linalg.lapack.dtrttf(np.arange(rank * rank, dtype=np.float64).reshape(rank, rank))
    return np.divmod(indices.astype(np.intp), rank)


@cache
def _positions(rank: int) -> Array:
    """Return where each element of a matrix (R, R) lies in its triangle."""
    rows, columns = _coordinates(rank)
    positions = np.empty((rank, rank), np.intp)
    positions[rows, columns] = positions[columns, rows] = np.arange(len(rows))
    return positions
