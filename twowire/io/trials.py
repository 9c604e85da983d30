"""Trials and scores in blocks. A line at a time, the text of a million trials would take longer than their scores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, repeat
from typing import NamedTuple

import numpy as np

from twowire.errors import InputError
from twowire.io.ids import known_as
from twowire.io.lists import ANSWERS, TRIAL_COLUMNS, has_label_first, parse_trial
from twowire.io.log import skip
from twowire.io.places import Place
from twowire.io.sheets import HEAD, Layout
from twowire.io.text import clean_lines, open_text, peek_layout, split_lines
from twowire.types import Array

BLOCK_CHARACTERS = 1 << 19
_HEAD_LINES = 1000  # enough to get past comments
_LINE_END = "\0"
_THOUSAND = np.array([b"%03d" % number for number in range(1000)])


class TrialBlock(NamedTuple):
    """The keys (n,) of n trials, as byte strings, and their places (n,) among the known models and tests."""

    models: Array
    tests: Array
    rows: Array
    columns: Array


def read_keys(place: Place) -> Iterator[tuple[list[str], list[str]]]:
    """Yield the models and the tests of each block of the trials that `lists.read_trials` would find."""
    first = 1
    with open_text(place) as text:
        head = list(islice(text, _HEAD_LINES))
        layout, lines = peek_layout(clean_lines(head, place), place, TRIAL_COLUMNS)
        label_first = has_label_first([fields for _, fields in islice(split_lines(lines, place, layout), HEAD)])
        while block := "".join(head) + text.read(BLOCK_CHARACTERS) + text.readline():
            if first > layout.header_line and (keys := _split_tidy(block, layout, label_first)):
                yield keys
            else:
                rows = split_lines(clean_lines(block.split("\n"), place, first), place, layout)
                trials = [parse_trial(fields, place, number, label_first) for number, fields in rows]
                yield [trial.model for trial in trials], [trial.test for trial in trials]
            first, head = first + block.count("\n"), []


def _split_tidy(block: str, layout: Layout, label_first: bool) -> tuple[list[str], list[str]] | None:
    """Split a block at one go, if all its lines are trials with the same number of fields between blanks."""
    if layout.delimiter or layout.order or _LINE_END in block or "\ufeff" in block or not block.endswith("\n"):
        return None
    fields, lines = block.replace("\n", f" {_LINE_END} ").split(), block.count("\n")
    step = len(fields) // lines
    if step not in (3, 4) or fields[step - 1 :: step] != [_LINE_END] * lines:
        return None
    if label_first:
        return (fields[1::4], fields[2::4]) if step == 4 and set(fields[::4]) <= {"0", "1"} else None
    if (step == 4 and not set(fields[2::step]) <= ANSWERS.keys()) or ("#" in block and "#" in fields[::step]):
        return None
    return fields[::step], fields[1::step]


def read_blocks(
    place: Place,
    models: Sequence[str],
    tests: Sequence[str],
    explain_test: Callable[[str], str] = lambda _: "no vector",
) -> Iterator[TrialBlock]:
    """Yield, in order, the trials whose model and test are known. Report the others, and fail if none is left."""
    model_rows, test_columns = ({key: number for number, key in enumerate(keys)} for keys in (models, tests))
    model_words, test_words = encode(models), encode(tests)
    cause, any_known = "there are no trials in it", False
    for own_models, own_tests in read_keys(place):
        rows, columns = _places(own_models, model_rows), _places(own_tests, test_columns)
        known = (rows >= 0) & (columns >= 0)
        for number in np.flatnonzero(~known):
            model, test = own_models[number], own_tests[number]
            reason = f"model {model} is not enrolled" if rows[number] < 0 else f"test {test}: {explain_test(test)}"
            skip(f"{model} {test}", reason)
            cause = f"no trial can be scored; {reason}"
        if known.any():
            any_known = True
            rows, columns = rows[known], columns[known]
            yield TrialBlock(model_words[rows], test_words[columns], rows, columns)
    if not any_known:
        raise InputError(f"{place}: {cause}")


def _places(names: list[str], known: dict[str, int]) -> Array:
    """Return the place of each name, or -1."""
    places = np.fromiter(map(known.get, names, repeat(-1)), np.intp, len(names))
    if unknown := [names[number] for number in np.flatnonzero(places < 0)]:
        found = {name: known.get(known_as(name, known), -1) for name in set(unknown)}
        places[places < 0] = [found[name] for name in unknown]
    return places


def encode(words: Iterable[str]) -> Array:
    """Return words as an array of byte strings."""
    return np.array([word.encode() for word in words])


def format_lines(block: TrialBlock, *rest: Array | bytes) -> bytes:
    """Return lines of `model test `, followed by the pieces in `rest`: arrays (n,) of byte strings, or constants."""
    pieces = [block.models, b" ", block.tests, b" ", *rest, b"\n"]
    lines = np.empty(len(block.rows), [("", np.asarray(piece).dtype) for piece in pieces])
    for name, piece in zip(lines.dtype.names or (), pieces, strict=True):
        lines[name] = piece
    return lines.tobytes().translate(None, b"\0")  # byte strings are padded to the longest


def format_scores(block: TrialBlock, scores: Array) -> bytes:
    """Return lines of `model test score`, with six decimals. Only each distinct whole part is formatted."""
    if not (finite := np.isfinite(scores)).all():
        model, test = (keys[finite.argmin()].decode() for keys in (block.models, block.tests))
        raise InputError(f"{model} {test}: the vectors are too large to be scored")
    wholes, millionths = np.divmod(np.rint(np.abs(scores) * 1e6), 1e6)
    distinct, places = np.unique(wholes, return_inverse=True)
    digits = _THOUSAND[np.stack(np.divmod(millionths.astype(int), 1000))]
    signs = np.where(scores < 0, b"-", b"")
    return format_lines(block, signs, encode(f"{whole:.0f}." for whole in distinct)[places], *digits)
