"""Whether two recordings share a voice."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from twowire.analysis.together import analyse_together
from twowire.backend.base import every_trial
from twowire.backend.collection import draw_sample
from twowire.diarization.repeats import Repeats
from twowire.enrollment.enroll import Voice
from twowire.enrollment.matches import Decision
from twowire.enrollment.scoring import ScoreOptions, SideScorer
from twowire.enrollment.sides import find_copies, vectors_of
from twowire.errors import InputError
from twowire.evaluation.detection import DecisionOptions
from twowire.index.blocks import draw_from
from twowire.index.catalogue import Catalogue
from twowire.index.fingerprints import read_repeats
from twowire.io.archives import blame
from twowire.io.sources import Hints, Source, parse_channel
from twowire.reports.stretches import start_times
from twowire.reports.wording import call_note, joined
from twowire.system import System

TOO_THIN = (
    "nothing shows what strangers score on these lines; give an index with ten or more calls from the same source"
)


class Comparison(NamedTuple):
    """The log-likelihood ratio that a voice is shared, and where the likeliest such voice speaks in each recording."""

    score: float
    decision: Decision
    first_start_times: str
    second_start_times: str
    note: str


def compare(
    system: System,
    first: Path,
    second: Path,
    costs: DecisionOptions,
    catalogue: Catalogue | None = None,
    channel: str = "auto",
) -> Comparison:
    """Every pair of a side from each is as likely beforehand. The order of the two does not change the score."""
    paths, gender, calls = {"first": first, "second": second}, system.genders[0], {}
    known = read_repeats(catalogue) if catalogue else Repeats()
    sources = [Source(name, name, path, Hints(parse_channel(channel))) for name, path in paths.items()]
    for name, outcome in zip(paths, analyse_together(system.models_for(gender), sources, known)[0], strict=True):
        if isinstance(outcome, InputError):
            with blame(paths[name]):
                raise outcome
        calls[name] = outcome
    sides, split = [side for call in calls.values() for side in call.sides], len(calls["first"].sides)
    vectors, sample = vectors_of(sides), None
    if catalogue:
        with catalogue.reading():
            sample = draw_from(catalogue, gender)
    voices = [Voice([side], 1.0) for side in sides]
    scorer = SideScorer(
        system.verifiers[gender], voices, ScoreOptions(), draw_sample(vectors) if sample is None else sample
    )
    ratios = every_trial(scorer.scorer(vectors, np.array([side.seconds for side in sides])), len(sides), len(sides))
    pairs = ((ratios + ratios.T) / 2)[:split, split:]
    [score], [best] = scorer.combine(pairs.ravel(), np.array([pairs.size]))
    one, other = np.unravel_index(best, pairs.shape)
    decision: Decision = (
        "no" if score <= costs.threshold else "unsure" if scorer.is_thin[[one, split + other]].any() else "yes"
    )
    notes = [f"{name}: {note}" for name, call in calls.items() if (note := call_note(call))]
    if find_copies({name: call.sides for name, call in calls.items()}):
        decision, notes = "yes", ["they are copies of one call", *notes]
    note = joined(TOO_THIN * (decision == "unsure"), *notes)
    times = start_times(calls["first"], int(one)), start_times(calls["second"], int(other))
    return Comparison(float(score), decision, *times, note)
