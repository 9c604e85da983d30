"""A test of an embedding model on a few seconds of speech whose speakers are known."""

from pathlib import Path

import numpy as np

from twowire.errors import InputError
from twowire.features.embedder import Embedder, unit
from twowire.io.audio import read_audio

VOICES = Path(__file__).parents[1] / "samples/voices.opus"
SPEAKERS, CLIP_SECONDS = 3, 2  # each speaker has two clips, one after the other
LEAST_MARGIN = 0.25  # of the cosine; CAM++ has 0.6, and a model that hears only the channel has about 0


def margin(embedder: Embedder) -> float:
    """Return by how much a clip is more like its speaker's other one than like anyone else's, on average."""
    size, samples, numbers = CLIP_SECONDS * embedder.rate, read_audio(VOICES, embedder.rate), np.arange(2 * SPEAKERS)
    vectors = np.array([embedder.embed(samples[number * size : (number + 1) * size]) for number in numbers])
    centred = unit(vectors - vectors.mean(axis=0))
    cosines, is_own = centred @ centred.T, numbers[:, None] // 2 == numbers // 2
    return float(np.mean(cosines[numbers, numbers ^ 1] - np.where(is_own, -1, cosines).max(axis=1)))


def require_sound(embedder: Embedder) -> None:
    if (found := margin(embedder)) < LEAST_MARGIN:
        raise InputError(
            f"it cannot tell three known speakers apart (a margin of {found:.2f}, where {LEAST_MARGIN} is needed), "
            "so it is no speaker model, or takes other features than Kaldi's filter banks; --check false uses it anyway"
        )
