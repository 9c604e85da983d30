"""A system as Python programs use it: to diarize, enrol and score. docs/python.md describes it."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import Path

from numpy.typing import ArrayLike

from twowire.analysis.call import find_turns
from twowire.analysis.driver import Driver, in_two_passes
from twowire.analysis.together import analyse_together
from twowire.backend.verifier import Verifier
from twowire.collection.enroll import Enrollment, EnrollOptions, enroll
from twowire.collection.matches import Match, match_calls
from twowire.collection.scoring import ScoreOptions
from twowire.diarization.repeats import Repeats, Survey
from twowire.enrollment.sides import Call, Side, find_copies
from twowire.errors import InputError, blame
from twowire.evaluation.detection import DecisionOptions
from twowire.io.audio.samples import to_blocks
from twowire.io.kaldi.ids import to_key
from twowire.io.kaldi.sources import Hints, Source, parse_channel
from twowire.io.log import warn
from twowire.storage.enrollments import Enrolled, load_enrollments, save_enrollments
from twowire.storage.repeats import FILE as REPEATS
from twowire.storage.repeats import load_repeats, save_repeats
from twowire.storage.system_dir import SystemDir
from twowire.threads import one_blas_thread
from twowire.turns import Turn
from twowire.types import Array

File = str | os.PathLike[str]


class System(SystemDir):
    """A system, with the `gender` of the target. A gender-dependent system must be told it: "f" or "m"."""

    def __init__(self, name: File = "starter", gender: str = "any", *, vectors: Path | None = None) -> None:
        super().__init__(name, vectors=vectors)
        self._asked_gender = gender

    @property
    def gender(self) -> str:
        return self.choose_gender(self._asked_gender)

    @one_blas_thread()
    def diarize(self, file: File, num_speakers: int | None = None, channel: int | str = "auto") -> list[Turn]:
        """Return who speaks when."""
        driver, source = (
            Driver(self.rate),
            Source.of_file(file, Hints(parse_channel(channel), num_speakers=num_speakers)),
        )

        def first_pass() -> dict[str, Array]:
            return {} if (peaks := driver.fingerprint(source)) is None else {"": peaks}

        def second_pass(found: Survey) -> list[Turn] | InputError:
            hints = replace(source.hints, recorded=found.recorded.get("", ()))
            return next(driver.each(lambda _, audio: find_turns(self.diarizer, audio, hints), [source]))[1]

        turns = in_two_passes(first_pass, second_pass)
        if isinstance(turns, InputError):
            raise turns
        return turns

    def analyse(
        self, file: File, num_speakers: int | None = None, channel: int | str = "auto", summed: bool = True
    ) -> Call:
        """Diarize a file, unless it is not `summed`, and extract a vector for each speaker.

        `enroll` and `score` take the result in place of the file, which saves doing this again.
        """
        return self._analyse_one(Source.of_file(file, Hints(parse_channel(channel), summed, num_speakers)))

    def analyse_samples(
        self,
        samples: ArrayLike,
        name: str,
        num_speakers: int | None = None,
        summed: bool = True,
        *,
        rate: int | None = None,
    ) -> Call:
        """As `analyse`, for what soundfile returns with its `rate`, or for 16-bit-scale samples at `self.rate`."""
        if not isinstance(name, str):
            raise InputError(f"the second argument is the call's name; give a sample rate as rate={name}")
        with blame(name):
            blocks = to_blocks(samples, rate, self.rate)
        return self._analyse_one(Source(name, name, "", Hints(summed=summed, num_speakers=num_speakers), blocks))

    def enroll(
        self,
        calls: Iterable[File | Call],
        target_samples: Iterable[File | Call] = (),
        excluded_samples: Iterable[File | Call] = (),
    ) -> Enrollment:
        """Find the speaker whom the calls share. A sample holds only the target, or only someone who is not.

        With no calls, the target's samples are themselves enrolled.
        """
        analysed, repeats = self._analyse(_listed(calls, "calls"))
        sides, uses = {}, Counter[str]()
        for call in analysed:
            uses[call.name] += 1
            name = call.name if uses[call.name] == 1 else f"{call.name}~{uses[call.name]}"
            sides[name] = call.renamed(to_key(name)).sides
        targets = [self._sample(each) for each in _listed(target_samples, "target_samples")]
        excluded = [self._sample(each) for each in _listed(excluded_samples, "excluded_samples")]
        verifier, tag = self.verifiers[self.gender], self._tag(self.gender)
        if not sides:
            if not targets:
                raise InputError("there is nothing to enrol: give calls, or target_samples of the person alone")
            alone = {f"{side.recording}~{number}": [side] for number, side in enumerate(targets, 1)}
            return replace(enroll_and_warn(verifier, alone, options=EnrollOptions(summed=False)), system=tag)
        return replace(enroll_and_warn(verifier, sides, targets, excluded), system=tag, repeats=repeats)

    def score(
        self,
        enrollment: Enrollment,
        call: File | Call,
        costs: DecisionOptions | None = None,
        *,
        among: Iterable[File | Call] = (),
        independent: bool = False,
    ) -> Match:
        """Say whether the enrolled speaker is in a call. The calls that it is `among` show what strangers score."""
        return self.score_all(enrollment, [call, *_listed(among, "among")], costs, independent=independent)[0][0]

    @one_blas_thread()
    def score_all(
        self,
        enrollment: Enrollment,
        calls: Iterable[File | Call],
        costs: DecisionOptions | None = None,
        *,
        independent: bool = False,
    ) -> list[list[Match]]:
        """Score calls against each other, unless `independent`. Each gets a match for each voice, the best first."""
        self._require_own(enrollment, "the enrolment")
        sides = [call.sides for call in self._analyse(_listed(calls, "calls"), enrollment.repeats, independent)[0]]
        return match_calls(self.verifiers[self.gender], enrollment, sides, costs, ScoreOptions(independent=independent))

    def save(self, enrollments: dict[str, Enrollment], folder: File) -> None:
        """Store enrolments by name, as steps/enroll.sh does."""
        for name, enrollment in enrollments.items():
            self._require_own(enrollment, name)
        models = {to_key(name): Enrolled(self.gender, each) for name, each in enrollments.items()}
        save_enrollments(Path(folder), models, self.id)
        save_repeats(Path(folder, REPEATS), reduce(or_, (each.repeats for each in enrollments.values()), Repeats()))

    def load(self, folder: File) -> dict[str, Enrollment]:
        """Read what `save` or steps/enroll.sh stored."""
        models = load_enrollments(Path(folder), *self.ids)
        repeats = load_repeats(Path(folder, REPEATS)) if Path(folder, REPEATS).exists() else Repeats()
        return {name: replace(own, system=self._tag(gender), repeats=repeats) for name, (gender, own) in models.items()}

    def _tag(self, gender: str) -> str:
        return f"{self.id} {gender}"

    @one_blas_thread()
    def _analyse(
        self, calls: Iterable[File | Call | Source], known: Repeats = Repeats(), independent: bool = False
    ) -> tuple[list[Call], Repeats]:
        """Analyse calls together, so that the recordings which they repeat are left out."""
        inputs = [each if isinstance(each, Call | Source) else Source.of_file(each) for each in calls]
        for each in inputs:
            if isinstance(each, Call):
                self._require_own(each, each.name)
        results, repeats = analyse_together(self, self.extractors[self.gender], inputs, known, independent=independent)
        analysed = []
        for each, result in zip(inputs, results, strict=True):
            if isinstance(result, InputError):
                with blame(Path(each.name)):
                    raise result
            analysed.append(replace(result, system=self._tag(self.gender)))
        return analysed, repeats

    def _analyse_one(self, call: Source) -> Call:
        return self._analyse([call])[0][0]

    def _sample(self, sample: File | Call) -> Side:
        call = sample if isinstance(sample, Call) else self.analyse(sample, summed=False)
        self._require_own(call, call.name)
        if len(call.sides) > 1:
            raise InputError(f"{call.name}: a sample holds one speaker; analyse it with summed=False")
        return call.sides[0]

    def _require_own(self, thing: Call | Enrollment, name: str) -> None:
        if thing.system != self._tag(self.gender):
            raise InputError(f"{name} was made with another system, or for another gender")


@one_blas_thread()
def enroll_and_warn(
    verifier: Verifier,
    calls: Mapping[str, Sequence[Side]],
    target_samples: Sequence[Side] = (),
    excluded_samples: Sequence[Side] = (),
    options: EnrollOptions = EnrollOptions(),
    name: str = "",
) -> Enrollment:
    """Enrol from the sides of each call, counting copies once. Warnings begin with the model's `name`."""
    prefix = f"{name}: " if name else ""
    copies = find_copies({call: calls[call] for call in sorted(calls) if calls[call]})
    for copy, original in copies.items():
        warn(f"{prefix}{copy} is a copy of {original}, and counts once")
    distinct = {call: sides for call, sides in calls.items() if call not in copies}
    enrollment = enroll(verifier, distinct, options, target_samples, excluded_samples)
    for message in enrollment.warnings():
        warn(prefix + message)
    return enrollment


def _listed(calls: Iterable[File | Call], argument: str) -> Iterable[File | Call]:
    if isinstance(calls, str | os.PathLike | Call):
        name = calls.name if isinstance(calls, Call) else os.fspath(calls)
        raise InputError(f"{argument} must be a list of files or calls, even of one: [{name!r}]")
    return calls
