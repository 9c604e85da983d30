#!/usr/bin/env python3
"""Apply adaptive s-norm to scores, with your own cohort of impostors.

<model-cohort-scores> scores every model against the cohort, and <test-cohort-scores> every test. The cohort may be in
either column. A new score is the mean of two z-scores: among the model's highest cohort scores, and among the test's.

Example:
  normalize-scores.py --top=300 exp/scores exp/model_cohort.scores exp/test_cohort.scores exp/snorm.scores
"""

from typing import Annotated

import numpy as np

from twowire.backend.snorm import closest, snorm
from twowire.cli import log, run
from twowire.errors import InputError
from twowire.io.kaldi.keys import places_among, read_score_table
from twowire.types import Array


def cohort_statistics(place: str, names: list[str], top: int) -> Array:
    """Return the mean and standard deviation (2, names) of the highest cohort scores of each name."""
    table = read_score_table(place)
    columns = (places_among(names, table.models), table.rows), (places_among(names, table.tests), table.columns)
    places, owners = min(columns, key=lambda column: (column[0] < 0).sum())
    counts = np.bincount(owners)
    if len(few := np.flatnonzero((places < 0) | (counts[places] < 2))):
        raise InputError(f"{place}: {names[few[0]]} needs scores against two or more of the cohort")
    grouped = np.split(table.values[np.argsort(owners, kind="stable")], counts.cumsum())
    return np.hstack([closest(grouped[own][None], top) for own in places])


def main(
    scores_in: str,
    model_cohort_scores: str,
    test_cohort_scores: str,
    scores_out: str,
    *,
    top: Annotated[int, "how many of the highest cohort scores to use; 0 uses all, which is plain s-norm"] = 300,
) -> None:
    if top < 0 or top == 1:
        raise InputError("--top must be 0, or 2 or more")
    table = read_score_table(scores_in)
    of_models = cohort_statistics(model_cohort_scores, table.models, top)
    of_tests = cohort_statistics(test_cohort_scores, table.tests, top)
    table.write(scores_out, snorm(table.values, of_models[:, table.rows], of_tests[:, table.columns]))
    log(f"Done {len(table.values)} trials")


if __name__ == "__main__":
    run(main)
