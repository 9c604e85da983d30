"""From ratios to probabilities (eq. 7), and from those to answers. Every answer of twowire is decided here."""

from enum import Enum
from typing import Literal, NamedTuple

import numpy as np

from twowire.evaluation.detection import DecisionOptions
from twowire.types import Array

Decision = Literal["yes", "no", "unsure", "ambiguous", "doubtful"]

YES_FROM, UNSURE_FROM = 0.75, 0.02  # probabilities
YES_ODDS = YES_FROM / (1 - YES_FROM)
# In a call where the person could be missed, `no` needs either a ratio or a probability below these.
RULED_OUT_RATIO, RULED_OUT_PROBABILITY = -2.0, 0.001
LOOKS = 2  # the repeated checks of a live call count as this many independent chances of a false alarm
_ROUNDS = 30


class Answer(Enum):
    """A decision, and the reason for it."""

    NO = "no", ""
    YES = "yes", ""
    POSSIBLE = "unsure", "like the person, but not enough to be sure"
    FEW_VOICES = (
        "unsure",
        "too few different voices were searched to show what a stranger scores on these lines; "
        "add ten or so calls between other people from the same source",
    )
    POOR = "unsure", "the audio is too poor to rule the person out"
    SHORT = "unsure", "there is too little speech to rule the person out"
    CROWD = (
        "unsure",
        "most of the searched voices resemble the person, or only share their line; add calls between other people",
    )

    def __init__(self, decision: Decision, reason: str) -> None:
        self.decision, self.reason = decision, reason


ANSWERS = tuple(Answer)
NO, YES, POSSIBLE, FEW_VOICES, POOR, SHORT, CROWD = range(len(ANSWERS))

ACCOUNT_ANSWERS = "first", "same", "different", "unsure"
FIRST, SAME, DIFFERENT, UNDECIDED = range(len(ACCOUNT_ANSWERS))
HOLDER_ODDS = 9.0  # that a caller is the account's usual voice, before they are heard


class Priors(NamedTuple):
    """For each of P people, the log odds (P,) of being in any one call, and of being in the archive at all."""

    in_a_call: Array
    in_the_archive: Array

    @classmethod
    def given(cls, costs: DecisionOptions, people: int) -> "Priors":
        return cls(np.full(people, np.log(costs.p_target) - np.log1p(-costs.p_target)), np.full(people, np.inf))

    @classmethod
    def learn(
        cls,
        people: Array,
        ratios: Array,
        scored: Array,
        calls: int,
        few_voices: bool = False,
        independent: bool = False,
    ) -> "Priors":
        """Learn from the ratios (n,) of trials, given their people (n,). Only those above 0 count, and need be given.

        Each person was `scored` (P,) against so many of the archive's `calls`. The others say nothing either way.
        If it has `few_voices`, the ratios themselves may be wrong, so no hit is surer than two to one.

        A stranger who sounds like the person may call many times. So only the best hit shows that the person is there
        at all, unless the trials are known to be `independent`.
        """
        people, likelihoods = people[ratios > 0], np.exp(np.minimum(ratios[ratios > 0], 50), dtype=np.float64)
        total, evidence = np.maximum(np.maximum(scored, calls), 1), np.zeros(len(scored))
        (np.add if independent else np.maximum).at(evidence, people, likelihoods)
        present = (evidence + total - scored + 1) / (total + 1)
        odds = 1 / total
        for _ in range(_ROUNDS):
            hits = np.bincount(people, 1 / (1 + 1 / (odds[people] * likelihoods)), len(total))
            hits = hits + (total - scored) * odds / (1 + odds)
            odds = np.maximum(hits, 1) / (total - hits + 1)
        return cls(np.log(odds), np.log(np.minimum(present, 2) if few_voices else present))

    def probabilities(self, people: Array, ratios: Array) -> Array:
        """A hit's probability cannot exceed the probability that its person is in the archive at all."""
        return (1 + np.tanh(np.minimum(ratios + self.in_a_call[people], self.in_the_archive[people]) / 2)) / 2


def decide(
    ratios: Array,
    probabilities: Array,
    costs: DecisionOptions | None,
    few_voices: Array | bool,
    flaws: Array | int = NO,
) -> Array:
    """Return the numbers of the `ANSWERS` to some trials. With `costs`, each is the Bayes decision on its ratio.

    `flaws` is POOR, SHORT or CROWD for a trial in which the person could be missed.
    """
    if costs:
        answers = np.where(ratios > costs.threshold, YES, NO)
    else:
        is_possible = (ratios > 0) & ((probabilities >= UNSURE_FROM) | few_voices)
        is_open = (ratios > RULED_OUT_RATIO) & ((probabilities > RULED_OUT_PROBABILITY) | (flaws == CROWD))
        answers = np.where(is_possible, POSSIBLE, np.where(is_open, flaws, NO))
        answers = np.where(is_possible & (probabilities >= YES_FROM), YES, answers)
    return np.where(few_voices & ((answers == YES) | (answers == POSSIBLE)), FEW_VOICES, answers)


def judge_callers(ratios: Array, flaws: Array, few_voices: bool) -> tuple[Array, Array]:
    """Return the probabilities (n,) that callers are their accounts' usual voices, and their `ACCOUNT_ANSWERS` (n,).

    A ratio is NaN if there is nothing to compare with. `same` needs evidence from the voice, not just the prior.
    """
    probabilities = (1 + np.tanh((ratios + np.log(HOLDER_ODDS)) / 2)) / 2
    is_same, is_different = ratios > np.log(YES_ODDS), (probabilities < 1 / 2) & (flaws == NO)
    cases = [np.isnan(ratios), np.full(len(ratios), few_voices), is_same, is_different]
    return probabilities, np.select(cases, [FIRST, UNDECIDED, SAME, DIFFERENT], UNDECIDED)
