"""The enrolled speakers that best match a recording, found by descending the tree instead of scoring every model."""

from typing import NamedTuple

import numpy as np

from twowire.cohort_tree.tree import CohortTree
from twowire.types import Array

BEAM = 32  # nodes kept at each level
_STRIDE, _LEAST_FRAMES = 8, 100  # neighbouring frames say much the same, so the descent looks at one in eight


class Matches(NamedTuple):
    """Leaves from best to worst, with log P(O | M_i) per frame. Both are (K,)."""

    leaves: Array
    log_likelihoods: Array


def best_matches(tree: CohortTree, frames: Array, beam: int = BEAM) -> Matches:
    """Return up to `beam` leaves for frames (T, D). A beam as wide as the tree scores every model."""
    sample = frames[:: np.clip(len(frames) // _LEAST_FRAMES, 1, _STRIDE)]
    nodes = np.zeros(1, dtype=np.int64)
    for level in range(tree.depth, 0, -1):
        nodes = tree.children(level, nodes)
        if len(nodes) > beam:
            fits = tree.nodes[level - 1][nodes].average_log_likelihoods(sample)
            nodes = nodes[np.argsort(-fits, kind="stable")[:beam]]
    fits = tree.models[nodes].average_log_likelihoods(frames)
    order = np.argsort(-fits, kind="stable")
    return Matches(nodes[order], fits[order])
