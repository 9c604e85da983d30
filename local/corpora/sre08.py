"""NIST SRE 2008's 3summed-summed task, and the 3conv-short3 trials of the same speakers, as one task."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

from local.corpora import sre08_lists
from local.corpora.discs import GENDERS, Discs, inside
from local.corpora.sre08_lists import KeyedTrial, Segment
from local.summed.reference import RATE, is_same_call
from twowire.errors import InputError
from twowire.io.audio import read_audio
from twowire.io.kaldi.task import Task
from twowire.io.log import log, skip, warn
from twowire.types import Array

MOST_MISSING = 0.1  # of the summed calls; more than this is a missing disc, not a bad file


@dataclass(frozen=True)
class Overrides:
    """Files to use in place of those found by name."""

    summed_trn: Annotated[str, "in place of <gender>/3summed.trn"] = ""
    summed_trial_key: Annotated[str, "in place of NIST_SRE08_3summed-summed.trial.key"] = ""
    summed_model_key: Annotated[str, "in place of NIST_SRE08_3summed.model.key"] = ""
    conv_trn: Annotated[str, "in place of <gender>/3conv.trn"] = ""
    conv_trial_key: Annotated[str, "in place of NIST_SRE08_3conv-short3.trial.key"] = ""
    conv_model_key: Annotated[str, "in place of NIST_SRE08_3conv.model.key"] = ""


BY_NAME = Overrides()


def unknown_speaker(model: str) -> str:
    """Name the speaker of a model that the model key lacks."""
    return f"model-{model}"


class NotFoundError(InputError):
    """A list that is not on the discs."""


class _Subtask(NamedTuple):
    models: dict[str, list[Segment]]
    trials: list[KeyedTrial]
    key: Path


class Sre08:
    """The training and test discs, for the targets of one gender."""

    def __init__(self, train: Discs, test: Discs, gender: str, overrides: Overrides, telephone_only: bool) -> None:
        self.train, self.test, self.gender, self.overrides = train, test, gender, overrides
        self.telephone_only = telephone_only

    def task(self) -> Task:
        """Return the task. Only the summed lists are required; without the others it has no two-channel part."""
        task = Task(f"NIST SRE 2008, {GENDERS[self.gender]} 3summed-summed trials")
        summed = self._subtask("summed", "3summed", "summed")
        self._add_summed(task, summed)
        try:
            speakers = sre08_lists.read_model_key(self._find("*3summed.model.key", "summed_model_key"), summed.models)
            task.model2spk |= {model: speakers[model] for model in task.model2spk if model in speakers}
            two_channel = self._subtask("conv", "3conv", "short3")
            twins = sre08_lists.read_model_key(self._find("*3conv.model.key", "conv_model_key"), two_channel.models)
        except NotFoundError as error:
            warn(f"{error}. Until then the two-channel conditions are unavailable")
        else:
            self._add_two_channel(task, two_channel, _pair_models(task, two_channel, twins, self.train))
        return task

    def _find(self, pattern: str, override: str, discs: Discs | None = None, folder: str = "") -> Path:
        if given := getattr(self.overrides, override):
            return Path(given)
        discs = discs or self.test
        paths = inside(discs.matching(pattern), folder) if folder else discs.matching(pattern)
        wanted, option = f"{folder}/{pattern}".lstrip("/"), "--" + override.replace("_", "-")
        if not paths:
            raise NotFoundError(f"looked for {wanted} under {discs.origin} and found none; name it with {option}")
        if len({path.read_bytes() for path in paths}) > 1:
            raise InputError(f"{' and '.join(map(str, paths))} differ; choose one with {option}")
        return paths[0]

    def _subtask(self, prefix: str, enrolment: str, test: str) -> _Subtask:
        trn = self._find(f"{enrolment}.trn", f"{prefix}_trn", self.train, GENDERS[self.gender])
        key = self._find(f"*{enrolment}-{test}.trial.key", f"{prefix}_trial_key")
        models = sre08_lists.read_training_list(trn)
        trials = [trial for trial in sre08_lists.read_trial_key(key) if trial.model in models]
        if not trials:
            raise InputError(f"{key}: no trial has a model of {trn}; see --{prefix}-trial-key and --{prefix}-trn")
        return _Subtask(models, trials, key)

    def _add_summed(self, task: Task, summed: _Subtask) -> None:
        calls = {model: [name for name, _ in segments] for model, segments in summed.models.items()}
        enrolled = _locate_calls(self.train, {name for own in calls.values() for name in own}, "3summed")
        tests = _locate_calls(self.test, {trial.segment for trial in summed.trials}, "summed")
        task.model2reco = {model: own for model, own in calls.items() if enrolled.keys() >= {*own}}
        task.model2gender = dict.fromkeys(task.model2reco, self.gender)
        task.model2spk = {model: unknown_speaker(model) for model in task.model2reco}
        task.audio["enroll"] = {name: enrolled[name] for own in task.model2reco.values() for name in own}
        task.audio["test"] = tests
        for model, segment, _, is_target, _ in summed.trials:
            if model in task.model2reco and segment in tests:
                # A key with a line for each side marks the call as a target on one of them.
                task.trials[model, segment] = task.trials.get((model, segment), False) or is_target

    def _add_two_channel(self, task: Task, two_channel: _Subtask, twin_of: dict[str, str]) -> None:
        trials_of = defaultdict(list)
        for trial in _telephone_trials(two_channel) if self.telephone_only else two_channel.trials:
            trials_of[trial.model].append(trial)
        wanted = {(trial.segment, trial.channel) for twin in twin_of.values() for trial in trials_of[twin]}
        tests = _locate_sides(self.test, wanted, "short3")
        sides = _locate_sides(self.train, {s for twin in twin_of.values() for s in two_channel.models[twin]}, "3conv")
        task.audio["test_sides"] = tests
        for model, twin in twin_of.items():
            keys = [_side_key(segment) for segment in two_channel.models[twin]]
            if sides.keys() >= {*keys}:
                task.model2sides[model] = keys
                task.audio["enroll_sides"] |= {key: sides[key] for key in keys}
            for trial in trials_of[twin]:
                if (key := _side_key((trial.segment, trial.channel))) in tests:
                    task.trials_sides[model, key] = trial.is_target


def _telephone_trials(subtask: _Subtask) -> list[KeyedTrial]:
    """short3 also holds interviews, which the paper leaves out."""
    unflagged = next((trial for trial in subtask.trials if trial.is_telephone is None), None)
    kept = [trial for trial in subtask.trials if trial.is_telephone]
    if unflagged or not kept:
        cause = f"{unflagged.model},{unflagged.segment} lacks the eight Y/N flags" if unflagged else "no trial has it"
        raise InputError(
            f"{subtask.key}: the sixth flag marks telephone speech, but {cause}; "
            "if all these trials are telephone speech, give --telephone-only false"
        )
    log(f"Kept {len(kept):,} of {len(subtask.trials):,} 3conv-short3 trials as telephone speech")
    return kept


def _pair_models(task: Task, two_channel: _Subtask, speakers: dict[str, str], discs: Discs) -> dict[str, str]:
    """Give each summed model the 3conv model of the same conversations. Only their sound shows which that is."""
    models_of = defaultdict(list)
    for twin, speaker in sorted(speakers.items()):
        models_of[speaker].append(twin)

    def is_twin(twin: str, calls: list[Array]) -> bool:
        try:
            others = [read_audio(discs.audio(name, "3conv").path, RATE) for name, _ in two_channel.models[twin]]
        except InputError as error:
            skip(twin, error)
            return False
        return len(others) == len(calls) and all(any(is_same_call(call, x) for x in others) for call in calls)

    twin_of: dict[str, str] = {}
    for model, names in sorted(task.model2reco.items()):
        try:
            calls = [read_audio(task.audio["enroll"][name], RATE) for name in names]
        except InputError as error:
            skip(model, error)
            continue
        free_first = sorted(models_of[task.model2spk[model]], key=lambda twin: twin in twin_of.values())
        if found := next((twin for twin in free_first if is_twin(twin, calls)), None):
            twin_of[model] = found
    if alone := task.model2reco.keys() - twin_of.keys():
        warn(f"{len(alone):,} models, such as {min(alone)}, have no 3conv model of the same conversations")
    return twin_of


def _side_key(segment: Segment) -> str:
    name, channel = segment
    return name if channel is None else f"{name}-{'AB'[channel]}"


def _locate_calls(discs: Discs, names: set[str], folder: str) -> dict[str, str]:
    places, errors = {}, {}
    for name in sorted(names):
        try:
            places[name] = discs.audio(name, folder).place(None)
        except InputError as error:
            errors[name] = error
    if len(errors) > max(1, MOST_MISSING * len(names)):
        raise InputError(f"{len(errors)} of the {len(names)} {folder} files are unusable: {errors[min(errors)]}")
    for name, cause in errors.items():
        skip(name, cause)
    return places


def _locate_sides(discs: Discs, segments: Iterable[Segment], folder: str) -> dict[str, str]:
    places = {}
    for name, channel in sorted(segments, key=_side_key):
        try:
            sphere = discs.audio(name, folder)
            if channel is None and sphere.channels > 1:
                raise InputError(f"{sphere.path}: its list does not say which channel to take")
            places[_side_key((name, channel))] = sphere.place(channel)
        except InputError as error:
            skip(_side_key((name, channel)), error)
    return places
