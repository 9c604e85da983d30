import numpy as np
import pytest

from twowire.enrollment import linking
from twowire.enrollment.linking import link_sides


def sample(speakers, noise=0.7, dim=128, seed=0):
    """Every side shares an offset, as the calls of one site do."""
    rng = np.random.default_rng(seed)
    voices, site = rng.normal(size=(speakers.max() + 1, dim)), 2 * rng.normal(size=dim)
    return (site + voices[speakers] + noise * rng.normal(size=(len(speakers), dim))).astype(np.float32)


def together(labels):
    return np.triu(labels[:, None] == labels, 1)


def link(speakers, **options):
    return link_sides(sample(speakers, **options), np.arange(len(speakers)) // 2).labels


@pytest.mark.parametrize("agents", [1, 3, 40])
def test_the_few_who_ring_again_are_found_among_agents_and_strangers(agents):
    callers = np.r_[np.arange(10).repeat(3), np.arange(10, 280)] + agents
    speakers = np.column_stack([np.arange(len(callers)) % agents, callers]).ravel()
    assert (together(link(speakers)) == together(speakers)).all()


def test_strangers_are_rarely_linked_however_many_they_are():
    assert sum(together(link(np.arange(size), seed=size)).sum() for size in (2, 6, 20, 100, 400, 2000)) <= 1


def test_two_voices_that_keep_meeting_are_two_people_however_alike():
    speakers = np.r_[np.zeros(2, int), np.arange(1, 99)]
    labels = link(speakers)
    assert len(set(labels)) == len(speakers)


def test_the_sketch_of_a_large_collection_finds_the_same_groups(monkeypatch):
    speakers = np.random.default_rng(0).permutation(np.r_[np.arange(150).repeat(4), np.arange(150, 550)])
    exact = link(speakers, dim=256, noise=0.5)
    monkeypatch.setattr(linking, "ROWS", 16)
    monkeypatch.setattr(linking, "SKETCH_DIM", 96)
    assert (together(link(speakers, dim=256, noise=0.5)) == together(exact)).all()
    assert (together(exact) & together(speakers)).sum() > 0.99 * max(together(speakers).sum(), together(exact).sum())
