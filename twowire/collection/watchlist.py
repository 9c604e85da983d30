"""Looking for a list of people in every call, and keeping the hits that matter."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from twowire.backend.verifier import Verifier
from twowire.collection.agents import Agents, Clues
from twowire.collection.enroll import Voice
from twowire.collection.model import Collection
from twowire.collection.scoring import ScoreOptions, SideScorer, flaws_of
from twowire.enrollment.sides import Block, Side, places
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

    gender: str
    voices: Sequence[Voice]
    rejected: Sequence[Side] = ()
    is_agent: bool = False


class Watchlist:
    """Scores people against calls, with the verifier and the archive's model of each one's gender.

    A side may match an agent, or a side that was rejected for this person, better than it matches the person. Its score
    is then the ratio of the person against that rival, which is below 0. The `agents` are given by gender.
    """

    def __init__(
        self,
        verifiers: Mapping[str, Verifier],
        collections: Mapping[str, Collection],
        people: Sequence[Sought],
        agents: Mapping[str, Agents],
    ) -> None:
        self.genders = sorted({person.gender for person in people})
        listed: dict[str, list[tuple[Voice, Sequence[Side]]]] = {gender: [] for gender in self.genders}

        def rows(gender: str, voices: Sequence[Voice], rivals: Sequence[Side] = ()) -> slice:
            listed[gender] += [(voice, rivals) for voice in voices]
            return slice(len(listed[gender]) - len(voices), len(listed[gender]))

        self._people = [
            (gender, rows(gender, voices, rejected), rows(gender, [Voice([x], 1) for x in rejected], voices[0].sides))
            for gender, voices, rejected, _ in people
        ]
        self._is_agent, self._models = [person.is_agent for person in people], collections
        self._agents = {gender: agents[gender] for gender in self.genders}
        self._scorers = {}
        for gender, own in listed.items():
            (voices, rivals), verifier = zip(*own, strict=True), verifiers[gender]
            model = collections[gender] if ScoreOptions().learns(verifier) else None
            self._scorers[gender] = SideScorer(verifier, voices, ScoreOptions(), model, rivals)

    def score(self, calls: Array, blocks: Mapping[str, Block], clues: Clues) -> Array:
        """Return the hits (P, T) of every person in some calls, which have the numbers (T,)."""
        block, hits = blocks[self.genders[0]], np.empty((len(self._people), len(calls)), HIT)
        flaws, ratios, as_agent = flaws_of(block), {}, {}
        for gender, agents in self._agents.items():
            described = self._models[gender].describe(blocks[gender].with_precision(np.float32))
            ratios[gender] = self._scorers[gender].score_all(blocks[gender], described)
            # Turn the odds into a likelihood ratio. The prior odds of any one person are 1 to the number of voices.
            as_agent[gender] = np.maximum(agents.find(described, block.sizes, clues).log_odds + agents.log_voices, 0)
        for (gender, own, rejected), is_agent in zip(self._people, self._is_agent, strict=True):
            rival = np.maximum(0 if is_agent else as_agent[gender], ratios[gender][rejected].max(axis=0, initial=0))
            ratios[gender][own] -= np.where(rival >= ratios[gender][own], rival, 0)
        bits, firsts = 1 << places(block.sizes).astype(np.int32), np.cumsum(block.sizes) - block.sizes
        by_voice = {
            gender: (
                *self._scorers[gender].combine(own, block.sizes),
                np.add.reduceat((own > 0) * bits, firsts, axis=1),
            )
            for gender, own in ratios.items()
        }
        for row, (gender, own, _) in zip(hits, self._people, strict=True):
            scores, sides, alike = (each[own] for each in by_voice[gender])
            row["voice"] = voices = scores.argmax(axis=0) if len(scores) > 1 else 0
            at = (voices, np.arange(len(calls))) if len(scores) > 1 else 0
            row["score"], row["side"], row["alike"] = scores[at], sides[at], alike[at]
            row["flaw"] = self._scorers[gender].flaws(own.start + voices, flaws)
        hits["person"], hits["call"] = np.arange(len(hits))[:, None], calls
        return hits

    def search(
        self,
        batches: Iterable[tuple[Array, Mapping[str, Block], Clues]],
        quota: int,
        above: float,
        wanted: Sequence[int] = (),
    ) -> Array:
        """Return the hits that score `above` so much, those in the `wanted` calls, and each person's best `quota`."""

        def is_needed(hits: Array) -> Array:
            return (hits["score"] > above) | np.isin(hits["call"], wanted)

        def pruned(hits: Array) -> Array:
            hits, ranks = ranked(hits)
            floors[hits["person"][ranks == quota - 1]] = hits["score"][ranks == quota - 1]
            return hits[(ranks < quota) | is_needed(hits)]

        floors = np.full(len(self._people), -np.inf)  # the score that a later hit must beat
        parts, size, limit = [np.empty(0, HIT)], 0, 2 * quota * len(floors)
        for batch in batches:
            hits = self.score(*batch)
            parts.append(hits[(hits["score"] >= floors[:, None]) | is_needed(hits)])
            if (size := size + len(parts[-1])) > limit:
                parts = [pruned(np.concatenate(parts))]
                size, limit = len(parts[0]), max(limit, 2 * len(parts[0]))
        return pruned(np.concatenate(parts))


def ranked(hits: Array) -> tuple[Array, Array]:
    """Return hits by person, the best first, and each one's place among its person's."""
    hits = hits[np.lexsort((hits["call"], -hits["score"], hits["person"]))]
    return hits, places(np.bincount(hits["person"]))
