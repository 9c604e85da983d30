"""From an enrolment and some calls to an answer for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from twowire.backend.verifier import Verifier
from twowire.collection.archive import Archive
from twowire.collection.decisions import Decision
from twowire.collection.enroll import Enrollment
from twowire.collection.scoring import ScoreOptions
from twowire.enrollment.sides import Block, Side
from twowire.evaluation.detection import DecisionOptions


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
    archive, scorer = Archive.for_trials(verifier, enrollment.voices, block, options, None)
    voices, numbers = np.indices((count, len(calls))).reshape(2, -1)
    scores, closest = scorer.score(voices, numbers)
    priors = archive.priors(voices, scores, np.full(count, len(calls)), costs)
    probabilities, answers = archive.answers(priors, voices, scores, scorer.flaws(voices, numbers), costs)
    matches: list[list[Match]] = [[] for _ in calls]
    for voice, call, score, side, probability, answer in zip(
        *(each.tolist() for each in (voices, numbers, scores, closest, probabilities, answers)), strict=True
    ):
        decision, reason = enrollment.in_words(answer)
        matches[call].append(Match(score, decision, calls[call][side], voice + 1, reason, probability))
    return [sorted(own, key=lambda match: -match.score) for own in matches]
