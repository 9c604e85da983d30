"""The part of the experiment that a task allows."""

from collections.abc import Collection, Mapping

from local.summed.experiment import CONDITIONS, DEFAULT, TABLE2, TABLE3, TABLE4, TABLE5, Enrolment, Run, runs_of
from twowire.backend.kinds import KINDS
from twowire.io.kaldi.task import Answers, Task


class Plan:
    """What can be run on a task, given the calls of `enroll` and `test` that have reference turns.

    It keeps to the `conditions` that can have sides, and to the `backends` that the system has.
    """

    def __init__(
        self,
        task: Task,
        referenced: Mapping[str, Collection[str]],
        conditions: Collection[str] = CONDITIONS,
        backends: Collection[str] = KINDS,
    ) -> None:
        self.recordings: dict[str, set[str]] = {}  # by condition, as are the models
        self.models: dict[str, dict[str, list[str]]] = {}
        for name, (audio, diarization) in CONDITIONS.items():
            calls = task.audio[audio] if name in conditions else ()
            usable = {key for key in calls if diarization != "reference" or key in referenced[audio]}
            if audio.startswith("enroll"):
                listed = task.model2reco if audio == "enroll" else task.model2sides
                self.models[name] = {model: own for model, own in listed.items() if usable >= {*own}}
                usable = set().union(*self.models[name].values())
            if usable:
                self.recordings[name] = usable

        runs = [run for run in runs_of(TABLE3, TABLE4, TABLE5) if run.backend in (*backends, DEFAULT)]
        self.trials: dict[tuple[str, str], Answers] = {}  # by pairing of conditions
        for enrolment, test in {run.pairing for run in runs}:
            models, tests = self.models[enrolment], self.recordings.get(test, ())
            answers = task.answers(CONDITIONS[test].audio)
            if kept := {t: label for t, label in answers.items() if t[0] in models and t[1] in tests}:
                self.trials[enrolment, test] = kept
        self.runs: list[Run] = [run for run in runs if run.pairing in self.trials]
        enrolments = dict.fromkeys([*TABLE2.values(), *(run.enrolment for run in self.runs)])
        self.enrolments: list[Enrolment] = [enrolment for enrolment in enrolments if self.models[enrolment.condition]]
