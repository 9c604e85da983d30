"""Trials among known models and tests, and the lines of their scores, in blocks."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from twowire.errors import InputError
from twowire.io.kaldi.trial_lists import read_trial_lines
from twowire.io.kaldi.words import Vocabulary, encode
from twowire.io.log import skip
from twowire.io.places import Place
from twowire.types import Array

_THOUSAND = np.array([b"%03d" % number for number in range(1000)])
_WHOLES = encode(f"{number}." for number in range(1000))


class TrialBlock(NamedTuple):
    """The keys (n,) of n trials, as byte strings, and their places (n,) among the known models and tests."""

    models: Array
    tests: Array
    rows: Array
    columns: Array


def read_blocks(
    place: Place,
    models: Sequence[str],
    tests: Sequence[str],
    explain_test: Callable[[str], str] = lambda _: "no vector",
) -> Iterator[TrialBlock]:
    """Yield, in order, the trials whose model and test are known. Report the others, and fail if none is left."""
    known_models, known_tests = Vocabulary(models), Vocabulary(tests)
    model_keys, test_keys = encode(models), encode(tests)
    cause, any_known = "there are no trials in it", False
    for _, own_models, own_tests, _, _ in read_trial_lines(place):
        rows, columns = known_models.find(own_models), known_tests.find(own_tests)
        known = (rows >= 0) & (columns >= 0)
        for number in np.flatnonzero(~known):
            model, test = own_models[number].decode(), own_tests[number].decode()
            reason = f"model {model} is not enrolled" if rows[number] < 0 else f"test {test}: {explain_test(test)}"
            skip(f"{model} {test}", reason)
            cause = f"no trial can be scored; {reason}"
        if known.any():
            any_known = True
            rows, columns = rows[known], columns[known]
            yield TrialBlock(model_keys.take(rows), test_keys.take(columns), rows, columns)
    if not any_known:
        raise InputError(f"{place}: {cause}")


def format_lines(block: TrialBlock, *rest: Array | bytes) -> bytes:
    """Return lines of `model test `, followed by the pieces in `rest`: arrays (n,) of byte strings, or constants."""
    pieces = [block.models, b" ", block.tests, b" ", *rest, b"\n"]
    lines = np.empty(len(block.rows), [("", np.asarray(piece).dtype) for piece in pieces])
    for name, piece in zip(lines.dtype.names or (), pieces, strict=True):
        lines[name] = piece
    return lines.tobytes().translate(None, b"\0")  # byte strings are padded to the longest


def format_scores(block: TrialBlock, scores: Array, *rest: Array | bytes) -> bytes:
    """Return lines of `model test score`, with six decimals, and then the `rest`. The digits come from tables."""
    if not (finite := np.isfinite(scores)).all():
        model, test = (keys[finite.argmin()].decode() for keys in (block.models, block.tests))
        raise InputError(f"{model} {test}: the vectors are too large to be scored")
    rounded = np.rint(np.abs(scores) * 1e6)
    if rounded.max(initial=0) < len(_WHOLES) * 1e6:
        millionths = rounded.astype(np.intp)
        wholes = _WHOLES.take(millionths // 10**6)
    else:
        large, fractions = np.divmod(rounded, 1e6)
        distinct, places = np.unique(large, return_inverse=True)
        millionths, wholes = fractions.astype(np.intp), encode(f"{whole:.0f}." for whole in distinct)[places]
    thousandths = millionths // 1000
    digits = (_THOUSAND.take(part - part // 1000 * 1000) for part in (thousandths, millionths))  # quicker than %
    signs = ((scores < 0) * np.uint8(ord("-"))).view("S1")
    return format_lines(block, signs, wholes, *digits, *rest)
