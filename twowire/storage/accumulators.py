"""Training accumulators on disk. Each names the model that it was gathered with, and is refused for any other."""

import copy
import dataclasses
import hashlib
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from twowire.errors import InputError
from twowire.gmm.model import DiagGmm
from twowire.gmm.training import GmmAccumulator
from twowire.io.places import Place
from twowire.ivector.model import TotalVariability
from twowire.ivector.training import ExtractorAccumulator
from twowire.storage import store

Model = DiagGmm | TotalVariability
Accumulator = TypeVar("Accumulator", GmmAccumulator, ExtractorAccumulator)

_KINDS = {GmmAccumulator: "GMM accumulator", ExtractorAccumulator: "total-variability accumulator"}
_FINGERPRINTED = 1 << 16  # values of each array; any training step changes them all


def save_accumulator(place: Place, accumulator: Accumulator, model: Model) -> None:
    _save(place, accumulator, _fingerprint(model))


def load_accumulator(place: Place, kind: type[Accumulator], model: Model) -> Accumulator:
    """Read an accumulator, mapped into memory and read-only."""
    accumulator, fingerprint = _load(place, kind)
    if fingerprint != _fingerprint(model):
        raise InputError(f"{place}: accumulated with another model")
    return accumulator


def sum_accumulators(places: Sequence[Place], kind: type[Accumulator], out: Place) -> None:
    """Add accumulators, holding two at a time, and write the total."""
    total, fingerprint = _load(places[0], kind)
    total = copy.deepcopy(total)
    for place in places[1:]:
        part, found = _load(place, kind)
        if found != fingerprint:
            raise InputError(f"{place}: accumulated with another model than {places[0]}")
        total += part
    _save(out, total, fingerprint)


def _save(place: Place, accumulator: Accumulator, fingerprint: str) -> None:
    arrays = {name: value for name, value in vars(accumulator).items() if isinstance(value, np.ndarray)}
    totals = {name: value for name, value in vars(accumulator).items() if name not in arrays}
    store.save(place, _KINDS[type(accumulator)], arrays, totals=totals, model=fingerprint)


def _load(place: Place, kind: type[Accumulator]) -> tuple[Accumulator, str]:
    stored = store.load(place, _KINDS[kind])
    return kind(**(stored.arrays | stored.meta["totals"])), stored.meta["model"]


def _fingerprint(model: Model) -> str:
    heads = (getattr(model, field.name).flat[:_FINGERPRINTED].tobytes() for field in dataclasses.fields(model))
    return hashlib.sha256(b"".join(heads)).hexdigest()[:16]
