"""A system: a diarizer, and for each gender an extractor and its back ends. Each part is loaded when first used."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from twowire import analysis
from twowire.backend.verifier import Verifier
from twowire.diarization.diarizer import Diarizer
from twowire.embedding.extractor import Extractor
from twowire.enrollment.enroll import Enrollment, EnrollOptions, enroll
from twowire.enrollment.matches import Match, match_calls
from twowire.enrollment.sides import Call, Side, find_copies
from twowire.errors import InputError
from twowire.io import journal
from twowire.io.archives import blame
from twowire.io.audio import ALL_CHANNELS, read_audio
from twowire.io.folders import to_key
from twowire.io.log import warn
from twowire.io.sources import Hints
from twowire.metrics.detection import DecisionOptions
from twowire.storage import kinds
from twowire.storage.backends import CALIBRATION, load_verifier
from twowire.storage.enrollments import Enrolled, load_enrollments, save_enrollments
from twowire.storage.labels import read_label
from twowire.storage.manifest import locate, read_manifest
from twowire.storage.sides import SidesDir, read_sides
from twowire.turns import Turn
from twowire.types import Array

File = str | os.PathLike[str]
T = TypeVar("T")


class System:
    """A folder that steps/train_system.sh wrote, or "starter".

    The output of steps/train_backend.sh is a system too, one that takes vectors but no audio. The methods that take
    or give calls work for one `gender`, which a gender-dependent system must be told: "f" or "m".
    """

    def __init__(self, name: File = "starter", gender: str = "any") -> None:
        self.path, self._asked_gender = locate(os.fspath(name)), gender
        self._manifest = None if journal.exists(self.path / CALIBRATION) else read_manifest(self.path)
        self.genders = self._manifest.genders if self._manifest else ("any",)
        self.label = self._manifest.id if self._manifest else read_label(self.path)  # that its vectors must carry

    @cached_property
    def id(self) -> str:
        """What enrolments are tied to. Without a label it is the LDA, which adaptation and recalibration keep."""
        if self.label:
            return self.label
        return hashlib.sha256(self.verifiers["any"].backends["lda"].preprocessing.projection.tobytes()).hexdigest()[:16]

    @property
    def gender(self) -> str:
        if "any" in self.genders:
            return "any"
        if self._asked_gender not in self.genders:
            raise InputError(f"{self.path} is gender-dependent: give the target's gender, {' or '.join(self.genders)}")
        return self._asked_gender

    def folder(self, gender: str) -> Path:
        """Return where the back ends of one gender are."""
        return self.path / gender if self._manifest else self.path

    @cached_property
    def verifiers(self) -> Mapping[str, Verifier]:
        return {gender: load_verifier(self.folder(gender)) for gender in self.genders}

    @cached_property
    def diarizer(self) -> Diarizer:
        return self._loader("diarizer", kinds.DIARIZERS)(self.path)

    @cached_property
    def extractors(self) -> Mapping[str, Extractor]:
        return {gender: self._loader("extractor", kinds.EXTRACTORS)(self.path, gender) for gender in self.genders}

    @property
    def rate(self) -> int:
        """The sample rate that serves all its parts."""
        return max(self.diarizer.rate, *(extractor.rate for extractor in self.extractors.values()))

    @property
    def diarizer_files(self) -> list[Path]:
        """The models that decide a call's turns. The id covers those that decide its vectors."""
        return sorted((self.path / "diarizer").glob("final.*"))

    def read_sides(self, folder: Path, with_turns: bool = False) -> SidesDir:
        """Read a sides directory, refusing one that another extractor made."""
        if not folder.is_dir():
            raise InputError(f"{folder}: no such directory")
        if (found := read_label(folder)) != self.label:
            theirs, ours = (label or "no system_id" for label in (found, self.label))
            raise InputError(f"{folder}: made with another system ({theirs}) than {self.path} ({ours})")
        return read_sides(folder, {gender: each.dim for gender, each in self.verifiers.items()}, with_turns)

    def diarize(self, file: File, num_speakers: int | None = None, channel: int = ALL_CHANNELS) -> list[Turn]:
        """Return who speaks when."""
        samples = read_audio(Path(file), self.rate, channel)
        return analysis.find_turns(self.diarizer, samples, self.rate, Hints(channel, num_speakers=num_speakers))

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
        extractors = {self.gender: self.extractors[self.gender]}
        hints = Hints(summed=summed, num_speakers=num_speakers)
        heard = analysis.hear(self.diarizer, extractors, to_key(name), samples, self.rate, hints)
        [call] = analysis.embed(extractors, [heard])
        return replace(call[self.gender], name=name, system=self._tag(self.gender))

    def enroll(
        self,
        calls: Iterable[File | Call],
        target_samples: Iterable[File | Call] = (),
        excluded_samples: Iterable[File | Call] = (),
    ) -> Enrollment:
        """Find the speaker whom the calls share. A sample holds only the target, or only someone who is not."""
        sides, uses = {}, Counter[str]()
        for call in map(self._call, calls):
            uses[call.name] += 1
            name = call.name if uses[call.name] == 1 else f"{call.name}~{uses[call.name]}"
            sides[name] = call.renamed(to_key(name)).sides
        targets, excluded = (
            [side for sample in samples for side in self._call(sample, summed=False).sides]
            for samples in (target_samples, excluded_samples)
        )
        return self.enroll_sides(self.gender, sides, targets, excluded)

    def enroll_sides(
        self,
        gender: str,
        calls: Mapping[str, Sequence[Side]],
        target_samples: Sequence[Side] = (),
        excluded_samples: Sequence[Side] = (),
        options: EnrollOptions = EnrollOptions(),
        model: str = "",
    ) -> Enrollment:
        """As `enroll`, from the sides of each call. Warnings begin with the name of the `model`."""
        prefix = f"{model}: " if model else ""
        copies = find_copies({name: calls[name] for name in sorted(calls) if calls[name]})
        for copy, original in copies.items():
            warn(f"{prefix}{copy} is a copy of {original}, and counts once")
        distinct = {name: sides for name, sides in calls.items() if name not in copies}
        enrollment = enroll(self.verifiers[gender], distinct, options, target_samples, excluded_samples)
        for message in enrollment.warnings():
            warn(prefix + message)
        return replace(enrollment, system=self._tag(gender))

    def score(self, enrollment: Enrollment, call: File | Call, costs: DecisionOptions = DecisionOptions()) -> Match:
        """Say whether the enrolled speaker is in a call."""
        return self.score_all(enrollment, [call], costs)[0][0]

    def score_all(
        self, enrollment: Enrollment, calls: Iterable[File | Call], costs: DecisionOptions = DecisionOptions()
    ) -> list[list[Match]]:
        """Score many calls at once. Each gets a match for each voice of the enrolment, the better first."""
        self._require_own(enrollment, "the enrolment")
        return match_calls(self.verifiers[self.gender], enrollment, [self._call(call).sides for call in calls], costs)

    def save(self, enrollments: dict[str, Enrollment], folder: File) -> None:
        """Store enrolments by name, as steps/enroll.sh does."""
        for name, enrollment in enrollments.items():
            self._require_own(enrollment, name)
        models = {to_key(name): Enrolled(self.gender, each) for name, each in enrollments.items()}
        save_enrollments(Path(folder), models, self.id)

    def load(self, folder: File) -> dict[str, Enrollment]:
        """Read what `save` or steps/enroll.sh stored."""
        models = load_enrollments(Path(folder), self.id)
        return {name: replace(enrollment, system=self._tag(gender)) for name, (gender, enrollment) in models.items()}

    def _loader(self, part: str, known: Mapping[str, T]) -> T:
        if not self._manifest:
            raise InputError(f"{self.path}: holds only back ends, which take vectors but not audio")
        if (kind := getattr(self._manifest, part)) not in known:
            raise InputError(f"{self.path}: its {part} is of the kind '{kind}', which needs a newer twowire")
        return known[kind]

    def _tag(self, gender: str) -> str:
        return f"{self.id} {gender}"

    def _call(self, call: File | Call, summed: bool = True) -> Call:
        if not isinstance(call, Call):
            return self.analyse(call, summed=summed)
        self._require_own(call, call.name)
        if not summed and len(call.sides) > 1:
            raise InputError(f"{call.name}: a sample holds one speaker; analyse it with summed=False")
        return call

    def _require_own(self, thing: Call | Enrollment, name: str) -> None:
        if thing.system != self._tag(self.gender):
            raise InputError(f"{name} was made with another system, or for another gender")
