import numpy as np
import pytest

from twowire.backend.verifier import UNTRAINED
from twowire.collection import neighbours, recurring
from twowire.collection.archive import Archive, Batch, Clues
from twowire.collection.decisions import YES_ODDS
from twowire.collection.fitting import fit
from twowire.collection.linking import link as link_sides
from twowire.enrollment.sides import Block


def sample(speakers, noise=0.7, dim=128, seed=0):
    """Every side shares an offset, as the calls of one site do."""
    rng = np.random.default_rng(seed)
    voices, site = rng.normal(size=(speakers.max() + 1, dim)), 2 * rng.normal(size=dim)
    return (site + voices[speakers] + noise * rng.normal(size=(len(speakers), dim))).astype(np.float32)


def together(labels):
    return np.triu(labels[:, None] == labels, 1)


def link(speakers, poor=(), damage=0, **options):
    size, vectors = len(speakers), sample(speakers, **options)
    is_poor = np.isin(np.arange(size), poor)
    vectors[is_poor] += damage * np.random.default_rng(1).normal(size=vectors.shape[1])
    block = Block(np.full(size // 2, 2), vectors, np.full(size, 30.0), is_poor)
    model = fit(UNTRAINED, [block])
    return link_sides(model, model.describe(block), np.arange(size) // 2, YES_ODDS).labels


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


def test_strangers_with_the_same_damage_are_not_one_voice():
    speakers = np.r_[np.arange(200), np.arange(10)]
    assert (together(link(speakers, poor=[20, 41, 60, 81], damage=1.2)) == together(speakers)).all()


def test_the_rough_search_of_a_large_archive_finds_the_same_groups(monkeypatch):
    speakers = np.random.default_rng(0).permutation(np.r_[np.arange(300).repeat(4), np.arange(300, 1100)])
    exact = together(link(speakers, dim=250, noise=0.5))
    for name, value in ("EXACT_UP_TO", 1000), ("LIST_SIZE", 100), ("LISTS_SEARCHED", 8):
        monkeypatch.setattr(neighbours, name, value)
    rough = together(link(speakers, dim=250, noise=0.5))
    for found in exact, rough:
        assert (found & together(speakers)).sum() > 0.99 * max(together(speakers).sum(), found.sum())


def test_linking_only_near_the_new_calls_finds_their_whole_voices(monkeypatch):
    callers = np.random.default_rng(0).permutation(np.r_[np.arange(100).repeat(4), np.arange(100, 700)]) + 5
    speakers, numbers = np.column_stack([np.arange(1000) % 5, callers]).ravel(), np.arange(1000)
    block = Block(np.full(1000, 2), sample(speakers), np.full(2000, 30.0), np.zeros(2000, bool))
    batch = Batch(numbers, block, Clues([()] * 1000, np.where(speakers < 5, np.inf, 0), np.zeros(2000, bool)), numbers)
    monkeypatch.setattr(recurring, "EXACT_UP_TO", 1000)
    found = Archive(UNTRAINED, fit(UNTRAINED, [block])).link([batch], {}, numbers[-30:])
    wanted = {tuple(np.flatnonzero(callers == caller)) for caller in callers[-30:] if caller < 105}
    assert {tuple(voice.calls) for voice in found if not voice.is_agent} == wanted and len(wanted) > 5
