"""What an i-vector diarizer adds to a neural one: finer edges, missed speech, and a second opinion on the count.

The network is better at who is who, at overlap, and at telling speech from other sounds. But it hears seconds at a
time, so it misplaces changes of speaker and drops the faint ends of phrases.
"""

import numpy as np

from twowire.diarization.activity import centre
from twowire.diarization.frames import SEGMENT_FRAMES, AlignedFrames, subdivide
from twowire.diarization.ivectors import STEP_FRAMES, FrameDiarizer
from twowire.diarization.resegmentation import CHANGE_COST, PAUSE_COST, SPEAKER_WEIGHT, viterbi
from twowire.diarization.variability import discount
from twowire.diarization.variational import infer_speakers
from twowire.features.vad import tidy
from twowire.turns import PAUSE_FRAMES, bridge
from twowire.types import Array

POSSIBLE_SPEECH = 0.1  # the i-vector diarizer may add speech where the network gives at least this probability
INNER_GAP = 2 * PAUSE_FRAMES  # it may also add speech in any gap that is shorter than this
NETWORK_WEIGHT = 1.0  # what the network's choice of speaker is worth in each frame, as a log-likelihood


def refine(models: FrameDiarizer, mfcc: Array, active: Array, chances: Array) -> Array:
    """Return who speaks in each frame, (T, S) bool, given the network's answer and its `chances` (T,) of speech."""
    cepstra, speech = mfcc[:, : models.ubm.dim], active.sum(axis=1) > 0
    speech = speech | tidy(
        models.counter.listen(cepstra)[0] & (bridge(speech, INNER_GAP) | (chances > POSSIBLE_SPEECH))
    )
    if active.shape[1] == 1 or not speech.any():
        return speech[:, None]
    own, spoken = active[speech], np.flatnonzero(speech)
    alone = (own.sum(axis=1) == 1).astype(np.float32)
    phrases = np.flatnonzero(np.diff(spoken, prepend=-2, append=spoken[-1] + 2) > 1)
    frames = AlignedFrames.align(models.ubm, models.model, centre(cepstra, speech)[speech])
    edges, steps = subdivide(phrases, SEGMENT_FRAMES), subdivide(phrases, STEP_FRAMES)
    segments = frames.evidence(edges, alone)
    discount(segments, models.within)
    shares = np.add.reduceat(own * alone[:, None], edges[:-1]) + 1e-6
    ivectors = infer_speakers(segments.pool(shares / shares.sum(axis=1, keepdims=True))).means
    scores = np.column_stack([frames.scores(ivector) for ivector in ivectors]) + NETWORK_WEIGHT * own
    costs = np.where(np.isin(steps[:-1], phrases), PAUSE_COST, CHANGE_COST)
    path = viterbi(SPEAKER_WEIGHT * np.add.reduceat(scores, steps[:-1]), 2 - 2 * np.eye(own.shape[1]), costs)
    chosen = np.eye(own.shape[1], dtype=bool)[np.repeat(path, np.diff(steps))]
    refined = np.zeros_like(active)
    refined[spoken] = np.where(own.sum(axis=1, keepdims=True) > 1, own, chosen)
    return refined
