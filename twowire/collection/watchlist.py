"""Looking for a list of people in every call, and keeping the hits that matter."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from twowire.backend.verifier import Verifier
from twowire.collection.agents import Agents
from twowire.collection.batches import Batch
from twowire.collection.enroll import Voice
from twowire.collection.model import Collection
from twowire.collection.scoring import ScoreOptions, SideScorer, flaws_of
from twowire.enrollment.sides import Side, places
from twowire.types import Array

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

    Only someone who `is_agent` is looked for on the agents' sides.
    """

    voices: Sequence[Voice]
    rejected: Sequence[Side] = ()
    is_agent: bool = False


class Watchlist:
    """Scores people against calls.

    A side may match an agent, or a side that was rejected for this person, better than it matches the person. Its score
    is then the ratio of the person against that rival, which is below 0.
    """

    def __init__(self, verifier: Verifier, model: Collection, people: Sequence[Sought], agents: Agents) -> None:
        listed: list[tuple[Voice, Sequence[Side]]] = []

        def rows(voices: Sequence[Voice], rivals: Sequence[Side]) -> slice:
            listed.extend((voice, rivals) for voice in voices)
            return slice(len(listed) - len(voices), len(listed))

        self._people = [
            (rows(voices, rejected), rows([Voice([side], 1) for side in rejected], voices[0].sides), is_agent)
            for voices, rejected, is_agent in people
        ]
        self._model, self._agents, (voices, rivals) = model, agents, zip(*listed, strict=True)
        learnt = model if ScoreOptions().learns(verifier) else None
        self._scorer = SideScorer(verifier, voices, ScoreOptions(), learnt, rivals)

    def score(self, calls: Batch) -> Array:
        """Return the hits (P, T) of every person in some calls."""
        block, hits = calls.block, np.empty((len(self._people), len(calls.numbers)), HIT)
        sides = self._model.describe(block.with_precision(np.float32), calls.views)
        ratios, flaws = self._scorer.score_all(block, sides), flaws_of(block)
        # Turn the odds into a likelihood ratio. The prior odds of any one person are 1 to the number of voices.
        as_agent = np.maximum(self._agents.find(sides, block.sizes, calls.clues).log_odds + self._agents.log_voices, 0)
        for own, rejected, is_agent in self._people:
            rival = np.maximum(0 if is_agent else as_agent, ratios[rejected].max(axis=0, initial=0))
            ratios[own] -= np.where(rival >= ratios[own], rival, 0)
        bits, firsts = 1 << places(block.sizes).astype(np.int32), np.cumsum(block.sizes) - block.sizes
        by_voice = *self._scorer.combine(ratios, block.sizes), np.add.reduceat((ratios > 0) * bits, firsts, axis=1)
        for row, (own, _, _) in zip(hits, self._people, strict=True):
            scores, best, alike = (each[own] for each in by_voice)
            row["voice"] = voices = scores.argmax(axis=0) if len(scores) > 1 else 0
            at = (voices, np.arange(len(row))) if len(scores) > 1 else 0
            row["score"], row["side"], row["alike"] = scores[at], best[at], alike[at]
            row["flaw"] = self._scorer.flaws(own.start + voices, flaws)
        hits["person"], hits["call"] = np.arange(len(hits))[:, None], calls.numbers
        return hits

    def search(self, batches: Iterable[Batch], quota: int, above: float, wanted: Sequence[int] = ()) -> Array:
        """Return the hits that score `above` so much, those in the `wanted` calls, and each person's best `quota`.

        They are in order of person, and each person's best first.
        """

        def is_needed(hits: Array) -> Array:
            return (hits["score"] > above) | np.isin(hits["call"], wanted)

        def pruned(hits: Array) -> Array:
            hits, ranks = _ranked(hits)
            floors[hits["person"][ranks == quota - 1]] = hits["score"][ranks == quota - 1]
            return hits[(ranks < quota) | is_needed(hits)]

        floors = np.full(len(self._people), -np.inf)  # the score that a later hit must beat
        parts, size, limit = [np.empty(0, HIT)], 0, 2 * quota * len(floors)
        for batch in batches:
            hits = self.score(batch)
            parts.append(hits[(hits["score"] >= floors[:, None]) | is_needed(hits)])
            if (size := size + len(parts[-1])) > limit:
                parts = [pruned(np.concatenate(parts))]
                size, limit = len(parts[0]), max(limit, 2 * len(parts[0]))
        return pruned(np.concatenate(parts))


def _ranked(hits: Array) -> tuple[Array, Array]:
    """Return hits by person, the best first, and each one's place among its person's."""
    hits = hits[np.lexsort((hits["call"], -hits["score"], hits["person"]))]
    return hits, places(np.bincount(hits["person"]))
