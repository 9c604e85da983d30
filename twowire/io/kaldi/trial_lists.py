"""Trials and scores as the field writes them: in the layouts of Kaldi, VoxCeleb and NIST SRE 2016 and later."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from twowire.errors import InputError
from twowire.io.kaldi.columns import Rows, read_columns
from twowire.io.kaldi.ids import known_as
from twowire.io.kaldi.words import decode
from twowire.io.places import Place
from twowire.io.sheets.layout import HEAD
from twowire.io.text import header_hint, parse_number
from twowire.types import Array

LABELS = {"target": True, "nontarget": False, "non-target": False}
UNLABELLED = -1
TRIAL_COLUMNS = ("model", "test", "label")
_ANSWERS = LABELS | {"1": True, "0": False, "true": True, "false": False, "tgt": True, "imp": False}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


class Lines(NamedTuple):
    """The `numbers` (n,) of some lines, their keys (n,) as byte strings, and their labels or scores (n,)."""

    numbers: Array
    models: Array
    tests: Array
    values: Array
    extras: list[Array]


class Trial(NamedTuple):
    line: int
    model: str
    test: str
    is_target: bool | None


def read_trial_lines(place: Place, extras: Sequence[str] = ()) -> Iterator[Lines]:
    """Read `model test [a] [target|nontarget]`, or VoxCeleb's `1|0 model test`. A label is 1, 0 or UNLABELLED."""
    head, blocks = _peek(read_columns(place, TRIAL_COLUMNS, extras))
    label_first = all(row[0] in ("0", "1") and row[2] and not _ANSWERS.keys() & map(str.lower, row[2:]) for row in head)
    for lines in _arrange(place, blocks, label_first, _has_sides(head)):
        words, labels = lines.values, np.full(len(lines.values), UNLABELLED, np.int8)
        lower, unknown = np.frombuffer(words.tobytes().lower(), words.dtype), words != b""
        for word, label in _ANSWERS.items():
            if unknown.any():
                labels[found := lower == word.encode()] = label
                unknown &= ~found
        wrong = (lines.tests == b"") | (~np.isin(words, [b"0", b"1"]) if label_first else False)
        if wrong.any():
            expected = "`1|0 model test`, as on the first lines" if label_first else "`model test [target|nontarget]`"
            raise _fault(place, lines.numbers[wrong][0], f"expected {expected}")
        if unknown.any():
            word = words[unknown][0].decode()
            raise _fault(place, lines.numbers[unknown][0], f"'{word}' is neither target nor nontarget")
        yield lines._replace(values=labels)


def read_score_lines(place: Place) -> Iterator[Lines]:
    """Read `model test [a] score`, or `score model test`. Further fields are ignored."""
    head, blocks = _peek(read_columns(place, ("model", "test", "score")))
    has_sides = _has_sides(head) and all(fourth for *_, fourth in head)
    score_first = not has_sides and _score_like(row[0] for row in head) > _score_like(row[2] for row in head)
    for lines in _arrange(place, blocks, score_first, has_sides):
        if (short := (lines.tests == b"") | (lines.values == b"")).any():
            raise _fault(place, lines.numbers[short][0], "expected `model test score`")
        try:
            scores = np.asarray_chkfinite(lines.values, float)
        except ValueError:  # again, to name the line
            numbered = zip(decode(lines.values), lines.numbers, strict=True)
            scores = np.array([parse_number(word, place, number) for word, number in numbered])
        yield lines._replace(values=scores)


def read_trials(place: Place, models: Container[str] = (), tests: Container[str] = ()) -> Iterator[Trial]:
    """Read trials one by one. A name such as `a/b.wav` becomes `a-b`, if only that is among the `models` or `tests`."""
    for line, model, test, label in _one_by_one(read_trial_lines(place)):
        yield Trial(line, known_as(model, models), known_as(test, tests), None if label == UNLABELLED else bool(label))


def read_scores(place: Place) -> Iterator[tuple[str, str, float]]:
    return (row[1:] for row in _one_by_one(read_score_lines(place)))


def _one_by_one(blocks: Iterator[Lines]) -> Iterator[tuple[int, str, str, float]]:
    for numbers, models, tests, values, _ in blocks:
        yield from zip(numbers.tolist(), decode(models), decode(tests), values.tolist(), strict=True)


def _peek(blocks: Iterator[Rows]) -> tuple[list[tuple[str, ...]], Iterator[Rows]]:
    """Return the fields of the lines that decide a layout, and all the blocks again."""
    for first in blocks:
        return list(zip(*(decode(column[:HEAD]) for column in first.fields), strict=True)), chain([first], blocks)
    return [], blocks


def _has_sides(head: Sequence[Sequence[str]]) -> bool:
    """Whether the third field is NIST's side: the channel of the test recording."""
    return all(row[2].lower() in ("a", "b") for row in head)


def _score_like(words: Iterable[str]) -> int:
    """Say how like scores some words are: 2 if some are decimals, 1 if some are whole numbers, as ids can be, or 0."""
    numbers = [word for word in words if _NUMBER.fullmatch(word)]
    return bool(numbers) + any(not word.isdecimal() for word in numbers)


def _arrange(place: Place, blocks: Iterator[Rows], value_first: bool, has_sides: bool) -> Iterator[Lines]:
    """Put the fields in Kaldi's order."""
    for numbers, (first, second, third, fourth), extras in blocks:
        if value_first:
            yield Lines(numbers, second, third, first, extras)
            continue
        if has_sides and (other := (third != b"a") & (third != b"A")).any():
            raise InputError(
                f"{place}, line {numbers[other][0]}: the side is not `a`; give each channel of a recording its own id, "
                "and leave this column out"
            )
        yield Lines(numbers, first, second, fourth if has_sides else third, extras)


def _fault(place: Place, line: int, cause: str) -> InputError:
    return InputError(f"{place}, line {line}: {cause}{header_hint(line)}")
