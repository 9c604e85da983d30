"""A stretch of one voice as a unit vector, by a network of 3D-Speaker's or WeSpeaker's over Kaldi's filter banks."""

from typing import Literal

import numpy as np

from twowire.errors import InputError
from twowire.features.graph import Graph
from twowire.features.mfcc import MfccOptions, compute_fbank
from twowire.seeding import rng_for
from twowire.types import Array

LEVEL = 10 ** (-26 / 20)  # RMS, of full scale: the telephone network's nominal level of speech
LEAST_SECONDS = 0.5  # a shorter stretch is repeated, since the networks pool over time

Framework = Literal["", "wespeaker", "3d-speaker"]


class Embedder:
    """The `framework` that trained a model decides the scale and the window of its features.

    If none is given, the metadata that sherpa-onnx defines do. Without those, they are 3D-Speaker's.
    """

    def __init__(self, graph: Graph, framework: Framework = "") -> None:
        if len(graph.shape) != 3 or graph.shape[1] is not None or graph.shape[2] in (None, 1):
            raise InputError("not an embedding model: it must take filter banks as (batch, any frames, bins)")
        wespeaker = (framework or graph.metadata.get("framework")) == "wespeaker"
        self.framework: Framework = "wespeaker" if wespeaker else "3d-speaker"
        self._graph, self.rate = graph, graph.rate
        self._scale = 32768 if graph.metadata.get("normalize_samples", "0" if wespeaker else "1") == "0" else 1
        self.options = MfccOptions(
            sample_frequency=float(graph.rate),
            num_mel_bins=graph.shape[2] or 0,
            num_ceps=1,
            dither=0.0,
            window_type="hamming" if wespeaker else "povey",
        )

    def features(self, samples: Array) -> Array:
        """Return the network's input (T, bins). The level is set first, or faint speech would sink under the floor."""
        samples = np.resize(samples, max(len(samples), round(LEAST_SECONDS * self.rate)))
        banks = compute_fbank(samples * (self._scale * LEVEL / (samples.std() + 1e-6)), self.options, rng_for(0, ""))
        return banks - banks.mean(axis=0)

    def embed(self, samples: Array) -> Array:
        """Return the vector (D,) of samples (n,) at `rate`, on any scale."""
        vector = self._graph.run(self.features(samples)[None])[0]  # on a CPU, a batch is no faster
        if vector.ndim != 1 or not np.isfinite(vector).all():
            raise InputError("the embedding model did not give one finite vector")
        return unit(vector)


def unit(vectors: Array) -> Array:
    """Scale along the last axis to length one. Zero stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
