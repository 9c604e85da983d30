"""From an enrolment and a call to an answer."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from twowire.backend.verifier import Verifier
from twowire.enrollment.enroll import Enrollment
from twowire.enrollment.scoring import CallScorer, ScoreOptions
from twowire.enrollment.sides import Side
from twowire.metrics.detection import DecisionOptions

Decision = Literal["yes", "no", "ambiguous", "doubtful"]


class Match(NamedTuple):
    """A calibrated log-likelihood ratio, what follows from it, and the side of the call that is most like the voice.

    A call that passes the threshold is a "yes" only if the enrolment is sound; otherwise it takes the enrolment's
    status. `voice` is 1, or 2 for the second voice of an ambiguous enrolment.
    """

    score: float
    decision: Decision
    side: Side
    voice: int


def match_calls(
    verifier: Verifier, enrollment: Enrollment, calls: Sequence[Sequence[Side]], costs: DecisionOptions
) -> list[list[Match]]:
    """Return each call's match with each voice of the enrolment, the better first."""
    if not calls:
        return []
    voices = [voice.sides for voice in (enrollment.target, enrollment.alternative) if voice]
    scorer = CallScorer(verifier, voices, calls, ScoreOptions())
    found: Decision = "yes" if enrollment.status == "ok" else enrollment.status
    matches: list[list[Match]] = [[] for _ in calls]
    for voice in range(len(voices)):
        scores, closest = scorer.score(np.full(len(calls), voice), np.arange(len(calls)))
        for own, call, score, side in zip(matches, calls, scores.tolist(), closest, strict=True):
            own.append(Match(score, found if score > costs.threshold else "no", call[side], voice + 1))
    return [sorted(own, key=lambda match: -match.score) for own in matches]
