"""From an enrolment and a call to an answer."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from twowire.backend.calibration import DecisionOptions
from twowire.backend.verifier import Verifier
from twowire.enrollment.enroll import Enrollment
from twowire.enrollment.scoring import CallScorer, ScoreOptions
from twowire.enrollment.sides import Side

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


def match_call(verifier: Verifier, enrollment: Enrollment, call: Sequence[Side], costs: DecisionOptions) -> list[Match]:
    """Return the call's match with each voice of the enrolment, the better first."""
    voices = [voice.sides for voice in (enrollment.target, enrollment.alternative) if voice]
    scorer = CallScorer(verifier, voices, [call], ScoreOptions())
    scores, closest = scorer.score(np.arange(len(voices)), np.zeros(len(voices), int))
    found: Decision = "yes" if enrollment.status == "ok" else enrollment.status
    matches = [
        Match(score, found if score > costs.threshold else "no", call[side], voice)
        for voice, (score, side) in enumerate(zip(scores.tolist(), closest, strict=True), 1)
    ]
    return sorted(matches, key=lambda match: -match.score)
