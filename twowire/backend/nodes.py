"""A short cut for the sums over hundreds of dimensions that each update of heavy-tailed PLDA needs.

All have the form Σ_i a_i f(ψ_i), where f is one of a few smooth functions of ψ / (u + v ψ). Whatever u and v are, the
values of f at a dozen of the ψ_i, the nodes, fix the rest. So the a_i are gathered onto the nodes just once.
"""

import numpy as np

from twowire.types import Array

TOLERANCE = 1e-6  # of a function's largest value, at worst; scores lose more to float32's rounding


def choose_nodes(psi: Array) -> tuple[Array, Array]:
    """Return nodes (K,) and weights (K, d), with f(psi) = f(nodes) @ weights. This is QR with column pivoting."""
    ratios = np.geomspace(psi.min() / 1e4, psi.max() * 1e4, 200)[:, None]  # u / v
    variances = 1 / (ratios + psi)
    shares = psi * variances
    table = np.vstack([variances, shares, shares * variances, shares**2, np.log1p(psi / ratios)])
    table /= table.max(axis=1, keepdims=True)
    rest, chosen = table.copy(), []
    while np.abs(rest).max() > TOLERANCE:
        chosen.append(np.linalg.norm(rest, axis=0).argmax())
        column = rest[:, chosen[-1]]
        rest -= np.outer(column, column @ rest / (column @ column))
    return psi[chosen], np.linalg.lstsq(table[:, chosen], table)[0]
