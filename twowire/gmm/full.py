"""The full-covariance UBM of Kaldi's speaker recognition recipes, and the statistics that they take from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
import scipy

from twowire.errors import InputError
from twowire.gmm.model import DiagGmm
from twowire.types import Array

BLOCK_FRAMES = 4096  # enough that each Gaussian is scored on dozens of frames at once


@dataclass(frozen=True)
class Pruning:
    """The options of Kaldi's sid/extract_ivectors.sh, with its defaults."""

    num_gselect: Annotated[int, "Gaussians that a diagonal copy of the UBM selects for each frame"] = 20
    min_post: Annotated[float, "posteriors below this are dropped"] = 0.025
    posterior_scale: Annotated[float, "factor on the posteriors"] = 1.0

    def __post_init__(self) -> None:
        if self.num_gselect < 1 or not 0 <= self.min_post <= 1 or not 0 < self.posterior_scale < np.inf:
            raise InputError("--num-gselect and --posterior-scale must be above 0, and --min-post between 0 and 1")


@dataclass(frozen=True, eq=False)
class FullGmm:
    """C Gaussians in D dimensions."""

    weights: Array  # (C,)
    means: Array  # (C, D)
    precisions: Array  # (C, D, D)

    @property
    def dim(self) -> int:
        return int(self.means.shape[1])

    def stats(self, frames: Array, pruning: Pruning) -> Array:
        """Return Baum-Welch statistics (C, 1 + D) of frames (T, D), as `gmm.stats` does for a diagonal UBM."""
        stats = np.zeros((len(self.weights), 1 + self.dim))
        for start in range(0, len(frames), BLOCK_FRAMES):
            block = frames[start : start + BLOCK_FRAMES]
            stats += self._posteriors(block, pruning).T @ np.insert(block, 0, 1, axis=1)
        return np.asarray(pruning.posterior_scale * stats, np.float32)

    def _posteriors(self, frames: Array, pruning: Pruning) -> "scipy.sparse.csr_array":
        count = min(pruning.num_gselect, len(self.weights))
        selected = np.argpartition(self._diagonal.component_scores(frames), -count, axis=1)[:, -count:]
        scores = self._scores(frames, selected)
        if not np.isfinite(scores.max(axis=1)).all():
            raise InputError("the features are too large for the GMM to score")
        shares = scipy.special.softmax(scores, axis=1)
        shares[shares < np.minimum(pruning.min_post, shares.max(axis=1, keepdims=True))] = 0
        shares /= shares.sum(axis=1, keepdims=True)
        entries = shares.ravel(), selected.ravel(), np.arange(0, shares.size + 1, count)
        return scipy.sparse.csr_array(entries, (len(frames), len(self.weights)))

    def _scores(self, frames: Array, selected: Array) -> Array:
        """Return log p(x, component) (T, K), up to a constant, of each frame's selected components (T, K)."""
        components = selected.ravel()
        order = np.argsort(components, kind="stable")
        distances = np.empty(len(components))
        for component, own in enumerate(np.split(order, np.cumsum(np.bincount(components))[:-1])):
            whitened = (frames[own // selected.shape[1]] - self.means[component]) @ self._factors[component]
            distances[own] = np.vecdot(whitened, whitened)
        return np.asarray(self._constants[selected] - distances.reshape(selected.shape) / 2)

    @cached_property
    def _diagonal(self) -> DiagGmm:
        return DiagGmm(self.weights, self.means, np.linalg.diagonal(np.linalg.inv(self.precisions)).copy())

    @cached_property
    def _factors(self) -> Array:
        return np.linalg.cholesky(self.precisions)

    @cached_property
    def _constants(self) -> Array:
        log_weights = np.log(np.maximum(self.weights, np.finfo(np.float32).tiny))
        return np.asarray(log_weights + np.log(np.linalg.diagonal(self._factors)).sum(axis=1))
