"""Calls that are analysed together in memory, some of which may have been analysed alone before."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from twowire.analysis.call import ONLY_RECORDINGS
from twowire.analysis.driver import Driver, in_two_passes
from twowire.diarization.repeats import Repeats, Stretches, Survey
from twowire.embedding.extractor import Extractor
from twowire.enrollment.sides import Call
from twowire.errors import InputError
from twowire.io.kaldi.ids import to_key
from twowire.io.kaldi.sources import Source
from twowire.storage.system_dir import SystemDir
from twowire.turns import FRAMES_PER_SECOND, region_mask, runs
from twowire.types import Array


@dataclass(frozen=True)
class Analysed(Call):
    """A call that can be analysed again, should other calls show that a part of it is a repeated recording."""

    source: Source | None = field(default=None, repr=False, compare=False)
    fingerprint: Array | None = field(default=None, repr=False, compare=False)


def analyse_together(
    system: SystemDir,
    extractor: Extractor,
    inputs: Sequence[Source | Call],
    known: Repeats = Repeats(),
    independent: bool = False,
) -> tuple[list[Call | InputError], Repeats]:
    """Return each call, or why it cannot be used; and the recordings now known.

    The recordings that are `known`, or that the calls repeat, are left out. A call that was analysed before is analysed
    again only if more must be left out of it.
    """
    driver, calls, fingerprints = Driver(system.rate), dict[str, Source | Call](), dict[str, Array]()
    for number, each in enumerate(inputs):
        calls[each.name if each.name not in calls else f"{each.name}~{number}"] = each

    def first_pass() -> dict[str, Array]:
        fingerprints.update((name, x) for name, call in calls.items() if (x := _fingerprint(driver, call)) is not None)
        return fingerprints

    def second_pass(found: Survey) -> tuple[list[Call | InputError], Repeats]:
        plans = {name: _without_repeats(driver, each, found.recorded.get(name, ())) for name, each in calls.items()}
        outcomes = driver.analyse(system.diarizer, extractor, (x for x in plans.values() if isinstance(x, Source)))
        results = []
        for name, plan in plans.items():
            result = next(outcomes)[1] if isinstance(plan, Source) else plan
            if isinstance(plan, Source) and isinstance(result, Call):
                result = Analysed(
                    **vars(replace(result, name=plan.name)), source=plan, fingerprint=fingerprints.get(name)
                )
            if name in found.copies and isinstance(result, Call):
                result = result.as_copy_of(to_key(found.copies[name]))
            results.append(result)
        return results, found.repeats

    return in_two_passes(first_pass, second_pass, known, independent=independent)


def _fingerprint(driver: Driver, call: Source | Call) -> Array | None:
    if isinstance(call, Call):
        return call.fingerprint if isinstance(call, Analysed) else None
    return driver.fingerprint(call) if call.hints.summed and call.hints.turns is None else None


def _without_repeats(driver: Driver, call: Source | Call, recorded: Stretches) -> Source | Call | InputError:
    """Return the audio to analyse without the `recorded` stretches, or the result if nothing need or can be."""
    if isinstance(call, Call):
        # The times of its source match the survey's, even if the file plays at the wrong speed.
        before = tuple(call.source.hints.recorded if isinstance(call, Analysed) and call.source else call.recorded)
        if (recorded := _union(before, recorded)) == before:
            return call
        if (source := _unchanged_source(driver, call)) is None:
            return _without_recorded_sides(call, recorded)
        call = source
    return replace(call, hints=replace(call.hints, recorded=recorded))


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


def _without_recorded_sides(call: Call, recorded: Stretches) -> Call | InputError:
    """Drop the sides that are mostly repeated recordings. This is all that can be done once the audio is gone."""
    frames = math.ceil(call.seconds * FRAMES_PER_SECOND)
    mask = region_mask(np.array(recorded), frames)
    spoken = [region_mask(np.array([turn[:2] for turn in side.turns]), frames) for side in call.sides]
    sides = [side for side, own in zip(call.sides, spoken, strict=True) if mask[own].mean() < 0.5]
    return replace(call, sides=sides, recorded=recorded) if sides else InputError(ONLY_RECORDINGS)
