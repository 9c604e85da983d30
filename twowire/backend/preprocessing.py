"""What is done to a vector before a model sees it: centring, projection and length normalisation."""

from dataclasses import dataclass

import numpy as np

from twowire.errors import InputError
from twowire.types import Array


def unit_length(vectors: Array) -> Array:
    """Scale each vector (..., D) to length 1. A zero vector has no direction and stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def normalize_length(vectors: Array) -> Array:
    """Scale each vector (..., D) to length √D, which a standard normal vector is expected to have."""
    return unit_length(vectors) * float(np.sqrt(vectors.shape[-1]))


@dataclass(frozen=True)
class Preprocessing:
    """Subtract `mean` (D,), multiply by `projection` (k, D), then normalise the length if asked."""

    mean: Array
    projection: Array
    length_norm: bool

    def apply(self, vectors: Array) -> Array:
        """Map raw vectors (N, D) to (N, k)."""
        if vectors.shape[-1] != len(self.mean):
            raise InputError(f"vectors have {vectors.shape[-1]} dimensions, but the back end takes {len(self.mean)}")
        projected: Array = (vectors - self.mean) @ self.projection.T
        return normalize_length(projected) if self.length_norm else projected
