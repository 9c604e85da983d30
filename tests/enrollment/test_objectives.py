"""Eqs. 2-7 against a literal enumeration, in plain probabilities."""

import itertools
from math import comb, exp, log, prod

import numpy as np
import pytest

from twowire.backend.cosine import Cosine
from twowire.backend.htplda import HeavyTailedPlda
from twowire.backend.plda import Plda
from twowire.enrollment.selection import best_choice, objective_tables

GAUSSIAN = Plda(np.zeros(3), np.eye(3), np.array([3, 1, 0.5]))
OBJECTIVES = ["cos", "like", "like-bar", "post", "post-bar"]


def literal(model, calls, objective, combination):
    def density(*vectors):
        return exp(model.coherence(np.array([vectors])).item())

    def posterior(vectors, speakers):
        count = len(vectors)
        joint = {count: prod(map(density, vectors)) * (count + 1) / 2**count}
        for k in range(1, count):
            likelihood = sum(
                density(*(v for r, v in enumerate(vectors) if r not in lone)) * prod(density(vectors[r]) for r in lone)
                for lone in itertools.combinations(range(count), k - 1)
            )
            joint[k] = likelihood * comb(count, k - 1) / 2**count
        return joint[speakers] / sum(joint.values())

    chosen = [call[side] for call, side in zip(calls, combination, strict=True)]
    others = [np.delete(call, side, axis=0) for call, side in zip(calls, combination, strict=True) if len(call) > 1]
    match objective:
        case "cos":
            return sum(a @ b / np.linalg.norm(a) / np.linalg.norm(b) for a, b in itertools.permutations(chosen, 2))
        case "like":
            return log(density(*chosen))
        case "like-bar":
            return log(density(*chosen) * prod(density(vector) for rest in others for vector in rest))
        case "post":
            return log(posterior(chosen, 1))
    differ = [log(posterior(j, len(j))) for j in itertools.product(*others)] if len(others) > 1 else [0]
    return log(posterior(chosen, 1)) + np.mean(differ)


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("sizes", [(2, 2), (2, 2, 2), (2, 2, 2, 2), (3, 1, 2), (1, 2), (1, 1)])
@pytest.mark.parametrize("model", [GAUSSIAN, HeavyTailedPlda(GAUSSIAN, 6, 4)], ids=["gaussian", "heavy"])
def test_tables_match_the_printed_formulas(model, sizes, objective):
    rng = np.random.default_rng(len(sizes))
    calls = [1.5 * rng.normal(size=(size, 3)) for size in sizes]
    model = Cosine() if objective == "cos" else model
    [table] = objective_tables(model, calls, objective)
    assert table.shape == sizes
    for combination in list(np.ndindex(sizes))[::3]:
        assert table[combination] == pytest.approx(literal(model, calls, objective, combination))


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("count", [2, 6, 23])
def test_the_target_is_found_in_any_number_of_calls(objective, count):
    """The evidence here is in the hundreds, where posteriors round to 1."""
    rng = np.random.default_rng(count)
    model = Cosine() if objective == "cos" else Plda(np.zeros(200), np.eye(200), np.full(200, 9.0))
    voices, truth = 3 * rng.normal(size=(count, 2, 200)), rng.integers(2, size=count)
    voices[np.arange(count), truth] = 3 * rng.normal(size=200)
    calls = list(voices + rng.normal(size=voices.shape))
    np.testing.assert_array_equal(best_choice(objective_tables(model, calls, objective)), truth)
