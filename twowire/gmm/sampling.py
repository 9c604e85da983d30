"""A uniform sample of a corpus's frames, drawn in one pass and bounded memory."""

from collections.abc import Iterable

import numpy as np

from twowire.errors import InputError
from twowire.seeding import rng_for
from twowire.types import Array


def sample_frames(utterances: Iterable[tuple[str, Array]], size: int, seed: int) -> Array:
    """Return up to `size` frames (size, D) of keyed features (T, D).

    Each frame gets a random number from its key's generator, and the lowest are kept, so the order of the keys plays no
    part.
    """
    if size < 1:
        raise InputError(f"cannot sample {size} frames")
    pool: list[tuple[Array, Array]] = []
    pooled, cutoff = 0, 1.0
    for key, feats in utterances:
        lots = rng_for(seed, key).random(len(feats))
        in_the_running = lots < cutoff
        pool.append((lots[in_the_running], feats[in_the_running]))
        pooled += int(in_the_running.sum())
        if pooled >= 2 * size:
            lots, frames = _winners(pool, size)
            pool, pooled, cutoff = [(lots, frames)], size, lots[-1]
    return _winners(pool, size)[1] if pool else np.empty((0, 0), np.float32)


def _winners(pool: list[tuple[Array, Array]], size: int) -> tuple[Array, Array]:
    lots, frames = (np.concatenate(parts) for parts in zip(*pool, strict=True))
    order = lots.argsort()[:size]
    return lots[order], frames[order]
