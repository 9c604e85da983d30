"""Trial keys: the true answers that scores are measured against."""

from array import array
from collections import defaultdict
from itertools import count, islice

import numpy as np

from twowire.errors import InputError
from twowire.io.kaldi.ids import known_as
from twowire.io.kaldi.lists import read_scores, read_trials
from twowire.io.places import Place
from twowire.types import Array


class _TrialCodes:
    """Gives each (model, test) pair one integer, so that tens of millions of them fit in memory."""

    def __init__(self) -> None:
        self.models: dict[str, int] = defaultdict(count().__next__)
        self.tests: dict[str, int] = defaultdict(count().__next__)

    def encode(self, model: str, test: str) -> int:
        return self.models[model] << 32 | self.tests[test]

    def describe(self, code: int) -> str:
        model, test = divmod(int(code), 1 << 32)
        return f"{next(islice(self.models, model, None))} {next(islice(self.tests, test, None))}"


def read_labelled_scores(trials: Place, scores: Place) -> tuple[Array, Array]:
    """Return the scores of the target trials and of the others. The two files may be in any order.

    Every trial must have exactly one score, since leaving trials out would flatter the system.
    Scores of trials that are not listed are ignored, so a subset of the trials can be measured.
    """
    codes = _TrialCodes()
    scored, values = _read_values(scores, codes)
    wanted, is_target = _read_labels(trials, codes)
    position = np.searchsorted(scored, wanted).clip(max=len(scored) - 1)
    missing = wanted[scored[position] != wanted]
    if len(missing):
        raise InputError(f"{scores}: no score for {len(missing)} of the trials, such as {codes.describe(missing[0])}")
    return values[position[is_target]], values[position[~is_target]]


def read_answers(trials: Place) -> dict[tuple[str, str], bool]:
    """Return whether each (model, test) is a target trial."""
    return {(model, test): _label(trials, line, label) for line, model, test, label in read_trials(trials)}


def _label(place: Place, line: int, label: bool | None) -> bool:
    if label is None:
        raise InputError(f"{place}, line {line}: the trial is not marked target or nontarget")
    return label


def _read_labels(place: Place, codes: _TrialCodes) -> tuple[Array, Array]:
    keys, labels = array("q"), array("b")
    for line, model, test, label in read_trials(place):
        keys.append(codes.encode(known_as(model, codes.models), known_as(test, codes.tests)))
        labels.append(_label(place, line, label))
    return _sort(place, np.asarray(keys), np.asarray(labels).view(bool), codes)


def _read_values(place: Place, codes: _TrialCodes) -> tuple[Array, Array]:
    keys, values = array("q"), array("d")
    for model, test, score in read_scores(place):
        keys.append(codes.encode(model, test))
        values.append(score)
    return _sort(place, np.asarray(keys), np.asarray(values), codes)


def _sort(place: Place, keys: Array, values: Array, codes: _TrialCodes) -> tuple[Array, Array]:
    if not len(keys):
        raise InputError(f"{place}: there are no trials in it")
    values = values[np.argsort(keys)]
    keys.sort()
    repeated = keys[1:][keys[1:] == keys[:-1]]
    if len(repeated):
        raise InputError(f"{place}: the trial {codes.describe(repeated[0])} is listed more than once")
    return keys, values
