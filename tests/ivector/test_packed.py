import numpy as np
import pytest

from twowire.errors import InputError
from twowire.ivector import packed

pytestmark = pytest.mark.parametrize("rank", [1, 2, 7, 10])  # LAPACK lays odd and even ranks out differently


def rows_of(rank, seed=0):
    return np.random.default_rng(seed).standard_normal((5, rank), np.float32)


def test_packing_keeps_the_matrix_and_the_trace(rank):
    first, second = (rows.T @ rows for rows in (rows_of(rank), rows_of(rank, 1)))
    assert np.array_equal(packed.unpack(packed.pack(np.stack([first, second]))), [first, second])
    assert packed.pack(first) @ packed.pack_for_trace(second) == pytest.approx(np.trace(first @ second), rel=1e-5)


def test_algebra_on_triangles_matches_that_on_matrices(rank):
    rows = rows_of(rank)
    triangle = np.zeros(packed.packed_size(rank), np.float32)
    packed.add_gram(triangle, rows[:2])
    packed.add_gram(triangle, rows[2:])
    factor, matrix = packed.Cholesky(triangle, ridge=2.0), rows.T @ rows + 2 * np.eye(rank)
    np.testing.assert_allclose(packed.unpack(triangle), rows.T @ rows, atol=1e-5)
    np.testing.assert_allclose(factor.solve(rows), rows @ np.linalg.inv(matrix), atol=1e-5)
    np.testing.assert_allclose(packed.unpack(factor.inverse()), np.linalg.inv(matrix), atol=1e-5)
    assert factor.log_determinant() == pytest.approx(np.linalg.slogdet(matrix)[1], rel=1e-5)


@pytest.mark.parametrize("value", [-5, np.nan])
def test_an_impossible_precision_is_refused(rank, value):
    with pytest.raises(InputError, match="cannot be factored"):
        packed.Cholesky(packed.pack(np.full((rank, rank), value)), ridge=1.0)
