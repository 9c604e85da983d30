import numpy as np
import pytest

from twowire.cohort_tree import speaker_model
from twowire.errors import InputError


def cepstra(speech_frames, seed=0):
    mfcc = np.random.default_rng(seed).normal(0, 0.1, (speech_frames + 100, 12)).astype(np.float32)
    mfcc[:speech_frames, 0] += 8
    return mfcc


def test_lbg_finds_separate_clusters_and_floors_their_variance():
    rng = np.random.default_rng(0)
    centres = rng.normal(0, 5, (3, 8))
    frames = centres[rng.choice(3, 3000, p=[0.5, 0.3, 0.2])] + rng.normal(0, 0.1, (3000, 8))
    gmm = speaker_model.train_lbg(frames, rng)
    nearest = np.linalg.norm(gmm.means[:, None] - centres, axis=-1).argmin(axis=1)
    assert gmm.num_gauss == 32
    np.testing.assert_allclose(np.bincount(nearest, gmm.weights), [0.5, 0.3, 0.2], atol=0.03)
    assert (gmm.variances >= 0.999 * speaker_model.VARIANCE_FLOOR * frames.var(axis=0)).all()


@pytest.mark.parametrize("distinct", [1, 2])
def test_lbg_stays_finite_on_degenerate_frames(distinct):
    gmm = speaker_model.train_lbg(np.resize(np.eye(distinct, 6), (300, 6)), np.random.default_rng(0))
    assert np.isfinite([np.log(gmm.weights).sum(), gmm.means.sum(), np.log(gmm.variances).sum()]).all()


def test_pauses_stay_and_each_utterance_loses_its_own_mean():
    frames = speaker_model.prepare_frames([cepstra(200), cepstra(200) + 5], 3)
    assert frames.shape == (600, 36)
    np.testing.assert_allclose(frames[:300], frames[300:], atol=1e-4)


def test_length_counts_speech_and_not_silence():
    with pytest.raises(InputError, match=r"too little audio: 2\.50 s of speech, where 3 s are needed"):
        speaker_model.prepare_frames([cepstra(250)], 3)
