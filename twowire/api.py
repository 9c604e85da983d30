"""twowire from Python: load a system, diarize, enrol and score. docs/python.md has an example."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from twowire.diarization.sides import find_sides, lone_side
from twowire.enrollment.enroll import Enrollment, EnrollOptions, enroll
from twowire.enrollment.matches import Match, match_calls
from twowire.enrollment.sides import Side
from twowire.errors import InputError
from twowire.features.mfcc import MfccOptions, compute_mfcc
from twowire.features.vad import detect_speech
from twowire.io.archives import blame
from twowire.io.audio import ALL_CHANNELS, read_audio
from twowire.io.folders import to_key
from twowire.io.log import warn
from twowire.io.options import read_config
from twowire.metrics.detection import DecisionOptions
from twowire.seeding import rng_for
from twowire.storage.backends import load_verifier
from twowire.storage.diarizer import load_diarizer
from twowire.storage.enrollments import Enrolled, load_enrollments, save_enrollments
from twowire.storage.extractor import load_embedder
from twowire.storage.system import open_system
from twowire.turns import Turn
from twowire.types import Array

__all__ = ["Call", "DecisionOptions", "Enrollment", "InputError", "Match", "System", "Turn"]

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Call:
    """A recording reduced to its speakers. `system` identifies the models that did it."""

    name: str
    seconds: float
    sides: list[Side]
    system: str


class System:
    """A trained system: a folder that steps/train_system.sh wrote, or "starter".

    A gender-dependent system needs the target's `gender`, "f" or "m".
    """

    def __init__(self, name: File = "starter", gender: str = "any") -> None:
        self.folder = open_system(os.fspath(name))
        self.gender = self.folder.route(gender)
        self._mfcc_options = read_config(self.folder.path / "mfcc.conf", MfccOptions())
        self._diarizer = load_diarizer(self.folder.path / "diarizer")
        self._embedder = load_embedder(self.folder.path / self.gender)
        self._verifier = load_verifier(self.folder.path / self.gender)
        self._id = f"{self.folder.id} {self.gender}"
        self.rate = round(self._mfcc_options.sample_frequency)

    def diarize(self, file: File, num_speakers: int | None = None, channel: int = ALL_CHANNELS) -> list[Turn]:
        """Return who speaks when."""
        return self._diarizer.diarize(self._mfcc(read_audio(Path(file), self.rate, channel)), num_speakers)

    def analyse(
        self, file: File, num_speakers: int | None = None, channel: int = ALL_CHANNELS, summed: bool = True
    ) -> Call:
        """Diarize a file, unless it is not `summed`, and extract a vector for each speaker.

        `enroll` and `score` take the result in place of the file, which saves doing this again.
        """
        with blame(Path(file)):
            samples = read_audio(Path(file), self.rate, channel)
            return self.analyse_samples(samples, os.fspath(file), num_speakers, summed)

    def analyse_samples(self, samples: Array, name: str, num_speakers: int | None = None, summed: bool = True) -> Call:
        """As `analyse`, for one channel of samples at `self.rate` on the 16-bit scale."""
        mfcc = self._mfcc(samples)
        found = (
            find_sides(self._diarizer.diarize(mfcc, num_speakers), mfcc) if summed else lone_side(detect_speech(mfcc))
        )
        vectors = self._embedder.embed((mfcc, side.mask) for side in found)
        sides = [
            Side(f"{to_key(name)}-{number}", to_key(name), vector, side.seconds, side.turns)
            for number, (side, vector) in enumerate(zip(found, vectors, strict=True), 1)
        ]
        return Call(name, len(samples) / self.rate, sides, self._id)

    def enroll(
        self,
        calls: Iterable[File | Call],
        target_samples: Iterable[File | Call] = (),
        excluded_samples: Iterable[File | Call] = (),
    ) -> Enrollment:
        """Find the speaker whom the calls share. A sample holds only the target, or only someone who is not."""
        sides = {call.name: call.sides for call in map(self._call, calls)}
        targets, excluded = (
            [side for sample in samples for side in self._call(sample, summed=False).sides]
            for samples in (target_samples, excluded_samples)
        )
        enrollment = enroll(self._verifier, sides, EnrollOptions(), targets, excluded)
        for message in enrollment.warnings():
            warn(message)
        return _Owned(**vars(enrollment), system=self._id)

    def score(self, enrollment: Enrollment, call: File | Call, costs: DecisionOptions = DecisionOptions()) -> Match:
        """Say whether the enrolled speaker is in a call."""
        return self.score_all(enrollment, [call], costs)[0][0]

    def score_all(
        self, enrollment: Enrollment, calls: Iterable[File | Call], costs: DecisionOptions = DecisionOptions()
    ) -> list[list[Match]]:
        """Score many calls at once. Each gets a match for each voice of the enrolment, the better first."""
        self._require_own(enrollment, "the enrolment")
        return match_calls(self._verifier, enrollment, [self._call(call).sides for call in calls], costs)

    def save(self, enrollments: dict[str, Enrollment], folder: File) -> None:
        """Store enrolments by name, as steps/enroll.sh does."""
        for name, enrollment in enrollments.items():
            self._require_own(enrollment, name)
        models = {to_key(name): Enrolled(self.gender, each) for name, each in enrollments.items()}
        save_enrollments(Path(folder), models, self.folder.id)

    def load(self, folder: File) -> dict[str, Enrollment]:
        """Read what `save` or steps/enroll.sh stored."""
        return {
            name: _Owned(**vars(model.enrollment), system=f"{self.folder.id} {model.gender}")
            for name, model in load_enrollments(Path(folder), self.folder.id).items()
        }

    def _mfcc(self, samples: Array) -> Array:
        return compute_mfcc(samples, self._mfcc_options, rng_for(0, ""))

    def _call(self, call: File | Call, summed: bool = True) -> Call:
        if not isinstance(call, Call):
            return self.analyse(call, summed=summed)
        self._require_own(call, call.name)
        if not summed and len(call.sides) > 1:
            raise InputError(f"{call.name}: a sample holds one speaker; analyse it with summed=False")
        return call

    def _require_own(self, thing: object, name: str) -> None:
        if getattr(thing, "system", None) != self._id:
            raise InputError(f"{name} was made with another system, or for another gender")


@dataclass(frozen=True)
class _Owned(Enrollment):
    """An enrolment that remembers which system made it."""

    system: str = ""
