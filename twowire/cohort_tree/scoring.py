"""The verification score of section 5: the claimed speaker's log-likelihood less that of a background, per frame."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from twowire.cohort_tree.search import BEAM, Matches, best_matches
from twowire.cohort_tree.stack import GmmStack
from twowire.cohort_tree.tree import CohortTree
from twowire.types import Array

Background = Literal["test", "cohort", "pooled", "all", "none"]
LEVEL = 4


@dataclass(frozen=True)
class BackgroundOptions:
    """Whom a claimed speaker is compared with. That speaker is never part of the background."""

    background: Annotated[
        Background,
        "test: the 2^level speakers who fit the test best; cohort: the paper's, by mean log-likelihood; "
        "pooled: that cohort as one mixture; all: every other speaker; none: the raw log-likelihood",
    ] = "test"
    level: Annotated[int, "the d of a d-level cohort, which has about 2^d speakers"] = LEVEL

    def check(self, tree: CohortTree) -> None:
        """Refuse a tree that is too small for this background."""
        if self.background != "none":
            tree.check_level(1 if self.background == "all" else self.level)


def score_claims(tree: CohortTree, frames: Array, claims: Array, options: BackgroundOptions) -> Array:
    """Return the score of each claimed leaf, (K,), for the frames (T, D) of one test."""
    options.check(tree)
    fits = np.full(len(tree.speakers), np.nan)

    def fit(leaves: Array) -> Array:
        """Return these leaves' log-likelihoods, scoring each model once however many claims need it."""
        if len(unscored := leaves[np.isnan(fits[leaves])]):
            fits[unscored] = tree.models[unscored].average_log_likelihoods(frames)
        return fits[leaves]

    match options.background:
        case "test":
            matches = best_matches(tree, frames, max(BEAM, 2 * 2**options.level))
            fits[matches.leaves] = matches.log_likelihoods
            backgrounds = [_best_others(matches, claim, options.level) for claim in claims]
        case "cohort":
            backgrounds = [fit(tree.cohort(claim, options.level)).mean() for claim in claims]
        case "pooled":
            backgrounds = [_pooled(tree.models[tree.cohort(claim, options.level)], frames) for claim in claims]
        case "all":
            backgrounds = [fit(tree.cohort(claim, tree.depth)).mean() for claim in claims]
        case "none":
            backgrounds = [0.0] * len(claims)
    return fit(claims) - backgrounds


def identify(tree: CohortTree, frames: Array, beam: int) -> list[tuple[int, float]]:
    """Return the leaves that fit frames (T, D) best, the best first, each with its score as a claim."""
    matches = best_matches(tree, frames, beam)
    return [(leaf, fit - _best_others(matches, leaf, LEVEL)) for leaf, fit in zip(*matches, strict=True)]


def _best_others(matches: Matches, leaf: int, level: int) -> float:
    return float(matches.log_likelihoods[matches.leaves != leaf][: 2**level].mean())


def _pooled(models: GmmStack, frames: Array) -> float:
    """Return the log-likelihood per frame under the mixture of all the models, equally weighted."""
    totals = np.logaddexp.reduce([np.logaddexp.reduce(block) for block in models.log_likelihoods(frames)])
    return float(totals.mean(dtype=np.float64) - np.log(len(models)))
