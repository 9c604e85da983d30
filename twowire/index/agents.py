"""Which of the ignored people are in the calls that someone else is enrolled from."""

from collections.abc import Sequence

import numpy as np

from twowire.backend.base import every_trial
from twowire.backend.collection import draw_sample
from twowire.enrollment.enroll import Voice
from twowire.enrollment.scoring import ScoreOptions, SideScorer
from twowire.enrollment.sides import Side, vectors_of
from twowire.evaluation.detection import DecisionOptions
from twowire.index.blocks import draw_from
from twowire.index.catalogue import Catalogue
from twowire.index.shards import read_calls


class Agents:
    """Of dozens of agents, one resembles any caller. So only one who is found in most of the calls may steer."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._scorers = catalogue, dict[str, tuple[list[Voice], SideScorer]]()
        self._places = [each.choice.sides for each in catalogue.people() if each.ignored and each.choice.status == "ok"]

    def found_in(self, calls: Sequence[Sequence[Side]], gender: str) -> list[Side]:
        """Return a side of each agent who is in more than half of the calls."""
        if not self._places or not calls:
            return []
        voices, scorer = self._scorers.get(gender) or self._scorers.setdefault(gender, self._prepare(gender))
        sides = [side for call in calls for side in call]
        score = scorer.scorer(vectors_of(sides), np.array([side.seconds for side in sides]))
        scores, _ = scorer.combine(every_trial(score, len(voices), len(sides)), np.array([len(call) for call in calls]))
        shares = (scores > DecisionOptions().threshold).mean(axis=1)
        return [voice.sides[0] for voice, share in zip(voices, shares, strict=True) if share > 0.5]

    def _prepare(self, gender: str) -> tuple[list[Voice], SideScorer]:
        calls = read_calls(self._catalogue, {call for places in self._places for call, *_ in places}, gender)
        voices = [Voice([calls[call].sides[side] for call, side, _ in places], 1.0) for places in self._places]
        if (sample := draw_from(self._catalogue, gender)) is None:
            sample = draw_sample(vectors_of([side for call in calls.values() for side in call.sides]))
        return voices, SideScorer(self._catalogue.system.verifiers[gender], voices, ScoreOptions(), sample)
