import numpy as np

from twowire.gmm.sampling import sample_frames

UTTERANCES = [(f"u{n}", part) for n, part in enumerate(np.split(np.arange(20000.0)[:, None], [10, 500, 9000, 9900]))]


def test_the_sample_is_uniform_and_without_repeats():
    frames = sample_frames(UTTERANCES, 2000, seed=0)
    assert len(np.unique(frames)) == 2000
    np.testing.assert_allclose(np.histogram(frames, 4, (0, 20000))[0], 500, atol=70)


def test_the_sample_depends_on_the_seed_but_not_on_the_order():
    frames = sample_frames(UTTERANCES, 300, seed=0)
    assert np.array_equal(frames, sample_frames(UTTERANCES[::-1], 300, seed=0))
    assert not np.array_equal(frames, sample_frames(UTTERANCES, 300, seed=1))


def test_a_small_corpus_is_kept_whole():
    assert np.array_equal(np.sort(sample_frames(UTTERANCES[:2], 1000, seed=0)[:, 0]), np.arange(500))
