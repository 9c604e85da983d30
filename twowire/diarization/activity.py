"""How many voices are heard in each frame: none, one or several. Tones, music and noise count as none."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from twowire.diarization.network import Network, train
from twowire.errors import InputError
from twowire.features.vad import DECIBELS_PER_NEPER, detect_speech, tidy
from twowire.seeding import rng_for
from twowire.turns import NO_VOICE, ONE_VOICE, OVERLAP, Turn, count_voices, runs
from twowire.types import Array

LOWEST_ENERGY = -50 / DECIBELS_PER_NEPER  # below that of the speech; digital silence would be far outside any training
SILENCE_THRESHOLD = 0.7  # on p(NO_VOICE); above a half, because a clipped word is worse than a little silence
# A stretch is speech only if p(NO_VOICE) is confidently low in this share of it.
SURE_THRESHOLD, SURE_SHARE = 0.05, 0.25
SPEECHLESS_SHARE = 0.2  # in this share of the calls, the pauses also serve as an example of a file with no speech
CHUNK_FRAMES = 400
CHUNKS_PER_BATCH = 16


@dataclass(frozen=True)
class VoiceCounter:
    """A frame classifier, and the standard deviations (D,) that bring its input to unit variance."""

    network: Network
    stds: Array

    def listen(self, mfcc: Array) -> tuple[Array, Array]:
        """Return which frames of MFCCs (T, D) are speech, (T,) bool, and their log odds of being overlap, (T,)."""
        loud = detect_speech(mfcc)
        if not loud.any():
            return loud, np.zeros(len(mfcc), np.float32)
        scores = self._scores(mfcc, loud)
        speech = _speech(scores)
        if 0 < speech.sum() < 2 * np.sum(loud & ~speech):
            # Hold music dominated the mean, so classify again with the mean of the speech alone. That finds more words,
            # but sometimes takes loud music for them, so the two results are combined.
            scores = (scores + self._scores(mfcc, speech)) / 2
            speech = _speech(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
        return speech, scores[:, OVERLAP] - scores[:, ONE_VOICE]

    def _scores(self, mfcc: Array, speech: Array) -> Array:
        return self.network.log_posteriors(centre(mfcc, speech) / self.stds)


def _speech(log_posteriors: Array) -> Array:
    """Return the frames of speech, (T,) bool. A stretch in which the network is never sure is some other sound."""
    doubts = np.exp(log_posteriors[:, NO_VOICE])
    speech = tidy(doubts < SILENCE_THRESHOLD)
    sure = doubts < max(SURE_THRESHOLD, 5 * np.median(doubts[speech]) if speech.any() else 0)
    for start, stop in runs(speech):
        speech[start:stop] = sure[start:stop].mean() >= SURE_SHARE
    return speech


def centre(mfcc: Array, speech: Array) -> Array:
    """Subtract the mean of all the call's speech, (T,) bool, from its MFCCs (T, D).

    That removes the recording level and what the sides' channels share. What sets their channels apart remains.
    """
    centred = mfcc - (mfcc[speech] if speech.any() else mfcc).mean(axis=0, dtype=np.float64).astype(np.float32)
    centred[:, 0] = np.maximum(centred[:, 0], LOWEST_ENERGY)
    return centred


def train_counter(
    calls: Iterable[tuple[str, Array, Sequence[Turn]]], width: int, num_updates: int, seed: int
) -> tuple[VoiceCounter, list[float]]:
    """Train on each call's key, MFCCs and true turns, all held in memory. Also returns each update's loss."""
    if width < 1 or num_updates < 1:
        raise InputError(f"the voice counter needs at least one unit and one update, not {width} and {num_updates}")
    by_key = {key: _examples(mfcc, turns, rng_for(seed, key)) for key, mfcc, turns in calls}
    if sum(len(labels) for _, labels in by_key.values()) < CHUNK_FRAMES:
        raise InputError(f"the voice counter needs at least {CHUNK_FRAMES} frames to train on")
    if len({frames.shape[1] for frames, _ in by_key.values()}) > 1:
        raise InputError("the calls' features differ in dimension")
    frames, labels = map(np.concatenate, zip(*(by_key.pop(key) for key in sorted(by_key)), strict=True))
    rng = rng_for(seed, "voice counter")
    stds = np.maximum(frames[::10].std(axis=0), 1e-3)
    frames /= stds
    network = Network.random(frames.shape[1], width, 3, rng)
    return VoiceCounter(network, stds), train(network, _batches(frames, labels, rng), num_updates)


def _examples(mfcc: Array, turns: Sequence[Turn], rng: "np.random.Generator") -> tuple[Array, Array]:
    """Return a call's inputs and labels, sometimes followed by its pauses alone, as if they were a whole file."""
    labels = count_voices(turns, len(mfcc))
    parts = [np.arange(len(mfcc))]
    if NO_VOICE in labels and rng.random() < SPEECHLESS_SHARE:
        parts.append(np.flatnonzero(labels == NO_VOICE))
    return np.concatenate([centre(mfcc[part], detect_speech(mfcc[part])) for part in parts]), labels[np.hstack(parts)]


def _batches(frames: Array, labels: Array, rng: "np.random.Generator") -> Iterator[tuple[Array, Array]]:
    """Yield random chunks, end to end, each shifted as if by yet another microphone and level.

    Their cepstra are also scaled, since a high, clear voice on a clean line has sharper spectral peaks than read
    speech.
    """
    while True:
        rows = rng.integers(len(frames) - CHUNK_FRAMES + 1, size=(CHUNKS_PER_BATCH, 1)) + np.arange(CHUNK_FRAMES)
        shifts = 0.15 * rng.standard_normal((CHUNKS_PER_BATCH, 1, frames.shape[1]), np.float32)
        scales = rng.uniform(0.85, 1.55, (CHUNKS_PER_BATCH, 1, 1)).astype(np.float32)
        yield np.concatenate(scales * frames[rows] + shifts), labels[rows.ravel()]
