"""The calls, models and trials of a summed-channel task, and the part of the experiment that they allow."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from twowire.errors import InputError
from twowire.evaluation.experiment import CONDITIONS, TABLE2, TABLE3, TABLE4, TABLE5, Enrolment, Run, runs_of

AUDIO_SETS = ("enroll", "test", "enroll_sides", "test_sides")

Answers = dict[tuple[str, str], bool]  # whether each (model, test) is a target trial


@dataclass
class Task:
    """`audio` holds the wav.scp of each of AUDIO_SETS. The sides are single channels, and may be lacking."""

    description: str
    audio: dict[str, dict[str, str]] = field(default_factory=lambda: {name: {} for name in AUDIO_SETS})
    model2reco: dict[str, list[str]] = field(default_factory=dict)
    model2sides: dict[str, list[str]] = field(default_factory=dict)
    model2gender: dict[str, str] = field(default_factory=dict)
    model2spk: dict[str, str] = field(default_factory=dict)
    trials: Answers = field(default_factory=dict)
    trials_sides: Answers = field(default_factory=dict)

    def answers(self, test_condition: str) -> Answers:
        return self.trials if CONDITIONS[test_condition].audio == "test" else self.trials_sides

    def check(self) -> None:
        """Refuse lists that name what the task does not have."""
        models = {model for model, _ in (*self.trials, *self.trials_sides)} | {*self.model2reco, *self.model2sides}
        needs: list[tuple[str, Collection[str], set[str]]] = [
            ("enroll/model2reco", self.model2reco, models),
            ("enroll/model2gender", self.model2gender, models),
            ("key/model2spk", self.model2spk, models),
            ("enroll/wav.scp", self.audio["enroll"], set().union(*self.model2reco.values())),
            ("enroll_sides/wav.scp", self.audio["enroll_sides"], set().union(*self.model2sides.values())),
            ("test/wav.scp", self.audio["test"], {test for _, test in self.trials}),
            ("test_sides/wav.scp", self.audio["test_sides"], {test for _, test in self.trials_sides}),
        ]
        for name, known, needed in needs:
            if missing := needed.difference(known):
                raise InputError(f"{name} lacks {len(missing)} keys that the other lists use, such as {min(missing)}")
        if len(set(self.trials.values())) < 2:
            raise InputError("the summed trials must include both target and non-target ones")


class Plan:
    """What can be run on a task, given the calls of `enroll` and `test` that have reference turns."""

    def __init__(self, task: Task, referenced: Mapping[str, Collection[str]]) -> None:
        self.recordings: dict[str, set[str]] = {}  # by condition, as are the models
        self.models: dict[str, dict[str, list[str]]] = {}
        for name, (audio, diarization) in CONDITIONS.items():
            usable = {key for key in task.audio[audio] if diarization != "reference" or key in referenced[audio]}
            if audio.startswith("enroll"):
                listed = task.model2reco if audio == "enroll" else task.model2sides
                self.models[name] = {model: calls for model, calls in listed.items() if usable >= {*calls}}
                usable = set().union(*self.models[name].values())
            if usable:
                self.recordings[name] = usable

        runs = runs_of(TABLE3, TABLE4, TABLE5)
        self.trials: dict[tuple[str, str], Answers] = {}  # by pairing of conditions
        for enrolment, test in {run.pairing for run in runs}:
            models, tests = self.models[enrolment], self.recordings.get(test, ())
            if kept := {t: label for t, label in task.answers(test).items() if t[0] in models and t[1] in tests}:
                self.trials[enrolment, test] = kept
        self.runs: list[Run] = [run for run in runs if run.pairing in self.trials]
        enrolments = dict.fromkeys([*TABLE2.values(), *(run.enrolment for run in self.runs)])
        self.enrolments: list[Enrolment] = [enrolment for enrolment in enrolments if self.models[enrolment.condition]]
