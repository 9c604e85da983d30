"""From an enrolment and some calls to an answer for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from twowire.backend.verifier import Verifier
from twowire.collection.decisions import ANSWERS, NO, Decision, judge
from twowire.collection.enroll import Enrollment
from twowire.collection.scoring import CallScorer, ScoreOptions
from twowire.enrollment.sides import Block, Side
from twowire.evaluation.detection import SRE08, DecisionOptions


class Match(NamedTuple):
    """A log-likelihood ratio, what follows from it, and the side of the call that is most like the voice.

    `voice` counts the enrolment's voices from 1. `reason` says why the decision is neither "yes" nor "no".
    `probability` is that of the voice being in the call.
    """

    score: float
    decision: Decision
    side: Side
    voice: int
    reason: str
    probability: float


def in_words(answer: int, enrollment: Enrollment) -> tuple[Decision, str]:
    """Return the decision and the reason for what `decide` gave. Any doubt about the enrolment takes precedence."""
    if answer != NO and enrollment.status != "ok":
        return enrollment.status, enrollment.doubt()
    return ANSWERS[answer].decision, ANSWERS[answer].reason


def match_calls(
    verifier: Verifier,
    enrollment: Enrollment,
    calls: Sequence[Sequence[Side]],
    costs: DecisionOptions | None = None,
    options: ScoreOptions = ScoreOptions(),
) -> list[list[Match]]:
    """Return each call's match with each voice of the enrolment, the best first."""
    if not calls:
        return []
    block, count = Block.of(calls), len(enrollment.voices)
    scorer = CallScorer(verifier, enrollment.voices, block, options)
    voices, numbers = np.indices((count, len(calls))).reshape(2, -1)
    scores, closest = scorer.score(voices, numbers)
    model = scorer.collection
    costs, few_voices = costs or (None if model else SRE08), bool(model and model.has_few_voices)
    scored, flaws = np.full(count, len(calls)), scorer.flaws(voices, numbers)
    probabilities, answers = judge(voices, scores, scored, 0, costs, few_voices, flaws)
    matches: list[list[Match]] = [[] for _ in calls]
    for voice, call, score, side, probability, answer in zip(
        *(each.tolist() for each in (voices, numbers, scores, closest, probabilities, answers)), strict=True
    ):
        decision, reason = in_words(answer, enrollment)
        matches[call].append(Match(score, decision, calls[call][side], voice + 1, reason, probability))
    return [sorted(own, key=lambda match: -match.score) for own in matches]
