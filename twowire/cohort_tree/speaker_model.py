"""One speaker's model, from raw cepstra: the paper's front end and its 32 Gaussians by LBG splitting (section 5)."""

from collections.abc import Sequence

import numpy as np

from twowire.errors import InputError
from twowire.features.deltas import add_deltas
from twowire.features.vad import detect_speech
from twowire.gmm.model import DiagGmm
from twowire.gmm.training import accumulate, estimate, keeping_all, split
from twowire.turns import FRAMES_PER_SECOND
from twowire.types import Array

NUM_GAUSS = 32
LEAST_ENROL_SECONDS, LEAST_TEST_SECONDS = 3, 1  # of speech
# A share of the speaker's own variance. It is high because 11 s give each Gaussian only some 35 frames.
VARIANCE_FLOOR = 0.6
_ITERATIONS = 4  # at each size


def speech_seconds(mfcc: Array) -> float:
    """Return how much of the cepstra (T, D) is speech."""
    return np.count_nonzero(detect_speech(mfcc)) / FRAMES_PER_SECOND


def prepare_frames(utterances: Sequence[Array], least_seconds: float) -> Array:
    """Return (T, 3D): each utterance's cepstra less their mean, with Δ and ΔΔ. Pauses stay: they show the channel."""
    if (seconds := sum(map(speech_seconds, utterances))) < least_seconds:
        raise InputError(f"too little audio: {seconds:.2f} s of speech, where {least_seconds:g} s are needed")
    return np.concatenate([add_deltas(mfcc - mfcc.mean(axis=0)) for mfcc in utterances])


def train_lbg(frames: Array, rng: "np.random.Generator") -> DiagGmm:
    """Start from one Gaussian over frames (T, D), then double their number and re-estimate until there are 32."""
    gmm = DiagGmm(np.ones(1), frames.mean(axis=0, keepdims=True), np.ones((1, frames.shape[1])))
    gmm = estimate(gmm, accumulate(gmm, frames), keeping_all(VARIANCE_FLOOR))
    while gmm.num_gauss < NUM_GAUSS:
        gmm = split(gmm, 2 * gmm.num_gauss, rng)
        for _ in range(_ITERATIONS):
            gmm = estimate(gmm, accumulate(gmm, frames), keeping_all(VARIANCE_FLOOR))
    return gmm


def fingerprint(utterances: Sequence[Array]) -> Array:
    """Return the number of frames and the mean cepstrum, (1 + D,), by which the same audio is known again."""
    mfcc = np.concatenate(utterances)
    return np.r_[len(mfcc), mfcc.mean(axis=0, dtype=np.float64)]


def same_audio(first: Array, second: Array) -> bool:
    """Compare two fingerprints, allowing for other dither and another processor's rounding."""
    return bool(np.abs(first - second).max() < 0.1)
