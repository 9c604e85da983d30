"""Eq. 1: the combination of sides that is best by some objective."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from twowire.backend.base import Model
from twowire.backend.cosine import Cosine
from twowire.enrollment import objectives
from twowire.enrollment.candidates import Candidates
from twowire.errors import InputError
from twowire.types import Array

GROUP_SIZE, MAX_SIDES = 5, 12


class Objective(NamedTuple):
    table: Callable[[Candidates], Array]
    uses_cosines: bool = False  # and not a PLDA's likelihoods


OBJECTIVES = {
    "cos": Objective(objectives.like, uses_cosines=True),
    "like": Objective(objectives.like),
    "like-bar": Objective(objectives.like_bar),
    "post": Objective(objectives.post),
    "post-bar": Objective(objectives.post_bar),
}


def find_objective(name: str) -> Objective:
    if name not in OBJECTIVES:
        raise InputError(f"--objective: expected {'|'.join(OBJECTIVES)}, found '{name}'")
    return OBJECTIVES[name]


def model_for(name: str, model: Model) -> Model:
    """Return what an objective compares vectors with, given a back end's model."""
    if find_objective(name).uses_cosines:
        return Cosine()
    if not model.gives_ratios:
        raise InputError(f"--objective={name} needs the likelihoods of a PLDA; with cosines, use --objective=cos")
    return model


def objective_tables(model: Model, calls: Sequence[Array], name: str) -> list[Array]:
    """Return an objective's table for some calls, each the preprocessed vectors (sides, k).

    Beyond five calls, there is one for each run of three to five.
    """
    if (most := max(map(len, calls))) > MAX_SIDES:
        raise InputError(f"a call has {most} sides, more than the {MAX_SIDES} that one may have")
    model = model_for(name, model)
    groups = np.array_split(np.arange(len(calls)), math.ceil(len(calls) / GROUP_SIZE))
    return [OBJECTIVES[name].table(Candidates(model, [model.project(calls[n]) for n in group])) for group in groups]


def best_choice(tables: Iterable[Array]) -> Array:
    """Return the side (R,) that is taken from each call."""
    return np.concatenate([np.unravel_index(table.argmax(), table.shape) for table in tables])
