"""A system: a diarizer, and for each gender an extractor and its back ends. Each part is loaded when first used."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import chain
from operator import or_
from pathlib import Path
from typing import TypeVar

from numpy.typing import ArrayLike

from twowire.analysis.call import Playing, find_turns, fingerprint_call
from twowire.analysis.driver import Driver, Models
from twowire.analysis.together import analyse_together
from twowire.backend.fusion import Fused
from twowire.backend.verifier import UNTRAINED, Verifier
from twowire.collection.enroll import Enrollment, EnrollOptions, enroll
from twowire.collection.fitting import fit
from twowire.collection.matches import Match, match_calls
from twowire.collection.model import Collection
from twowire.collection.scoring import ScoreOptions
from twowire.diarization.diarizer import Diarizer
from twowire.diarization.ivectors import IvectorDiarizer
from twowire.diarization.neural import NeuralDiarizer
from twowire.diarization.repeats import Repeats, survey
from twowire.embedding.extractor import Extractor
from twowire.embedding.joint import JointExtractor
from twowire.enrollment.sides import Call, Side, find_copies
from twowire.errors import InputError, blame
from twowire.evaluation.detection import DecisionOptions
from twowire.io import journal
from twowire.io.audio import EACH_CHANNEL
from twowire.io.audio.samples import from_array
from twowire.io.kaldi.ids import to_key
from twowire.io.kaldi.sources import Hints, Source, parse_channel
from twowire.io.log import warn
from twowire.storage import kinds
from twowire.storage.backends import CALIBRATION, load_verifier
from twowire.storage.enrollments import Enrolled, load_enrollments, save_enrollments
from twowire.storage.labels import read_label
from twowire.storage.manifest import COMPANIONS, read_manifest
from twowire.storage.provided import locate
from twowire.storage.repeats import FILE as REPEATS
from twowire.storage.repeats import load_repeats, save_repeats
from twowire.storage.sides import SidesDir, read_sides
from twowire.storage.subsets import Subset, read_batches
from twowire.threads import one_blas_thread
from twowire.turns import Turn

File = str | os.PathLike[str]
T = TypeVar("T")
COSINE = "cosine"


class System:
    """A folder that steps/train_system.sh wrote, "starter" or "neural".

    The output of steps/train_backend.sh is a system too, one that takes vectors but no audio. So is "cosine", which
    needs no training and belongs to whatever made the `vectors` in a folder. The methods that take or give calls
    work for one `gender`, which a gender-dependent system must be told: "f" or "m".
    """

    def __init__(self, name: File = "starter", gender: str = "any", *, vectors: Path | None = None) -> None:
        self.path, self._asked_gender = locate(os.fspath(name)), gender
        self._is_cosine = name == COSINE and not self.path.exists()
        takes_audio = not (self._is_cosine or journal.exists(self.path / CALIBRATION))
        self._manifest = read_manifest(self.path) if takes_audio else None
        self.genders = self._manifest.genders if self._manifest else ("any",)
        source = vectors if vectors and self._is_cosine else self.path
        # The system_id that its vectors must carry.
        self.label = self._manifest.id if self._manifest else read_label(source)
        self.companions = (
            [System(self.path / COMPANIONS / x) for x in self._manifest.companions] if self._manifest else []
        )
        if vectors and self.companions:
            self.adapt_to(read_label(vectors))

    def adapt_to(self, label: str | None) -> None:
        """Drop the companion systems, if `label` shows that some data was made without them.

        Call it before anything else.
        """
        if self._manifest and self.companions and label == self._manifest.own_id:
            self.label, self.companions = label, []
            vars(self).pop("id", None)

    @property
    def ids(self) -> list[str]:
        """Its id, and the one without its companions. It can score enrolments that have either."""
        return [self.id, *([self._manifest.own_id] if self._manifest and self.companions else [])]

    @cached_property
    def id(self) -> str:
        """What enrolments are tied to. Without a label it is the LDA, which adaptation and recalibration keep."""
        if self.label or self._is_cosine:
            return self.label or COSINE
        return hashlib.sha256(self.verifiers["any"].backends["lda"].preprocessing.projection.tobytes()).hexdigest()[:16]

    @property
    def gender(self) -> str:
        if "any" in self.genders:
            return "any"
        if self._asked_gender not in self.genders:
            raise InputError(
                f"{self.path} is gender-dependent: give the target's gender, {' or '.join(self.genders)}, "
                'as in --gender f or System(name, gender="f")'
            )
        return self._asked_gender

    def folder(self, gender: str) -> Path:
        """Return where the back ends of one gender are."""
        return self.path / gender if self._manifest else self.path

    @cached_property
    def verifiers(self) -> Mapping[str, Verifier]:
        """The back ends, by gender. A neural or imported system may have none."""
        optional = self._is_cosine or (self._manifest is not None and self._manifest.extractor != "ivector")
        own = {
            gender: UNTRAINED if optional and not journal.exists(folder / CALIBRATION) else load_verifier(folder)
            for gender in self.genders
            for folder in [self.folder(gender)]
        }
        others = [each.verifiers["any"] for each in self.companions]
        return {gender: Fused.of(each, *others) for gender, each in own.items()} if others else own

    @cached_property
    def diarizer(self) -> Diarizer:
        own = self._loader("diarizer", kinds.DIARIZERS)(self.path)
        partner = self.companions[0].diarizer if self.companions else None
        if isinstance(own, NeuralDiarizer) and isinstance(partner, IvectorDiarizer):
            return replace(own, partner=partner)
        return own

    @cached_property
    def extractors(self) -> Mapping[str, Extractor]:
        own = {gender: self._loader("extractor", kinds.EXTRACTORS)(self.path, gender) for gender in self.genders}
        others = [each.extractors["any"] for each in self.companions]
        return {gender: JointExtractor([each, *others]) for gender, each in own.items()} if others else own

    @property
    def rate(self) -> int:
        """The sample rate that serves all its parts."""
        return max(self.diarizer.rate, *(extractor.rate for extractor in self.extractors.values()))

    def models_for(self, *genders: str) -> Models:
        return Models(self.diarizer, {gender: self.extractors[gender] for gender in genders}, self.rate)

    @property
    def diarizer_files(self) -> list[Path]:
        """The models that decide a call's turns. The id covers those that decide its vectors."""
        return sorted((self.path / "diarizer").glob("final.*")) + [
            x for each in self.companions for x in each.diarizer_files
        ]

    def read_sides(self, folder: Path, with_turns: bool = False) -> SidesDir:
        """Read a sides directory, refusing one that another extractor made."""
        if not folder.is_dir():
            raise InputError(f"{folder}: no such directory")
        self.require_label(folder)
        return read_sides(folder, self.dims(), with_turns)

    def dims(self, *genders: str) -> dict[str, int | None]:
        """Return the dimension of the vectors of some genders, or of all, where it is known."""
        return {gender: self.verifiers[gender].dim for gender in genders or self.genders}

    def require_label(self, folder: Path) -> None:
        if (found := read_label(folder)) != self.label:
            theirs, ours = (label or "no system_id" for label in (found, self.label))
            raise InputError(f"{folder}: made with another system ({theirs}) than {self.path} ({ours})")

    def fit(self, gender: str, subsets: Iterable[Subset], calls: int = 0) -> Collection | None:
        """Fit the model of an archive to its calls, or to a part of its so many `calls`. With none, return None."""
        blocks = (batch.blocks[gender] for batch in read_batches(subsets, self.dims(gender)))
        if (first := next(blocks, None)) is None:
            return None
        model = fit(self.verifiers[gender], chain([first], blocks))
        return replace(model, calls=max(calls, model.calls))

    @one_blas_thread()
    def diarize(self, file: File, num_speakers: int | None = None, channel: int | str = "auto") -> list[Turn]:
        """Return who speaks when."""

        def work(source: Source, audio: Playing) -> list[Turn]:
            recorded = survey({"": fingerprint_call(audio.samples, audio.rate)}).recorded.get("", ())
            return find_turns(self.diarizer, audio, replace(source.hints, recorded=recorded))

        source = Source.of_file(file, Hints(parse_channel(channel), num_speakers=num_speakers))
        [(_, turns)] = Driver(self.rate).each(work, [source])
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
            audio = from_array(samples, rate, self.rate, EACH_CHANNEL)
        return self._analyse_one(Source(name, name, "", Hints(summed=summed, num_speakers=num_speakers), audio.samples))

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
        if not sides:
            if not targets:
                raise InputError("there is nothing to enrol: give calls, or target_samples of the person alone")
            alone = {f"{side.recording}~{number}": [side] for number, side in enumerate(targets, 1)}
            return self.enroll_sides(self.gender, alone, options=EnrollOptions(summed=False))
        return replace(self.enroll_sides(self.gender, sides, targets, excluded), repeats=repeats)

    @one_blas_thread()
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
        batches = [[call] for call in _listed(calls, "calls")] if independent else [list(_listed(calls, "calls"))]
        sides = [call.sides for batch in batches for call in self._analyse(batch, enrollment.repeats)[0]]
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

    def _loader(self, part: str, known: Mapping[str, T]) -> T:
        if not self._manifest:
            raise InputError(f"{self.path}: has no extractor, and so takes vectors but not audio")
        if (kind := getattr(self._manifest, part)) not in known:
            raise InputError(f"{self.path}: its {part} is of the kind '{kind}', which needs a newer twowire")
        return known[kind]

    def _tag(self, gender: str) -> str:
        return f"{self.id} {gender}"

    @one_blas_thread()
    def _analyse(self, calls: Iterable[File | Call | Source], known: Repeats = Repeats()) -> tuple[list[Call], Repeats]:
        """Analyse calls together, so that the recordings which they repeat are left out."""
        inputs = [each if isinstance(each, Call | Source) else Source.of_file(each) for each in calls]
        for each in inputs:
            if isinstance(each, Call):
                self._require_own(each, each.name)
        results, repeats = analyse_together(self.models_for(self.gender), inputs, known)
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


def _listed(calls: Iterable[File | Call], argument: str) -> Iterable[File | Call]:
    if isinstance(calls, str | os.PathLike | Call):
        name = calls.name if isinstance(calls, Call) else os.fspath(calls)
        raise InputError(f"{argument} must be a list of files or calls, even of one: [{name!r}]")
    return calls
