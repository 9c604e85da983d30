"""The count's measures, on segments sampled from the model, where each has a known value."""

import numpy as np
import pytest

from twowire.diarization.clustering import cluster
from twowire.diarization.counting import dispersions, gaps
from twowire.diarization.variational import Evidence
from twowire.ivector import packed

RANK, PRECISION = 20, 4.0


def sample(ivectors, rng, scatter=1.0):
    """One second for each of the i-vectors (M, R): b ~ N(P y, scatter · P)."""
    linear = PRECISION * ivectors + rng.normal(0, (scatter * PRECISION) ** 0.5, ivectors.shape)
    precision = packed.pack(PRECISION * np.eye(RANK, dtype=np.float32))
    return Evidence(linear.astype(np.float32), np.tile(precision, (len(ivectors), 1))), np.ones(len(ivectors))


@pytest.mark.parametrize("scatter", [1, 3])
def test_dispersion_and_gap_are_those_sampled(scatter):
    rng = np.random.default_rng(0)
    voices, labels = rng.normal(0, 0.5, (2, RANK)), rng.integers(2, size=1000)
    segments, seconds = sample(voices[labels], rng, scatter)
    assert dispersions(segments, np.eye(2)[labels]) == pytest.approx([scatter] * 2, rel=0.05)
    expected = np.linalg.norm(voices[0] - voices[1]) * (PRECISION / scatter) ** 0.5
    assert gaps(segments, seconds, np.eye(2)[labels], np.array([[0, 1]])) == pytest.approx([expected], rel=0.07)


@pytest.mark.parametrize("speakers", [2, 3, 4])
@pytest.mark.parametrize("minutes", [2, 30])
def test_moods_and_minutes_add_no_speakers(speakers, minutes):
    rng = np.random.default_rng(speakers)
    voices, labels = rng.normal(size=(speakers, RANK)), np.repeat(np.arange(10 * minutes) % speakers, 6)
    moods = np.repeat(rng.normal(0, 0.35, 20 * minutes), 3)[:, None] * rng.normal(size=RANK)
    fit = cluster(*sample(voices[labels] + moods, rng, scatter=2), None)
    assert len(fit.speakers.means) == speakers


@pytest.mark.parametrize("speakers", [1, 2, 3])
def test_murmurs_scattered_through_a_long_call_are_nobody(speakers):
    rng = np.random.default_rng(speakers)
    voices, labels = rng.normal(size=(speakers, RANK)), np.repeat(np.arange(100) % speakers, 6)
    murmurs = rng.random(len(labels)) < 0.08
    ivectors = np.where(murmurs[:, None], rng.normal(size=RANK), voices[labels])
    found = cluster(*sample(ivectors, rng), None, usual=min(speakers, 2)).responsibilities
    assert found.shape[1] == speakers
    assert len(set(zip(labels[~murmurs], found.argmax(axis=1)[~murmurs], strict=True))) == speakers


@pytest.mark.parametrize(("speakers", "turns"), [(2, slice(None, None, 10)), (3, slice(150, 166))])
def test_a_listener_who_only_murmurs_and_a_third_person_who_speaks_once_are_counted(speakers, turns):
    rng = np.random.default_rng(speakers)
    labels = np.repeat(np.arange(50) % (speakers - 1), 6)
    labels[turns] = speakers - 1
    fit = cluster(*sample(1.5 * rng.normal(size=(speakers, RANK))[labels], rng), None)
    assert len(fit.speakers.means) == speakers
