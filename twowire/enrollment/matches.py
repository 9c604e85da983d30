"""From an enrolment and a call to an answer."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from twowire.backend.verifier import Verifier
from twowire.enrollment.enroll import Enrollment
from twowire.enrollment.scoring import CallScorer, ScoreOptions
from twowire.enrollment.sides import Side
from twowire.evaluation.detection import DecisionOptions
from twowire.types import Array

Decision = Literal["yes", "no", "unsure", "ambiguous", "doubtful"]
TOO_THIN = (
    "too few different voices were searched to show what a stranger scores on these lines; "
    "add ten or so calls between other people from the same source"
)


class Match(NamedTuple):
    """A calibrated log-likelihood ratio, what follows from it, and the side of the call that is most like the voice.

    `voice` counts the enrolment's voices from 1. `reason` says why a call that passed the threshold is not a "yes".
    """

    score: float
    decision: Decision
    side: Side
    voice: int
    reason: str = ""


def if_found(enrollment: Enrollment, is_thin: bool) -> tuple[Decision, str]:
    """Return the decision on a call that passes the threshold, and the reason if that is not "yes"."""
    if enrollment.status != "ok":
        return enrollment.status, enrollment.doubt()
    return ("unsure", TOO_THIN) if is_thin else ("yes", "")


def match_calls(
    verifier: Verifier,
    enrollment: Enrollment,
    calls: Sequence[Sequence[Side]],
    costs: DecisionOptions,
    options: ScoreOptions = ScoreOptions(),
    sample: Array | None = None,
) -> list[list[Match]]:
    """Return each call's match with each voice of the enrolment, the best first."""
    if not calls:
        return []
    scorer = CallScorer(verifier, enrollment.voices, calls, options, sample)
    matches: list[list[Match]] = [[] for _ in calls]
    for voice, is_thin in enumerate(scorer.is_thin):
        scores, closest = scorer.score(np.full(len(calls), voice), np.arange(len(calls)))
        for own, call, score, side in zip(matches, calls, scores.tolist(), closest, strict=True):
            decision, reason = if_found(enrollment, is_thin) if score > costs.threshold else ("no", "")
            own.append(Match(score, decision, call[side], voice + 1, reason))
    return [sorted(own, key=lambda match: -match.score) for own in matches]
