"""Calls analysed together in one process, so that the recordings which they repeat can be left out."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from twowire.analysis import ONLY_RECORDINGS, Heard, embed, fingerprint_call, hear
from twowire.diarization.diarizer import Diarizer
from twowire.diarization.repeats import Repeats, Stretches, survey
from twowire.embedding.extractor import Extractor
from twowire.enrollment.sides import Call
from twowire.errors import InputError
from twowire.io.audio import Audio, read_recording
from twowire.io.ids import to_key
from twowire.io.sources import Hints
from twowire.turns import FRAMES_PER_SECOND, region_mask, runs
from twowire.types import Array


@dataclass(frozen=True, eq=False)
class Input:
    """A call to analyse in this process: a file, or samples at the system's rate."""

    name: str
    audio: Path | Array
    hints: Hints = field(default_factory=Hints)

    def read(self, rate: int) -> Audio:
        if isinstance(self.audio, Path):
            return read_recording(self.audio, rate, self.hints.channel)
        return Audio(self.audio, rate)


@dataclass(frozen=True)
class Analysed(Call):
    """A call that can be analysed again, should other calls show that a part of it is a recording."""

    source: Input | None = field(default=None, repr=False, compare=False)
    fingerprint: Array | None = field(default=None, repr=False, compare=False)


def analyse_all(
    diarizer: Diarizer,
    extractors: Mapping[str, Extractor],
    rate: int,
    inputs: Sequence[Input | Call],
    known: Repeats = Repeats(),
    remember: bool = False,
) -> tuple[list[dict[str, Call] | InputError], Repeats]:
    """Analyse calls as steps/extract_sides.sh does, without the recordings that are `known` or that they repeat.

    Return each call by gender, or why it cannot be used; and what is now known. Calls that were analysed before, for
    the one gender of `extractors`, are analysed again only if more must be left out of them.
    """
    read = lru_cache(maxsize=1)(lambda source: source.read(rate))
    names: dict[str, None] = {}
    results: dict[str, dict[str, Call] | InputError] = {}
    fingerprints = {}
    for number, each in enumerate(inputs):
        names[name := each.name if each.name not in names else f"{each.name}~{number}"] = None
        try:
            if isinstance(each, Input) and each.hints.summed and each.hints.turns is None:
                fingerprints[name] = fingerprint_call(read(each).samples, rate)
            elif isinstance(each, Analysed) and each.fingerprint is not None:
                fingerprints[name] = each.fingerprint
        except (InputError, MemoryError) as error:
            results[name] = _explain(error)
    found = survey(fingerprints, known, remember)
    pending: list[tuple[str, Input]] = []

    def heard() -> Iterator[Heard]:
        for name, each in zip(names, inputs, strict=True):
            recorded = found.recorded.get(name, ())
            try:
                if isinstance(each, Call):
                    recorded = _union(each.recorded, recorded)
                    if recorded == tuple(each.recorded) or (source := _unchanged_source(each, rate)) is None:
                        results[name] = dict.fromkeys(extractors, _without(each, recorded))
                        continue
                    each = source
                if name not in results:
                    (samples, _, note), hints = read(each), replace(each.hints, recorded=recorded)
                    call = hear(diarizer, extractors, to_key(each.name), samples, rate, hints, note)
                    pending.append((name, each))
                    yield call
            except (InputError, MemoryError) as error:
                results[name] = _explain(error)

    for number, by_gender in enumerate(embed(extractors, heard())):
        name, source = pending[number]
        results[name] = {
            gender: Analysed(**vars(replace(call, name=source.name)), source=source, fingerprint=fingerprints.get(name))
            for gender, call in by_gender.items()
        }
    for name, original in found.copies.items():
        if isinstance(result := results[name], dict):
            results[name] = {gender: call.as_copy_of(to_key(original)) for gender, call in result.items()}
    return [results[name] for name in names], found.repeats


def _explain(error: InputError | MemoryError) -> InputError:
    """Drop the traceback, whose frames hold the call's audio."""
    return InputError(
        error if isinstance(error, InputError) else "there is not enough memory for it; cut it into parts"
    )


def _union(one: Sequence[tuple[float, float]], other: Stretches) -> Stretches:
    if not one or not other:
        return tuple(one) or other
    both = np.array([*one, *other])
    mask = region_mask(both, math.ceil(both.max() + 1) * FRAMES_PER_SECOND)
    return tuple(map(tuple, (runs(mask) / FRAMES_PER_SECOND).tolist()))


def _unchanged_source(call: Call, rate: int) -> Input | None:
    if isinstance(call, Analysed) and call.source and call.fingerprint is not None:
        with suppress(InputError):
            if np.array_equal(fingerprint_call(call.source.read(rate).samples, rate), call.fingerprint):
                return call.source
    return None


def _without(call: Call, recorded: Stretches) -> Call:
    """Do what can be done without the call's audio: drop the sides that are mostly recordings."""
    if recorded == tuple(call.recorded):
        return call
    frames = math.ceil(call.seconds * FRAMES_PER_SECOND)
    mask = region_mask(np.array(recorded), frames)
    spoken = [region_mask(np.array([turn[:2] for turn in side.turns]), frames) for side in call.sides]
    if not (sides := [side for side, own in zip(call.sides, spoken, strict=True) if mask[own].mean() < 0.5]):
        raise InputError(ONLY_RECORDINGS)
    return replace(call, sides=sides, recorded=recorded)
