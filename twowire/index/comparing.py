"""Whether two recordings share a voice."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from twowire.analysis.together import analyse_together
from twowire.collection.decisions import ANSWERS, FEW_VOICES, YES, Decision, judge
from twowire.collection.enroll import Voice
from twowire.collection.fitting import fit
from twowire.collection.model import ENOUGH_VOICES
from twowire.collection.scoring import ScoreOptions, SideScorer, flaws_of
from twowire.diarization.repeats import Repeats
from twowire.enrollment.sides import Block, find_copies
from twowire.errors import InputError, blame
from twowire.evaluation.detection import SRE08, DecisionOptions
from twowire.index.agents import KnownAgents
from twowire.index.catalogue import Catalogue
from twowire.index.fingerprints import read_repeats
from twowire.io.kaldi.sources import Hints, Source, parse_channel
from twowire.reports.stretches import start_times
from twowire.reports.wording import call_note, joined
from twowire.system import System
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
    system: System,
    first: Path,
    second: Path,
    costs: DecisionOptions | None,
    catalogue: Catalogue | None = None,
    channel: str = "auto",
) -> Comparison:
    """Compare every side of one recording with every side of the other, with equal priors, leaving out known agents.

    The order of the two does not change the score.
    """
    paths, gender, calls = {"first": first, "second": second}, system.genders[0], {}
    known = read_repeats(catalogue) if catalogue else Repeats()
    sources = [Source(name, name, path, Hints(parse_channel(channel))) for name, path in paths.items()]
    for name, outcome in zip(paths, analyse_together(system.models_for(gender), sources, known)[0], strict=True):
        if isinstance(outcome, InputError):
            with blame(paths[name]):
                raise outcome
        calls[name] = outcome
    verifier, model, heard = system.verifiers[gender], None, [call.sides for call in calls.values()]
    if catalogue:
        with catalogue.reading():
            agents = KnownAgents(catalogue)
            model, names = agents.learnt.collections.get(gender), [*map(agents.names_of, paths.values())]
            heard = agents.callers(gender, heard, names)
    block, split = Block.of(heard), len(heard[0])
    model = (model or fit(verifier, [block])) if ScoreOptions().learns(verifier) else None
    scorer = SideScorer(verifier, [Voice([side], 1.0) for own in heard for side in own], ScoreOptions(), model)
    ratios = scorer.score_all(block).astype(np.float64)
    pairs = ((ratios + ratios.T) / 2)[:split, split:]
    score, [best] = scorer.combine(pairs.ravel(), np.array([pairs.size]))
    one, other = np.unravel_index(best, pairs.shape)
    # Someone chose these two, so the size of the archive says nothing. They count as one trial of a small search.
    costs, only = costs or (None if model else SRE08), np.zeros(1, int)
    few_voices = bool(model and model.has_few_voices)
    flaw = int(flaws_of(block).max())
    [probability], [answer] = judge(only, score, np.ones(1), ENOUGH_VOICES, costs, few_voices, flaw)
    notes = [f"{name}: {note}" for name, call in calls.items() if (note := call_note(call))]
    if find_copies({name: call.sides for name, call in calls.items()}):
        answer, probability, notes = YES, 1.0, ["they are copies of one call", *notes]
    note = joined(FEW_STRANGERS if answer == FEW_VOICES else ANSWERS[answer].reason, *notes)
    times = [
        start_times(x, x.sides.index(own[n])) for x, own, n in zip(calls.values(), heard, (one, other), strict=True)
    ]
    return Comparison(float(score[0]), ANSWERS[answer].decision, times[0], times[1], note, float(probability))
