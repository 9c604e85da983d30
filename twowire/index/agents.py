"""Which of the ignored people are in the calls that someone else is enrolled from."""

from collections.abc import Sequence

import numpy as np

from twowire.collection.enroll import Voice
from twowire.collection.scoring import CallScorer, ScoreOptions
from twowire.enrollment.sides import Block, Side
from twowire.evaluation.detection import SRE08
from twowire.index.catalogue import Catalogue
from twowire.index.questions import Here
from twowire.index.shards import read_calls


class Agents:
    """Of dozens of agents, one resembles any caller. So only one who is found in most of the calls may steer."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._asked = catalogue, Here(catalogue)
        self._places = [each.choice.sides for each in catalogue.people() if each.ignored and each.choice.status == "ok"]

    def found_in(self, calls: Sequence[Sequence[Side]], gender: str) -> list[Side]:
        """Return a side of each agent who is in more than half of the calls."""
        if not self._places or not calls:
            return []
        stored = read_calls(self._catalogue, {call for places in self._places for call, *_ in places}, gender)
        voices = [Voice([stored[call].sides[side] for call, side, _ in places], 1.0) for places in self._places]
        verifier, model = self._catalogue.system.verifiers[gender], self._asked.collections([gender]).get(gender)
        scorer = CallScorer(verifier, voices, Block.of(calls), ScoreOptions(), model)
        scores, _ = scorer.score(*np.indices((len(voices), len(calls))).reshape(2, -1))
        shares = (scores > SRE08.threshold).reshape(len(voices), -1).mean(axis=1)
        return [voice.sides[0] for voice, share in zip(voices, shares, strict=True) if share > 0.5]
