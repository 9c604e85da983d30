"""Enrolment: from the sides of several calls to the voice that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np

from twowire.backend.verifier import Verifier
from twowire.collection.decisions import ANSWERS, NO, Decision
from twowire.collection.fitting import fit
from twowire.collection.posterior import TargetPosterior
from twowire.diarization.repeats import Repeats
from twowire.enrollment.candidates import ABSENT
from twowire.enrollment.objectives import Objective, choose_sides
from twowire.enrollment.sides import Block, Side, vectors_of
from twowire.errors import InputError
from twowire.types import Array

Status = Literal["ok", "ambiguous", "doubtful"]

MAX_CALLS, MAX_SIDES = 500, 12
SOUND_FROM = 2 / 3  # the probability that a voice is the target


@dataclass(frozen=True)
class EnrollOptions:
    objective: Annotated[Objective, "how sides are chosen, eqs. 2-7; cos uses the LDA back end"] = "like-bar"
    backend: Annotated[Literal["plda", "htplda"], "the back end that --objective uses"] = "plda"
    plain: Annotated[bool, "as in the paper: take one side from every call, and never report a doubt"] = False
    summed: Annotated[bool, "false: every recording is the target alone, and is simply taken"] = True


@dataclass(frozen=True)
class Voice:
    """Sides taken for one speaker, the probability that this speaker is the target, and the others in those calls."""

    sides: Sequence[Side]
    posterior: float
    partners: Sequence[Side] = ()


@dataclass(frozen=True)
class Enrollment:
    """The target, the calls in which it was not found, and, unless it is `ok`, every other voice that recurs."""

    target: Voice
    status: Status = "ok"
    left_out: Sequence[str] = ()
    alternatives: Sequence[Voice] = ()
    system: str = ""  # identifies the models that made the vectors
    repeats: Repeats = field(default_factory=Repeats, compare=False, repr=False)  # recordings that its calls repeat

    @property
    def alternative(self) -> Voice | None:
        return self.alternatives[0] if self.alternatives else None

    @property
    def voices(self) -> list[Voice]:
        return [self.target, *self.alternatives]

    def doubt(self) -> str:
        """Say why the scores of this enrolment may be someone else's, or return "" if its status is `ok`."""
        if self.alternatives:
            return (
                f"ambiguous: {len(self.voices)} voices recur in the calls, and any may be the person; "
                "a call with someone else in it, or a recording of the person alone, settles it"
            )
        if self.status == "doubtful":
            return "doubtful: no voice clearly recurs; more calls, or a recording of the person alone, would help"
        return ""

    def in_words(self, answer: int) -> tuple[Decision, str]:
        """Return the decision and the reason for one of the `ANSWERS`. Any doubt about the enrolment comes first."""
        if answer != NO and self.status != "ok":
            return self.status, self.doubt()
        return ANSWERS[answer].decision, ANSWERS[answer].reason

    def warnings(self) -> list[str]:
        """Return everything that the user should be told."""
        notes = [self.doubt(), *(f"left out {call}: the person's voice was not found in it" for call in self.left_out)]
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
    block = Block.of(sides)
    model = fit(verifier, [block], most_of_the_mean=0)  # the target is expected to fill these calls
    samples = (model.describe(Block.of([each])) if each else None for each in (target_samples, excluded_samples))
    beliefs = TargetPosterior(model, block, *samples).infer()

    def voice(choice: Array) -> Voice:
        own = [call[side] for call, side in zip(sides, choice, strict=True) if side != ABSENT]
        partners = [side for call in sides if not set(own).isdisjoint(call) for side in call if side not in own]
        return Voice(own, beliefs.of_voice(choice), partners)

    def left_out(choice: Array) -> list[str]:
        return sorted(calls.keys() - {names[number] for number in np.flatnonzero(choice != ABSENT)})

    # Without samples, a voice can be the target only if it is in several calls.
    least_sides = 1 if has_samples else 2
    best = beliefs.likeliest(least_sides)
    if options.plain:
        best = _by_objective(verifier, sides, np.arange(len(names)), options)
        return Enrollment(voice(best), "ok", left_out(best))
    if options.objective != "like-bar":
        best = _by_objective(verifier, sides, np.flatnonzero(best != ABSENT), options)
    target = voice(best)
    if target.posterior >= SOUND_FROM:
        return Enrollment(target, "ok", left_out(best))
    others: list[Voice] = []
    for each, recurs in zip(map(voice, map(beliefs.likeliest_with, beliefs.voices)), beliefs.recur, strict=True):
        is_new = all(set(each.sides).isdisjoint(other.sides) for other in (target, *others))
        if is_new and (recurs or target.posterior + each.posterior >= SOUND_FROM):
            others.append(each)
    if (
        not others and (in_all := beliefs.likeliest(len(names))).max() != ABSENT
    ):  # nothing clearly speaks against a call
        best, target = in_all, voice(in_all)
    return Enrollment(target, "ambiguous" if others else "doubtful", left_out(best), others)


def _by_objective(verifier: Verifier, sides: list[list[Side]], calls: Array, options: EnrollOptions) -> Array:
    """Return the choice (R,) that one of the paper's objectives makes among some of the calls."""
    backend = verifier.backends.get("lda" if options.objective == "cos" else options.backend)
    if not backend:
        raise InputError("--plain and --objective need a system with trained back ends")
    choice = np.full(len(sides), ABSENT)
    projected = [backend.project(vectors_of(sides[number])) for number in calls]
    choice[calls] = choose_sides(backend.model, projected, options.objective)
    return choice


def _check(names: list[str], sides: list[list[Side]], options: EnrollOptions, has_samples: bool) -> None:
    if has_samples and (options.plain or not options.summed or options.objective != "like-bar"):
        raise InputError("samples need the default search, without --plain true, --summed false or another --objective")
    if not names:
        raise InputError("none of its calls has any speech")
    if options.summed and len(names) == 1 and not has_samples:
        raise InputError(
            f"one call ({names[0]}) cannot show which speaker is the target: give two or more, or a sample of the "
            "target (--target-sample, or target_samples in Python). If the target speaks alone in it, give --summed "
            "false, or in Python make it the sample and give no calls"
        )
    if options.summed and len(names) > MAX_CALLS:
        raise InputError(f"{len(names)} calls are more than the {MAX_CALLS} that one model may have")
    for name, call in zip(names, sides, strict=True):
        if not options.summed and len(call) > 1:
            raise InputError(f"{name} has {len(call)} sides, but --summed false takes recordings of one speaker")
        if len(call) > MAX_SIDES:
            raise InputError(f"{name} has {len(call)} sides, more than the {MAX_SIDES} that a call may have")
