"""Random numbers that depend on what is processed, not on the order or the job that it is processed in."""

import hashlib

import numpy as np


def rng_for(seed: int, key: str) -> "np.random.Generator":
    """Return the generator that belongs to one key of a table."""
    digest = hashlib.blake2b(key.encode(), digest_size=8).digest()
    return np.random.default_rng([seed, int.from_bytes(digest, "little")])
