"""Calls that are analysed together in memory, some of which may have been analysed alone before."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from twowire.analysis.call import ONLY_RECORDINGS
from twowire.analysis.driver import Driver, Models
from twowire.diarization.repeats import Repeats, Stretches, survey
from twowire.enrollment.sides import Call
from twowire.errors import InputError
from twowire.io.kaldi.ids import to_key
from twowire.io.kaldi.sources import Source
from twowire.turns import FRAMES_PER_SECOND, region_mask, runs
from twowire.types import Array


@dataclass(frozen=True)
class Analysed(Call):
    """A call that can be analysed again, should other calls show that a part of it is a repeated recording."""

    source: Source | None = field(default=None, repr=False, compare=False)
    fingerprint: Array | None = field(default=None, repr=False, compare=False)


def analyse_together(
    models: Models, inputs: Sequence[Source | Call], known: Repeats = Repeats()
) -> tuple[list[Call | InputError], Repeats]:
    """Return each call for the one gender of `models`, or why it cannot be used; and the recordings now known.

    The recordings that are `known`, or that the calls repeat, are left out. A call that was analysed before is analysed
    again only if more must be left out of it.
    """
    driver, calls = Driver(models.rate), dict[str, Source | Call]()
    for number, each in enumerate(inputs):
        calls[each.name if each.name not in calls else f"{each.name}~{number}"] = each
    fingerprints = {name: peaks for name, each in calls.items() if (peaks := _fingerprint(driver, each)) is not None}
    found = survey(fingerprints, known)
    results: dict[str, Call | InputError] = {}
    sources = {}
    for name, each in calls.items():
        recorded = found.recorded.get(name, ())
        if isinstance(each, Call):
            # Take the stretches from its source, whose times match the survey's even if the file plays at the wrong
            # speed.
            before = tuple(each.source.hints.recorded if isinstance(each, Analysed) and each.source else each.recorded)
            if (recorded := _union(before, recorded)) == before:
                results[name] = each
                continue
            if (source := _unchanged_source(driver, each)) is None:
                results[name] = _without(each, recorded)
                continue
            each = source
        sources[name] = replace(each, hints=replace(each.hints, recorded=recorded))
    for name, (source, outcome) in zip(sources, driver.analyse(models, sources.values()), strict=True):
        if isinstance(outcome, InputError):
            results[name] = outcome
            continue
        [call] = outcome.values()
        call = replace(call, name=source.name)
        results[name] = Analysed(**vars(call), source=source, fingerprint=fingerprints.get(name))
    for name, original in found.copies.items():
        if isinstance(result := results[name], Call):
            results[name] = result.as_copy_of(to_key(original))
    return [results[name] for name in calls], found.repeats


def _fingerprint(driver: Driver, call: Source | Call) -> Array | None:
    if isinstance(call, Call):
        return call.fingerprint if isinstance(call, Analysed) else None
    if not call.hints.summed or call.hints.turns is not None:
        return None
    [(_, peaks)] = driver.fingerprint([call])
    return None if isinstance(peaks, InputError) else peaks


def _union(one: Sequence[tuple[float, float]], other: Stretches) -> Stretches:
    if not one or not other:
        return tuple(one) or other
    both = np.array([*one, *other])
    mask = region_mask(both, math.ceil(both.max() + 1) * FRAMES_PER_SECOND)
    return tuple(map(tuple, (runs(mask) / FRAMES_PER_SECOND).tolist()))


def _unchanged_source(driver: Driver, call: Call) -> Source | None:
    if not (isinstance(call, Analysed) and call.source and call.fingerprint is not None):
        return None
    now = _fingerprint(driver, call.source)
    return call.source if now is not None and np.array_equal(now, call.fingerprint) else None


def _without(call: Call, recorded: Stretches) -> Call | InputError:
    """Drop the sides that are mostly repeated recordings. This is all that can be done once the audio is gone."""
    frames = math.ceil(call.seconds * FRAMES_PER_SECOND)
    mask = region_mask(np.array(recorded), frames)
    spoken = [region_mask(np.array([turn[:2] for turn in side.turns]), frames) for side in call.sides]
    sides = [side for side, own in zip(call.sides, spoken, strict=True) if mask[own].mean() < 0.5]
    return replace(call, sides=sides, recorded=recorded) if sides else InputError(ONLY_RECORDINGS)
