"""Whether two recordings share a voice."""

from pathlib import Path
from typing import NamedTuple

from twowire.analysis.together import analyse_together
from twowire.collection.archive import Archive
from twowire.collection.decisions import ANSWERS, FEW_VOICES, YES, Decision
from twowire.diarization.repeats import Repeats
from twowire.enrollment.sides import find_copies
from twowire.errors import InputError, blame
from twowire.evaluation.detection import DecisionOptions
from twowire.index.archive import IndexArchive
from twowire.index.calls.fingerprints import read_repeats
from twowire.index.directory import IndexDir
from twowire.io.kaldi.sources import Hints, Source, parse_channel
from twowire.reports.stretches import start_times
from twowire.reports.wording import call_note, joined
from twowire.storage.system_dir import SystemDir
from twowire.threads import one_blas_thread

FEW_STRANGERS = (
    "nothing shows what strangers score on these lines; give an index with ten or more calls from the same source"
)


class Comparison(NamedTuple):
    """The log-likelihood ratio that a voice is shared, and where the likeliest such voice speaks in each recording."""

    score: float
    decision: Decision
    first_start_times: str
    second_start_times: str
    note: str
    probability: float


@one_blas_thread()
def compare(
    system: SystemDir,
    first: Path,
    second: Path,
    costs: DecisionOptions | None,
    index: IndexDir | None = None,
    channel: str = "auto",
) -> Comparison:
    """Compare every side of one recording with every side of the other, with equal priors, leaving out known agents.

    The order of the two does not change the score.
    """
    paths, gender, calls = {"first": first, "second": second}, system.genders[0], {}
    known = read_repeats(index) if index else Repeats()
    sources = [Source(name, name, path, Hints(parse_channel(channel))) for name, path in paths.items()]
    for name, outcome in zip(
        paths, analyse_together(system, system.extractors[gender], sources, known)[0], strict=True
    ):
        if isinstance(outcome, InputError):
            with blame(paths[name]):
                raise outcome
        calls[name] = outcome
    archive, heard = Archive(system.verifiers[gender], None), [call.sides for call in calls.values()]
    if index:
        with index.reading():
            archive = IndexArchive(index, gender)
            archive.scale  # noqa: B018  # it is read now, while the index stands still
            heard = archive.without_agents(heard, [*map(archive.agents_of, paths.values())])
    score, probability, answer, one, other = archive.compare(heard[0], heard[1], costs)
    notes = [f"{name}: {note}" for name, call in calls.items() if (note := call_note(call))]
    if find_copies({name: call.sides for name, call in calls.items()}):
        answer, probability, notes = YES, 1.0, ["they are copies of one call", *notes]
    note = joined(FEW_STRANGERS if answer == FEW_VOICES else ANSWERS[answer].reason, *notes)
    times = [start_times(call, call.sides.index(side)) for call, side in zip(calls.values(), (one, other), strict=True)]
    return Comparison(score, ANSWERS[answer].decision, times[0], times[1], note, probability)
