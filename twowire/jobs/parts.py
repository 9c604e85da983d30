"""A sides directory while it is being made, and the reuse of calls that are already in it.

Jobs add small sides directories under `parts/`, so that a kill loses little, and at the end these are joined with
whatever is still wanted from the last run. In each, `reco2key` gives the key of the work behind every call. It is
written last and removed first, so a directory that has one is whole.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from pathlib import Path

from twowire.analysis.driver import Driver
from twowire.enrollment.sides import Call
from twowire.errors import InputError
from twowire.io import journal, ownership
from twowire.io.kaldi import tables
from twowire.io.kaldi.sources import Source
from twowire.jobs.keys import analysis_key
from twowire.storage.sides import read_sides, write_sides
from twowire.storage.system_dir import SystemDir

CALLS_IN_A_PART = 100
_KEYS = "reco2key"

Wanted = Mapping[str, list[str]]
"""By a call's name, the key of its analysis and its recording."""


def analyse_into_parts(
    system: SystemDir, driver: Driver, sources: Iterable[Source], folder: Path, skip: Callable[[str, InputError], None]
) -> tuple[Wanted, int]:
    """Analyse the calls that `folder` lacks, and `skip` those that fail. Return all calls, and how many were new."""
    analysed, wanted = _find_analysed(folder), dict[str, list[str]]()
    alike: dict[str, list[str]] = {}  # by key, the calls that share one new analysis
    errors: dict[str, InputError] = {}

    def new_calls() -> Iterator[Source]:
        for source in sources:
            key = analysis_key(source, (system.id, source.hints), system.diarizer_files)
            wanted[source.name] = [key, source.recording]
            if key not in analysed:
                alike.setdefault(key, []).append(source.name)
                if len(alike[key]) == 1:
                    yield source

    def usable() -> Iterator[Call]:
        for source, outcome in driver.analyse(system.diarizer, system.extractor, new_calls()):
            if isinstance(outcome, InputError):
                errors[wanted[source.name][0]] = outcome
            else:
                yield outcome.renamed(wanted[source.name][0])

    calls, count = usable(), 0
    while batch := list(islice(calls, CALLS_IN_A_PART)):
        count += write_sides(part := folder / "parts" / os.urandom(8).hex(), system.label, system.genders, batch)
        tables.write_tokens(part / _KEYS, {call.name: call.name for call in batch})
    for key, error in errors.items():
        for name in alike[key]:
            skip(name, error)
    return wanted, count


def read_parts(system: SystemDir, wanted: Wanted, copies: Mapping[str, str], folder: Path) -> dict[str, Call]:
    """Return those of the `wanted` calls that were analysed, in order of name."""
    analysed = _find_analysed(folder)
    calls_in = cache(lambda home: read_sides(home, system.genders, with_turns=True).calls)
    return {
        name: calls_in(home)[old_name].renamed(name, recording).as_copy_of(copies.get(name, ""))
        for name, (key, recording) in sorted(wanted.items())
        if key in analysed
        for home, old_name in [analysed[key]]
    }


def join_parts(system: SystemDir, wanted: Wanted, copies: Mapping[str, str], folder: Path) -> int:
    """Make `folder` the sides directory of the `wanted` calls, drop all others, and return how many it has."""
    calls = read_parts(system, wanted, copies, folder)
    ownership.remove_stale(folder / _KEYS)
    write_sides(folder, system.label, system.genders, calls.values())
    tables.write_tokens(folder / _KEYS, {name: wanted[name][0] for name in calls})
    ownership.remove(folder / "parts")
    return len(calls)


def _find_analysed(folder: Path) -> dict[str, tuple[Path, str]]:
    """Return, by key, the directory that holds each analysed call and its name there."""
    whole = [path for path in (folder / _KEYS, *sorted(folder.glob(f"parts/*/{_KEYS}"))) if journal.exists(path)]
    return {key: (path.parent, name) for path in whole for name, key in tables.read_map(path).items()}
