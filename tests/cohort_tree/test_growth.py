from dataclasses import replace

import numpy as np
import pytest
from helpers.mixtures import names, random_stack

from twowire.cohort_tree import distance, growth
from twowire.cohort_tree.stack import GmmStack
from twowire.errors import InputError


def cohorts(tree, level):
    return {name: {tree.speakers[other] for other in tree.cohort(tree.leaf(name), level)} for name in tree.speakers}


def assert_sound(tree, branch_level=growth.BRANCH_LEVEL):
    """Cohorts have their size, distances are true, and each summary has the mean of the leaves below it."""
    np.testing.assert_allclose(
        distance.unpack(tree.distances, np.arange(len(tree.speakers))), distance.within(tree.models), atol=1e-2
    )
    centres = [np.einsum("nc,ncd->nd", stack.weights, stack.means) for stack in tree.nodes]
    assert len(tree.nodes[-1]) == 1
    for level, column in enumerate(tree.ancestors.T):
        sizes = np.bincount(column)
        assert 2**level <= sizes.min() <= sizes.max() < 2**level * (2 if level <= branch_level else 4)
        expected = [centres[0][column == node].mean(axis=0) for node in range(len(sizes))]
        np.testing.assert_allclose(centres[level], expected, atol=2e-3)


@pytest.mark.parametrize("method", ["bottom-up", "top-down"])
def test_any_run_of_additions_and_removals_leaves_a_sound_tree(method, monkeypatch):
    monkeypatch.setattr(growth, "BRANCH_LEVEL", 2)
    rng, models = np.random.default_rng(0), random_stack(90)
    everyone = np.array(names(90))
    tree, used = growth.build(everyone[:1].tolist(), models[:1], method), 1
    while used < 85:
        if len(tree.speakers) > 3 and rng.random() < 0.3:
            tree = growth.prune(tree, rng.choice(tree.speakers, rng.integers(1, 4), replace=False).tolist())
        else:
            batch = slice(used, used := used + rng.integers(1, 5))
            tree = growth.grow(tree, everyone[batch].tolist(), models[batch])
        assert_sound(tree, 2)
        np.testing.assert_array_equal(tree.models.means, models.means[everyone.searchsorted(tree.speakers)])


def test_growing_125_to_222_gives_the_tree_of_222_with_cohorts_of_the_same_size():
    models, speakers = random_stack(222), names(222)
    first = growth.build(speakers[:125], models[:125])
    grown = growth.grow(first, speakers[125:], models[125:])
    assert cohorts(grown, 4) == cohorts(growth.build(speakers, models), 4)
    assert [round(np.bincount(tree.ancestors[:, 4]).mean()) for tree in (first, grown)] == [18, 17]


def test_one_newcomer_costs_its_own_distances_and_disturbs_one_branch(monkeypatch):
    models, speakers = random_stack(601), names(601)
    tree = growth.build(speakers[:600], models[:600])
    tree = replace(tree, distances=tree.distances + 1)  # a value that was computed again would lose this mark
    sizes, between = [], distance.between
    monkeypatch.setattr(distance, "between", lambda a, b: sizes.append(len(a) * len(b)) or between(a, b))
    grown = growth.grow(tree, speakers[600:], models[600:])
    assert sum(sizes) < 650
    np.testing.assert_array_equal(grown.distances[: len(tree.distances)], tree.distances)
    before, after = cohorts(tree, 4), cohorts(grown, 4)
    assert 0 < sum(before[name] != after[name] for name in before) < 256


def test_order_of_the_list_does_not_matter():
    models, speakers, order = random_stack(40), names(40), np.random.default_rng(0).permutation(40)
    tree, shuffled = growth.build(speakers, models), growth.build([speakers[i] for i in order], models[order])
    assert tree.speakers == shuffled.speakers
    np.testing.assert_array_equal(tree.nodes[-1].means, shuffled.nodes[-1].means)


def test_a_removed_voice_survives_in_no_summary():
    models = random_stack(400)
    stranger = GmmStack(models.weights[:1], models.means[:1] + 1e4, models.variances[:1])
    tree = growth.build([*names(400), "stranger"], GmmStack.join([models, stranger]))
    assert all(stack.means.max() > 20 for stack in tree.nodes)
    pruned = growth.prune(tree, ["stranger"])
    assert all(stack.means.max() < 20 for stack in pruned.nodes)
    assert_sound(pruned)


def test_an_emptied_tree_grows_again():
    tree = growth.prune(growth.build(names(3), random_stack(3)), names(3))
    assert not tree.speakers
    assert_sound(growth.grow(tree, names(5), random_stack(5)))


def test_refusals(monkeypatch):
    tree = growth.build(names(5), random_stack(5))
    with pytest.raises(InputError, match=r"5 speakers is too small for a 3-level cohort.*at most 2"):
        tree.cohort(0, 3)
    with pytest.raises(InputError, match="speaker zed is not enrolled"):
        growth.prune(tree, ["zed"])
    monkeypatch.setattr(growth, "MAX_SPEAKERS", 5)
    with pytest.raises(InputError, match="at most 5 speakers"):
        growth.grow(tree, ["zed"], random_stack(1))
