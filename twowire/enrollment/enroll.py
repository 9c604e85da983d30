"""Enrolment: from the sides of several calls to the voice that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from twowire.backend.calibration import Conditions
from twowire.backend.verifier import Method, Verifier
from twowire.enrollment.candidates import ABSENT, Candidates
from twowire.enrollment.objectives import Objective, choose_sides
from twowire.enrollment.posterior import TargetPosterior
from twowire.enrollment.sides import Side, vectors_of
from twowire.errors import InputError
from twowire.types import Array

Status = Literal["ok", "ambiguous", "doubtful"]

MAX_CALLS, MAX_SIDES = 500, 12
# A second voice this likely to be the target makes an enrolment ambiguous; a first voice less likely, doubtful.
AMBIGUOUS_FROM, DOUBTFUL_BELOW = 0.25, 0.5


@dataclass(frozen=True)
class EnrollOptions:
    objective: Annotated[Objective, "how sides are chosen, eqs. 2-7; cos uses the LDA back end"] = "like-bar"
    backend: Annotated[Literal["plda", "htplda"], "the model behind the likelihoods and the posterior"] = "plda"
    plain: Annotated[bool, "as in the paper: one side from every call, and nothing flagged"] = False
    summed: Annotated[bool, "false: every recording is the target alone, and is simply taken"] = True


@dataclass(frozen=True)
class Voice:
    """Sides taken for one speaker, and the probability that this speaker is the target."""

    sides: Sequence[Side]
    posterior: float


@dataclass(frozen=True)
class Enrollment:
    """The target, the calls in which it was not found, and the other voice if two fit the calls."""

    target: Voice
    status: Status = "ok"
    left_out: Sequence[str] = ()
    alternative: Voice | None = None
    system: str = ""  # identifies the models that made the vectors

    def doubt(self) -> str:
        """Say why the scores of this enrolment may be someone else's, or return "" if it is sound."""
        if self.alternative:
            return (
                f"ambiguous: two voices fit the calls (posteriors {self.target.posterior:.2f} and "
                f"{self.alternative.posterior:.2f}); a sample of the target, or of the other, settles it"
            )
        if self.status == "doubtful":
            return f"doubtful: no voice is clearly the target (posterior {self.target.posterior:.2f})"
        return ""

    def warnings(self) -> list[str]:
        """Return everything that the user should be told."""
        notes = [self.doubt(), *(f"left out {call}: the target was not found in it" for call in self.left_out)]
        return [note for note in notes if note]


def enroll(
    verifier: Verifier,
    calls: Mapping[str, Sequence[Side]],
    options: EnrollOptions,
    target_samples: Sequence[Side] = (),
    excluded_samples: Sequence[Side] = (),
) -> Enrollment:
    """Find the target among the sides of each recording.

    Samples are clean speech of the target, or of speakers known not to be it. They steer the choice, and are not
    enrolled themselves. A call without sides is left out. A copy of a call must be dropped first, by `find_copies`: in
    two copies, both speakers would recur.
    """
    names = sorted(name for name in calls if calls[name])
    sides = [sorted(calls[name], key=lambda side: side.name) for name in names]
    has_samples = bool(target_samples or excluded_samples)
    _check(names, sides, options, has_samples)
    if not options.summed:
        return Enrollment(Voice([call[0] for call in sides], 1.0), left_out=sorted(calls.keys() - names))
    posterior = _posterior(verifier, options, sides, target_samples, excluded_samples)
    beliefs = posterior.infer()

    def voice(choice: Array) -> Voice:
        own = [call[side] for call, side in zip(sides, choice, strict=True) if side != ABSENT]
        return Voice(own, beliefs.of_voice(choice) * posterior.agreement(choice) if own else 0.0)

    # Without samples, only recurring makes a voice the target.
    least_sides = 1 if has_samples else 2
    best = beliefs.likeliest(least_sides)
    if options.plain or options.objective != "like-bar":
        kept = np.arange(len(names)) if options.plain else np.flatnonzero(best != ABSENT)
        backend = verifier.backends["lda" if options.objective == "cos" else options.backend]
        projected = [backend.project(vectors_of(sides[number])) for number in kept]
        best = np.full(len(names), ABSENT)
        best[kept] = choose_sides(backend.model, projected, options.objective)
    target = voice(best)
    left_out = sorted(calls.keys() - {names[number] for number in np.flatnonzero(best != ABSENT)})
    if options.plain:
        return Enrollment(target, "ok", left_out)
    rival = voice(beliefs.likeliest(least_sides, apart_from=best))
    if rival.posterior >= AMBIGUOUS_FROM and target.posterior + rival.posterior >= DOUBTFUL_BELOW:
        return Enrollment(target, "ambiguous", left_out, rival)
    return Enrollment(target, "doubtful" if target.posterior < DOUBTFUL_BELOW else "ok", left_out)


def _check(names: list[str], sides: list[list[Side]], options: EnrollOptions, has_samples: bool) -> None:
    if has_samples and (options.plain or not options.summed or options.objective != "like-bar"):
        raise InputError("samples need the default search, without --plain true, --summed false or another --objective")
    if not names:
        raise InputError("none of its calls has any speech")
    if options.summed and len(names) == 1 and not has_samples:
        raise InputError(
            f"one call ({names[0]}) cannot show which speaker is the target: give two or more, or a sample of the "
            "target, or --summed false if the target speaks alone"
        )
    if options.summed and len(names) > MAX_CALLS:
        raise InputError(f"{len(names)} calls are more than the {MAX_CALLS} that one model may have")
    for name, call in zip(names, sides, strict=True):
        if not options.summed and len(call) > 1:
            raise InputError(f"{name} has {len(call)} sides, but --summed false takes recordings of one speaker")
        if len(call) > MAX_SIDES:
            raise InputError(f"{name} has {len(call)} sides, more than the {MAX_SIDES} that a call may have")


def _posterior(
    verifier: Verifier, options: EnrollOptions, sides: list[list[Side]], *samples: Sequence[Side]
) -> TargetPosterior:
    backend = verifier.backends[options.backend]
    candidates = Candidates(backend.model, [backend.project(vectors_of(call)) for call in sides])
    # One calibration serves the whole model: that of a typical side against the rest of a full set.
    seconds = np.median([side.seconds for call in sides for side in call], keepdims=True)
    typical = Conditions(np.array([max(len(sides) - 1, 1)]), seconds, seconds)
    slope, offset = verifier.calibrations[Method(options.backend, snorm=False)].affine(typical)
    targets, excluded = (backend.project(vectors_of(each)) if each else candidates.vectors[:0] for each in samples)
    return TargetPosterior(candidates, slope.item(), offset.item(), targets, excluded)
