"""Looking for a list of people in every call, and keeping the hits that matter."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from twowire.backend.verifier import Verifier
from twowire.collection.batches import Batch
from twowire.collection.enroll import Voice
from twowire.collection.model import Collection
from twowire.collection.roles import Agents
from twowire.collection.scale import Scale
from twowire.collection.scoring import ScoreOptions, SideScorer, flaws_of
from twowire.enrollment.sides import Side, places
from twowire.enrollment.summed import best_sides, by_place
from twowire.types import Array

RIVAL_ODDS = 0.1  # prior odds that a side has a voice that was rejected for the person

HIT = np.dtype(
    [
        ("person", "i4"),
        ("call", "i8"),
        ("score", "f8"),
        ("side", "i1"),
        ("voice", "i1"),
        ("alike", "i4"),
        ("flaw", "i1"),
    ]
)
"""The `side` and the `voice` that gave the score, from 0; a bit for each side that is more `alike` that voice than a
stranger; and the trial's `flaw`, for `decide`.
"""


class Sought(NamedTuple):
    """Any of the `voices` may be the person. `rejected` are sides that were taken for them, and are not.

    Someone who `is_agent` has the voice of one of the staff.
    """

    voices: Sequence[Voice]
    rejected: Sequence[Side] = ()
    is_agent: bool = False


class Watchlist:
    """Scores people against calls.

    Every side is compared, whatever its role. But a side that sounds like the person may also sound like one of the
    staff, or like a side that was rejected for this person. The ratio is then against those rivals too (eq. 12).
    """

    def __init__(
        self, verifier: Verifier, model: Collection, people: Sequence[Sought], agents: Agents, scale: Scale = Scale()
    ) -> None:
        listed = [(voice, each.rejected) for each in people for voice in each.voices]
        listed += [(Voice([side], 1), each.voices[0].sides) for each in people for side in each.rejected]
        self._model, self._agents, self._scale, (voices, rivals) = model, agents, scale, zip(*listed, strict=True)
        learnt = model if ScoreOptions().learns(verifier) else None
        self._scorer = SideScorer(verifier, voices, ScoreOptions(), learnt, rivals)
        self._counts = np.array([len(each.voices) for each in people])
        self._firsts = np.cumsum(self._counts) - self._counts
        self._is_agent = np.repeat([each.is_agent for each in people], self._counts)
        self._rejected_for = np.repeat(np.arange(len(people)), [len(each.rejected) for each in people])

    def score(self, calls: Batch) -> Array:
        """Return the hits (P, T) of every person in some calls."""
        return self._hits(calls, np.ones_like).reshape(len(self._counts), -1)

    def search(self, batches: Iterable[Batch], quota: int, above: float, wanted: Sequence[int] = ()) -> Array:
        """Return the hits that score `above` so much, those in the `wanted` calls, and each person's best `quota`.

        They are in order of person, and each person's best first.
        """

        def is_needed(scores: Array, calls: Array) -> Array:
            return (scores > above) | np.isin(calls, wanted)

        def choose(calls: Array, scores: Array) -> Array:
            return (scores >= floors[:, None]) | is_needed(scores, calls)

        def pruned(hits: Array) -> Array:
            hits, ranks = _ranked(hits)
            floors[hits["person"][ranks == quota - 1]] = hits["score"][ranks == quota - 1]
            return hits[(ranks < quota) | is_needed(hits["score"], hits["call"])]

        floors = np.full(len(self._counts), -np.inf)  # the score that a later hit must beat
        parts, size, limit = [np.empty(0, HIT)], 0, 2 * quota * len(floors)
        for batch in batches:
            parts.append(self._hits(batch, partial(choose, batch.numbers)))
            if (size := size + len(parts[-1])) > limit:
                parts = [pruned(np.concatenate(parts))]
                size, limit = len(parts[0]), max(limit, 2 * len(parts[0]))
        return pruned(np.concatenate(parts))

    def _hits(self, calls: Batch, choose: Callable[[Array], Array]) -> Array:
        """Return the hits that a function will `choose`, given all the scores (P, T). Most are never wanted."""
        sizes, ratios = calls.block.sizes, self._ratios(calls)
        scores = by_voice = self._scale(self._scorer.combine(ratios, sizes))
        if len(by_voice) > len(self._counts):
            scores = np.maximum.reduceat(by_voice, self._firsts)
        people, chosen = np.nonzero(choose(scores))
        own = self._firsts[people, None] + np.minimum(np.arange(self._counts.max()), self._counts[people, None] - 1)
        hits, sizes = np.empty(len(people), HIT), sizes[chosen]
        hits["person"], hits["call"], hits["score"] = people, calls.numbers[chosen], scores[people, chosen]
        hits["voice"] = by_voice[own, chosen[:, None]].argmax(axis=1)
        voices = self._firsts[people] + hits["voice"]
        sides = ratios[voices.repeat(sizes), calls.block.sides_of(chosen)]
        hits["side"] = best_sides(sides, sizes)
        hits["alike"] = sum((own > 0) << place for place, own in enumerate(by_place(sides, sizes)))
        hits["flaw"] = self._scorer.flaws(voices, flaws_of(calls.block)[chosen])
        return hits

    def _ratios(self, calls: Batch) -> Array:
        """Return the ratios (V, N) of everyone's voices in each side."""
        sides = self._model.describe(calls.block.with_precision(np.float32), calls.views)
        ratios, rejected = np.split(self._scorer.score_all(calls.block, sides), [self._counts.sum()])
        if self._agents.names or np.isinf(calls.clues.as_agent).any():
            new = self._agents.roles(sides, calls.block.sizes, calls.clues).new
            rivals = np.outer(~self._is_agent, -np.log(new).astype(ratios.dtype))
        else:
            rivals = np.zeros_like(ratios)
        for person in np.unique(self._rejected_for):
            own = rivals[self._firsts[person] :][: self._counts[person]]
            np.logaddexp(own, rejected[self._rejected_for == person].max(axis=0) + math.log(RIVAL_ODDS), out=own)
        return ratios - rivals


def _ranked(hits: Array) -> tuple[Array, Array]:
    """Return hits by person, the best first, and each one's place among its person's."""
    hits = hits[np.lexsort((hits["call"], -hits["score"], hits["person"]))]
    return hits, places(np.bincount(hits["person"]))
