"""The steps' scoring, for a list of people and a batch of calls."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from twowire.backend.base import every_trial
from twowire.enrollment.enroll import Voice
from twowire.enrollment.matches import Decision, if_found
from twowire.enrollment.scoring import ScoreOptions, SideScorer
from twowire.evaluation.detection import DecisionOptions
from twowire.index.catalogue import Catalogue
from twowire.index.people import Person
from twowire.storage.sides import Block
from twowire.types import Array


class Scored(NamedTuple):
    """P people's scores (P, T) in T calls, with the side (P, T) and the voice (P, T) that gave each.

    `alike` (P, T) has a bit for each of a call's sides that is more like that voice than like a stranger.
    """

    scores: Array
    sides: Array
    voices: Array
    alike: Array


class Watchlist:
    """Scores people against calls.

    A side that is more like an ignored person, or like a side rejected for this one, than like the person is scored
    against that rival in place of a stranger, which leaves it below 0.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        people: Sequence[Person],
        agents: Sequence[Person],
        costs: DecisionOptions,
        sample_of: Callable[[str], Array | None],
        only_voice: int | None = None,
    ) -> None:
        self._people, self._threshold, self._only_voice = people, max(costs.threshold, 0), only_voice
        self.genders = sorted({person.gender for person in (*people, *agents)})
        voices: dict[str, list[Voice]] = {gender: [] for gender in self.genders}

        def rows(gender: str, own: Sequence[Voice]) -> slice:
            voices[gender] += own
            return slice(len(voices[gender]) - len(own), len(voices[gender]))

        self._own = [rows(person.gender, person.enrollment.voices) for person in people]
        self._rivals = [rows(person.gender, [Voice([side], 1) for side in person.rejected]) for person in people]
        self._agents = [(agent.gender, rows(agent.gender, [agent.enrollment.target])) for agent in agents]
        self._scorers = {
            gender: SideScorer(catalogue.system.verifiers[gender], own, ScoreOptions(), sample)
            for gender, own in voices.items()
            if (sample := sample_of(gender)) is not None
        }
        self.verdicts: list[list[tuple[Decision, str]]] = [
            [if_found(person.enrollment, is_thin) for is_thin in self._scorers[person.gender].is_thin[own]]
            for person, own in zip(people, self._own, strict=True)
            if self._scorers
        ]

    def score(self, blocks: Mapping[str, Block]) -> Scored:
        ratios = self._ratios(blocks)
        agent, sizes = self._best_agent(ratios), blocks[self.genders[0]].sizes
        scored = Scored(
            *(np.zeros((len(self._people), len(sizes)), kind) for kind in (float, np.int8, np.int8, np.int32))
        )
        firsts = np.cumsum(sizes) - sizes
        bits = 1 << np.arange(sizes.sum()) - firsts.repeat(sizes)
        for number, person in enumerate(self._people):
            own = ratios[person.gender][self._own[number]]
            if self._agents or person.rejected:
                rival = np.maximum(agent, ratios[person.gender][self._rivals[number]].max(axis=0, initial=-np.inf))
                own = np.where(rival >= np.maximum(own, self._threshold), own - rival, own)
            scores, sides = self._scorers[person.gender].combine(own, sizes)
            voices = scores.argmax(axis=0) if self._only_voice is None else self._only_voice
            at = voices, np.arange(len(sizes))
            scored.scores[number], scored.sides[number], scored.voices[number] = scores[at], sides[at], voices
            scored.alike[number] = np.add.reduceat((own > 0) * bits, firsts, axis=-1)[at]
        return scored

    def is_ignored(self, blocks: Mapping[str, Block]) -> Array:
        """Return which sides (N,) match an ignored person."""
        return self._best_agent(self._ratios(blocks)) > self._threshold

    def _ratios(self, blocks: Mapping[str, Block]) -> dict[str, Array]:
        return {
            gender: every_trial(scorer.scorer(block.vectors, block.seconds), len(scorer.is_thin), len(block.seconds))
            for gender, scorer in self._scorers.items()
            for block in [blocks[gender]]
        }

    def _best_agent(self, ratios: Mapping[str, Array]) -> Array:
        own = [ratios[gender][rows] for gender, rows in self._agents]
        return np.vstack(own).max(axis=0) if own else np.array(-np.inf)
