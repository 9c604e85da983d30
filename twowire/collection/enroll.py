"""Enrolment: from the sides of several calls to the voice that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np

from twowire.backend.base import Backend
from twowire.backend.cosine import Cosine
from twowire.backend.verifier import NO_BACKENDS, Verifier
from twowire.collection.decisions import ANSWERS, NO, Decision
from twowire.collection.fitting import fit
from twowire.collection.posterior import TargetPosterior
from twowire.diarization.repeats import Repeats
from twowire.enrollment.candidates import ABSENT
from twowire.enrollment.selection import MAX_SIDES, OBJECTIVES, best_choice, find_objective, model_for, objective_tables
from twowire.enrollment.sides import Block, Side, vectors_of
from twowire.errors import InputError
from twowire.types import Array

Status = Literal["ok", "ambiguous", "doubtful"]

MAX_CALLS = 500
SOUND_FROM = 2 / 3  # the probability that a voice is the target


@dataclass(frozen=True)
class EnrollOptions:
    objective: Annotated[str | None, f"choose sides by one of the paper's rules: {', '.join(OBJECTIVES)}"] = None
    backend: Annotated[str | None, "the PLDA that the objective uses: plda, the default, or htplda"] = None
    plain: Annotated[bool, "as in the paper: one side from every call, by like-bar unless told, and no doubts"] = False
    summed: Annotated[bool, "false: every recording is the target alone, and is simply taken"] = True

    def rule(self, verifier: Verifier) -> tuple[str, Backend | None] | None:
        """Return the objective that chooses the sides, if any, and its back end. Refuse options that do nothing."""
        if not (self.objective or self.plain):
            if self.backend:
                raise InputError("--backend would change nothing without --plain true or an --objective")
            return None
        if not self.summed:
            raise InputError("--plain and --objective choose among sides, and with --summed false there are none")
        name = self.objective or ("like-bar" if verifier.backends or self.backend else "cos")
        if find_objective(name).uses_cosines:
            if self.backend not in (None, "lda"):
                raise InputError(f"--backend would change nothing: --objective={name} uses cosines after LDA")
            return name, verifier.backend("lda") if verifier.backends or self.backend else None
        if not verifier.backends:
            raise InputError(f"--objective={name} {NO_BACKENDS}")
        model_for(name, (backend := verifier.backend(self.backend or "plda")).model)
        return name, backend

    def check(self, verifier: Verifier, has_samples: bool) -> None:
        if (self.rule(verifier) or not self.summed) and has_samples:
            raise InputError("samples need the default search, without --plain true, --summed false or an --objective")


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
    options.check(verifier, has_samples)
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

    if options.plain:
        best = _by_objective(verifier, sides, np.zeros(len(names), int), options)
        return Enrollment(voice(best), "ok", left_out(best))
    # Without samples, a voice can be the target only if it is in several calls.
    best = _by_objective(verifier, sides, beliefs.likeliest(1 if has_samples else 2), options)
    target = voice(best)
    if target.posterior >= SOUND_FROM:
        return Enrollment(target, "ok", left_out(best))
    others: list[Voice] = []
    for each, recurs in zip(map(voice, map(beliefs.likeliest_with, beliefs.voices)), beliefs.recur, strict=True):
        is_new = all(set(each.sides).isdisjoint(other.sides) for other in (target, *others))
        if is_new and (recurs or target.posterior + each.posterior >= SOUND_FROM):
            others.append(each)
    # If nothing clearly speaks against any call, all are used.
    if not others and (in_all := beliefs.likeliest(len(names))).max() != ABSENT:
        target = voice(best := _by_objective(verifier, sides, in_all, options))
    return Enrollment(target, "ambiguous" if others else "doubtful", left_out(best), others)


def _by_objective(verifier: Verifier, sides: list[list[Side]], choice: Array, options: EnrollOptions) -> Array:
    """If the options name one of the paper's objectives, let it choose again in the calls that a choice (R,) uses."""
    if not (rule := options.rule(verifier)) or not len(calls := np.flatnonzero(choice != ABSENT)):
        return choice
    (name, backend), choice = rule, choice.copy()
    raw = [vectors_of(sides[number]) for number in calls]
    prepared = [backend.preprocessing.apply(verifier.own_part(x)) if backend else verifier.cosine_units(x) for x in raw]
    choice[calls] = best_choice(objective_tables(backend.model if backend else Cosine(), prepared, name))
    return choice


def _check(names: list[str], sides: list[list[Side]], options: EnrollOptions, has_samples: bool) -> None:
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
