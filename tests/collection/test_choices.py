import itertools
from math import comb

import numpy as np
import pytest

from twowire.backend.plda import Plda
from twowire.collection.choices import search
from twowire.collection.posterior import TARGET_PRESENCE, log_presence
from twowire.enrollment.candidates import ABSENT, Candidates
from twowire.enrollment.selection import best_choice, objective_tables

# Weak enough that the best choice is often not the true one.
MODEL = Plda(np.zeros(10), np.eye(10), np.full(10, 1.2))


def problem(seed, count):
    """The target misses a fifth of the calls, and a partner returns in about half."""
    rng = np.random.default_rng([seed, count])
    voices = rng.normal(size=(count, 2, 10))
    for side, share in enumerate([0.8, 0.5]):
        voices[rng.random(count) < share, side] = rng.normal(size=10)
    calls = [rng.permutation(call) for call in np.sqrt(MODEL.psi) * voices + rng.normal(size=voices.shape)]
    candidates = Candidates(MODEL, calls)

    def weigh(choices):
        present = (choices != ABSENT).sum(axis=1)
        return candidates.evidence(choices) / 2 + log_presence(count, TARGET_PRESENCE)[present] - present * np.log(2)

    closeness = MODEL.score_all(list(candidates.vectors[:, None]), candidates.vectors)
    return calls, weigh, search(candidates.starts, closeness, weigh, np.ones(2 * count, dtype=bool))[0]


@pytest.mark.parametrize(("count", "problems"), [(3, 5), (7, 40), (9, 10), (12, 3)])
def test_the_search_agrees_with_trying_everything(count, problems):
    everything = np.array(list(itertools.product([0, 1, -1], repeat=count)))
    for seed in range(problems):
        _, weigh, found = problem(seed, count)
        np.testing.assert_array_equal(found, everything[weigh(everything).argmax()])


@pytest.mark.parametrize("seed", range(4))
def test_on_fifty_calls_it_does_at_least_as_well_as_the_grouping(seed):
    calls, weigh, found = problem(seed, 50)
    ours, grouped = weigh(np.stack([found, best_choice(objective_tables(MODEL, calls, "like-bar"))]))
    assert ours >= grouped


def test_the_prior_over_sets_of_calls_sums_to_one():
    ways = [comb(7, count) for count in range(8)]
    assert ways @ np.exp(log_presence(7, (9, 1.5))) == pytest.approx(1)
