"""Whole lists of trials in memory: a key's true answers, and the scores that are measured against them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

import numpy as np

from twowire.errors import InputError
from twowire.io.kaldi.ids import known_as
from twowire.io.kaldi.trial_lists import UNLABELLED, Lines, read_score_lines, read_trial_lines
from twowire.io.kaldi.trials import TrialBlock, format_scores
from twowire.io.kaldi.words import Vocabulary, decode, encode
from twowire.io.places import Place, open_output
from twowire.types import Array

_BLOCK = 1 << 15


class TrialTable:
    """Trials in their file's order: each one's place among the `models` (`rows`) and the `tests` (`columns`), and its
    label or score (`values`), all (n,). `groups` (n,) is its place among the `group_names`, if extra columns were read.
    """

    def __init__(self, place: Place, blocks: Iterable[Lines]) -> None:
        models, tests, groups = (Vocabulary(grows=True) for _ in range(3))
        parts = [
            (models.find(lines.models), tests.find(lines.tests), lines.values, groups.find(_joined(lines.extras)))
            for lines in blocks
        ]
        if not parts:
            raise InputError(f"{place}: there are no trials in it")
        self.place = place
        self.rows, self.columns, self.values, self.groups = map(np.concatenate, zip(*parts, strict=True))
        self.models, self.tests, self.group_names = ([key.decode() for key in own] for own in (models, tests, groups))
        codes = np.sort(self._codes(self.rows, self.columns))
        if len(repeated := codes[1:][codes[1:] == codes[:-1]]):
            row, column = divmod(repeated[0], len(self.tests))
            raise InputError(f"{place}: the trial {self.models[row]} {self.tests[column]} is listed more than once")

    def values_for(self, trials: "TrialTable") -> Array:
        """Return the value (n,) of each of another table's trials. Leaving any out would flatter a system."""
        rows = places_among(trials.models, self.models)[trials.rows]
        columns = places_among(trials.tests, self.tests)[trials.columns]
        if np.array_equal(rows, self.rows) and np.array_equal(columns, self.columns):
            return self.values
        own, wanted = self._codes(self.rows, self.columns), self._codes(rows, columns)
        own_order, order = np.argsort(own), np.argsort(wanted)  # a sorted list is looked up many times faster
        found = np.empty(len(wanted), np.intp)
        found[order] = own_order.take(np.searchsorted(own[own_order], wanted[order]), mode="clip")
        if len(missing := np.flatnonzero((own[found] != wanted) | (rows < 0) | (columns < 0))):
            example = f"{trials.models[trials.rows[missing[0]]]} {trials.tests[trials.columns[missing[0]]]}"
            raise InputError(f"{self.place}: no score for {len(missing)} of the trials, such as {example}")
        return self.values[found]

    def write(self, place: Place, scores: Array) -> None:
        """Write Kaldi's score file, with new scores (n,) for these trials."""
        models, tests = encode(self.models), encode(self.tests)
        with open_output(place) as out:
            for start in range(0, len(scores), _BLOCK):
                rows, columns, own = (each[start : start + _BLOCK] for each in (self.rows, self.columns, scores))
                out.write(format_scores(TrialBlock(models.take(rows), tests.take(columns), rows, columns), own))

    def _codes(self, rows: Array, columns: Array) -> Array:
        return rows.astype(np.int64) * len(self.tests) + columns


def read_key(place: Place, partition: Sequence[str] = ()) -> TrialTable:
    """Read trials whose values say which are targets. `partition` names the columns that group them."""
    return TrialTable(place, _labelled(place, partition))


def read_score_table(place: Place) -> TrialTable:
    return TrialTable(place, read_score_lines(place))


def read_labelled_scores(trials: Place, scores: Place) -> tuple[Array, Array]:
    """Return the scores of the target trials and of the others. The two files may be in any order."""
    key = read_key(trials)
    values = read_score_table(scores).values_for(key)
    return values[key.values], values[~key.values]


def read_answers(trials: Place) -> dict[tuple[str, str], bool]:
    """Return whether each (model, test) is a target trial."""
    return {
        (model, test): label
        for lines in _labelled(trials)
        for model, test, label in zip(decode(lines.models), decode(lines.tests), lines.values.tolist(), strict=True)
    }


def _labelled(place: Place, extras: Sequence[str] = ()) -> Iterator[Lines]:
    for lines in read_trial_lines(place, extras):
        if len(bare := lines.numbers[lines.values == UNLABELLED]):
            raise InputError(f"{place}, line {bare[0]}: the trial is not marked target or nontarget")
        for name, column in zip(extras, lines.extras, strict=True):
            if len(short := lines.numbers[column == b""]):
                raise InputError(f"{place}, line {short[0]}: there is nothing in column {name}")
        yield lines._replace(values=lines.values == 1)


def _joined(columns: Sequence[Array]) -> Array:
    """Join the words of each line with commas."""
    return reduce(lambda left, right: left + b"," + right, columns) if columns else encode([])


def places_among(names: Sequence[str], known: Sequence[str]) -> Array:
    """Return where each name stands in another list, or -1. Either may call the key `a-b` `a/b.wav`."""
    places = Vocabulary(known).find(encode(names))
    if (places < 0).any():
        wanted = set(names)
        places = np.where(
            places < 0, Vocabulary([known_as(name, wanted) for name in known]).find(encode(names)), places
        )
    return places
