#!/usr/bin/env python3
"""Choose the target's side in each of a model's calls, by eqs. 1-7 of the summed-channel paper.

<plda-in> is a PLDA in Kaldi's format, or a .backend file. <model2side> gets each model's sides, in its calls' order.
<objectives> gets a matrix for each model, with a row for each combination: the side of each call, counted from 1, and
then the objective, as a log but for cos. More than five calls are solved in groups, and the other groups' sides are 0.

Example:
  ivector-select-targets.py --objective=like-bar plda ark:reco2side scp:ivector.scp ark:model2reco ark,t:model2side
"""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Annotated

import numpy as np

from twowire.cli import Progress, run
from twowire.enrollment.selection import OBJECTIVES, best_choice, model_for, objective_tables
from twowire.errors import InputError
from twowire.io.kaldi import tables, vectors
from twowire.storage.backends import load_any_backend
from twowire.types import Array


def as_rows(groups: Sequence[Array]) -> Array:
    """Return the objective's tables as rows (combinations, R + 1)."""
    calls, first, parts = sum(table.ndim for table in groups), 0, []
    for table in groups:
        rows = np.zeros((table.size, calls + 1))
        rows[:, first : first + table.ndim] = np.indices(table.shape).reshape(table.ndim, -1).T + 1
        rows[:, -1] = table.ravel()
        parts.append(rows)
        first += table.ndim
    return np.vstack(parts)


def main(
    plda_in: str,
    reco2side_rspecifier: str,
    ivector_rspecifier: str,
    model2reco_rspecifier: str,
    model2side_wspecifier: str,
    objectives_wspecifier: str = "",
    *,
    objective: Annotated[str, f"what to maximise: {', '.join(OBJECTIVES)}"] = "like-bar",
    normalize_length: Annotated[bool, "with Kaldi's PLDA, scale each vector as ivector-plda-scoring does"] = True,
) -> None:
    backend = load_any_backend(plda_in, normalize_length)
    model_for(objective, backend.model)
    reco2side, models = tables.read_tokens(reco2side_rspecifier), tables.read_tokens(model2reco_rspecifier)
    needed = {call: reco2side[call] for calls in models.values() for call in calls if call in reco2side}
    raw = vectors.read_groups(needed, ivector_rspecifier, len(backend.preprocessing.mean))

    def solve(calls: list[str]) -> list[Array]:
        if lacking := [call for call in calls if call not in raw]:
            raise InputError(f"its call {lacking[0]} has no sides with vectors")
        if len(set(calls)) < len(calls):
            raise InputError("one of its calls is listed twice")
        if len(calls) == 1 and len(raw[calls[0]]) > 1:
            raise InputError("one call cannot show which of its speakers is the target")
        return objective_tables(backend.model, [backend.preprocessing.apply(raw[call]) for call in calls], objective)

    with (
        Progress("models", len(models)) as progress,
        tables.write_token_lists(model2side_wspecifier) as out,
        tables.write_arrays(objectives_wspecifier) if objectives_wspecifier else nullcontext() as objectives_out,
    ):
        for model, calls in progress.over(models.items()):
            try:
                groups = solve(calls)
            except InputError as error:
                progress.skip(model, error)
                continue
            out.write(model, [reco2side[call][side] for call, side in zip(calls, best_choice(groups), strict=True)])
            if objectives_out:
                objectives_out.write(model, as_rows(groups))


if __name__ == "__main__":
    run(main)
