"""Who speaks within each 10 s window, by pyannote's segmentation network. Its speakers mean nothing outside it."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from twowire.errors import InputError
from twowire.features.graph import Graph
from twowire.turns import FRAMES_PER_SECOND
from twowire.types import Array

WINDOW_FRAMES = 10 * FRAMES_PER_SECOND
# A long call has plenty of each speaker, so its windows overlap less, to save time.
LONG_FRAMES = 120 * FRAMES_PER_SECOND
HOP_FRAMES, LONG_HOP_FRAMES = 5 * FRAMES_PER_SECOND, 8 * FRAMES_PER_SECOND
BATCH_WINDOWS = 4  # a quarter faster than one; more spill out of the cache
# Who speaks in each of the network's classes: nobody, each of three speakers, then each pair.
CLASSES = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)


class Window(NamedTuple):
    """The frames that it spans, and the posteriors (frames, 7) of the classes in them."""

    span: slice
    posteriors: Array

    @property
    def activity(self) -> Array:
        """How likely each of its speakers is to speak, (frames, 3)."""
        return self.posteriors @ CLASSES

    @property
    def at_least(self) -> Array:
        """How likely it is that at least one speaks, and at least two, (frames, 2)."""
        return self.posteriors @ (CLASSES.sum(axis=1, keepdims=True) >= np.array([1, 2]))

    @property
    def alone(self) -> Array:
        """Where each of its speakers is the only one, (frames, 3) bool."""
        return self.posteriors.argmax(axis=1)[:, None] == np.arange(1, 4)


class Segmenter:
    def __init__(self, graph: Graph) -> None:
        if len(graph.shape) != 3 or graph.shape[1] not in (1, None) or graph.shape[2] not in (None, 10 * graph.rate):
            raise InputError("not a segmentation model: it must take 10 s of audio as (batch, 1, samples)")
        self._graph, self.rate = graph, graph.rate

    def windows(self, frames: Array, heard: Array) -> list[Window]:
        """Cover the rows `heard` (n,) of frames (T, samples), taken as if nothing lay between them."""
        last, hop = max(len(heard) - WINDOW_FRAMES, 0), HOP_FRAMES if len(heard) <= LONG_FRAMES else LONG_HOP_FRAMES
        starts = np.linspace(0, last, 1 + -(-last // hop)).astype(int).tolist()
        spans = [slice(start, min(start + WINDOW_FRAMES, len(heard))) for start in starts]
        size = self._graph.shape[0] or BATCH_WINDOWS
        batches = (
            np.stack([frames[heard[span]] for span in spans[at : at + size]]) for at in range(0, len(spans), size)
        )
        return list(map(Window, spans, chain.from_iterable(map(self.posteriors, batches))))

    def posteriors(self, batch: Array) -> Array:
        """Return the posteriors (B, T, 7) of frames (B, T, samples), which last at most a window."""
        count, length, _ = batch.shape
        padded = np.pad(batch / np.float32(32768), ((0, 0), (0, WINDOW_FRAMES - length), (0, 0)))
        scores = self._graph.run(padded.reshape(count, 1, -1))
        if scores.ndim != 3 or scores.shape[2] != len(CLASSES) or not np.isfinite(scores).all():
            raise InputError("the segmentation model did not give pyannote's seven classes for each frame")
        odds = np.exp(scores - scores.max(axis=2, keepdims=True))
        return (odds / odds.sum(axis=2, keepdims=True))[:, _nearest_outputs(scores.shape[1])[:length]]


def _nearest_outputs(count: int) -> Array:
    """Return which of the network's outputs lies nearest each frame.

    Of a window's 160,000 samples, output n sees 991, from sample 270 n on. So the last few samples are in none.
    """
    step = max((160_000 - 991) // max(count - 1, 1), 1)
    middles = (np.arange(WINDOW_FRAMES) + 0.5) * 160_000 / WINDOW_FRAMES
    return np.clip(np.rint((middles - 991 / 2) / step), 0, count - 1).astype(int)
