"""The table that search-calls.py writes."""

import numpy as np

from twowire.io.kaldi.trials import TrialBlock, format_scores
from twowire.io.places import Place, open_output
from twowire.types import Array

_ROWS = 1 << 16


def write_hits(place: Place, hits: Array, models: Array, calls: Array) -> None:
    """Write hits, given the names of their people and their calls as byte strings."""
    with open_output(place) as out:
        for some in (hits[start : start + _ROWS] for start in range(0, len(hits), _ROWS)):
            trials = TrialBlock(models[some["person"]], calls[some["call"]], some["person"], some["call"])
            rest = (each for name in ("side", "voice", "alike", "flaw") for each in (b" ", _digits(some[name])))
            out.write(format_scores(trials, some["score"], *rest))


def _digits(numbers: Array) -> Array:
    distinct, places = np.unique(numbers, return_inverse=True)
    return distinct.astype(bytes)[places]
