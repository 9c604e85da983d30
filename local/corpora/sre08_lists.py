"""The lists and keys of NIST SRE 2008.

Only the files of the short2-short3 task are described in public, so these readers find fields by what they hold
wherever the other tasks might place them differently.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from local.corpora.discs import CHANNELS, parse_segment, read_csv
from twowire.errors import InputError
from twowire.io.kaldi.trial_lists import LABELS
from twowire.io.text import read_keyed_lines

Segment = tuple[str, int | None]  # name, channel

_NUM_CONDITIONS = 8
_TELEPHONE_CONDITION = 5  # the sixth: telephone speech in both training and test


class KeyedTrial(NamedTuple):
    model: str
    segment: str
    channel: int | None
    is_target: bool
    is_telephone: bool | None  # None if the key does not say


def read_training_list(path: Path) -> dict[str, list[Segment]]:
    """Read a .trn file: lines of `model segment,segment,...`."""
    return {
        model.lower(): [parse_segment(word) for word in re.findall(r"[^,\s]+", rest) if word.lower() not in ("f", "m")]
        for _, model, rest in read_keyed_lines(path)
    }


def read_trial_key(path: Path) -> list[KeyedTrial]:
    """Read lines of `model,segment[,channel],target|nontarget[,eight Y/N flags]` under an optional header."""
    trials = []
    for index, (number, row) in enumerate(read_csv(path)):
        status = next((n for n in (2, 3) if row[n:] and row[n] in LABELS), None)
        if status is None:
            if index:
                raise InputError(f"{path}, line {number}: expected `model,segment,channel,target|nontarget`")
            continue
        segment, channel = parse_segment(row[1])
        flags = [field for field in row[status + 1 :] if field in ("y", "n")]
        is_telephone = flags[_TELEPHONE_CONDITION] == "y" if len(flags) == _NUM_CONDITIONS else None
        trials.append(KeyedTrial(row[0], segment, CHANNELS.get(row[2], channel), LABELS[row[status]], is_telephone))
    return trials


def read_model_key(path: Path, models: Mapping[str, Sequence[Segment]]) -> dict[str, str]:
    """Return the speakers of `models` from lines of `model,sex,segments...,speaker,...`."""
    speakers = {}
    for number, (model, *row) in read_csv(path):
        if model in models:
            names = {name for name, _ in models[model]}
            others = [field for field in row[1:] if not names.intersection(re.split(r"[\s:;+|,.]", field))]
            if len(others) == len(row[1:]) or not others or len(others[0].split()) != 1:
                raise InputError(f"{path}, line {number}: expected `model,sex,segments,speaker` with its own segments")
            speakers[model] = others[0]
    return speakers
