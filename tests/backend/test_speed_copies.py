import numpy as np

from twowire.backend.kinds import train_backends
from twowire.backend.labelled import Labelled
from twowire.backend.training import SPEED_SHARE, BackendOptions


def corpus(rng, count=300, dim=6):
    """Four vectors of each speaker at each of three speeds. Speed moves the first dimension alone."""
    speakers, speeds = np.repeat(np.arange(count), 12), np.tile(np.repeat([0.9, 1, 1.1], 4), count)
    vectors = 2 * rng.normal(size=(count, dim))[speakers] + rng.normal(size=(len(speakers), dim))
    vectors[:, 0] += 40 * (speeds - 1)
    return vectors, speakers, speeds


def test_a_share_of_the_change_with_speed_counts_as_variation_within_a_speaker():
    vectors, speakers, speeds = corpus(np.random.default_rng(0))
    options = BackendOptions(length_norm=False, ridge=0)
    projection = train_backends(vectors, speakers, options, speeds)["lda"].preprocessing.projection
    within = np.diag(np.linalg.inv(projection.T @ projection))
    drift = np.array([16, 0, 0, 0, 0, 0]) + 1 / 4  # the variance of -4, 0 and 4, and that of a mean of four
    np.testing.assert_allclose(within, 1 + SPEED_SHARE * drift, rtol=0.08)


def test_gaussian_plda_can_keep_more_dimensions_than_the_others():
    vectors, speakers, _ = corpus(np.random.default_rng(0), count=30)
    backends = train_backends(vectors, speakers, BackendOptions(lda_dim=2, plda_dim=1000))
    assert {kind: each.project(vectors).shape[1] for kind, each in backends.items()} == {
        "lda": 2,
        "plda": 6,
        "htplda": 2,
    }


def test_natural_vectors_are_those_nearest_to_the_true_speed():
    vectors, speakers, speeds = corpus(np.random.default_rng(0), count=3)
    data = Labelled(vectors, speakers, speakers, speakers, speakers, np.ones(len(speeds)), speeds)
    np.testing.assert_array_equal(data.natural().vectors, vectors[speeds == 1])
