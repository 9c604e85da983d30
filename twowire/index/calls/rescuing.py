"""Saving from a damaged shard the calls whose audio is gone, and which so could not be analysed again."""

from contextlib import suppress

import numpy as np

from twowire.enrollment.sides import Call, Side
from twowire.errors import InputError
from twowire.index.calls import shards
from twowire.index.catalogue.records import AudioFile, Shard, StoredCall
from twowire.index.directory import IndexDir
from twowire.io.kaldi import vectors
from twowire.reports.stretches import SHORTEST_TURN, start_times
from twowire.reports.wording import count
from twowire.storage import sides
from twowire.turns import Turn
from twowire.types import Array

USUAL_SECONDS = 10.0  # of a side whose duration is lost


def rescue(index: IndexDir, shard: Shard, force: bool) -> dict[str, Call]:
    """Return them by key. If their vectors are damaged, that is an error unless they are dropped by `force`."""
    calls = [call for call in index.calls.in_shard(shard.id) if not _has_audio(index, call)]
    names = [shards.archive_of(gender) for gender in index.system.genders]
    if not calls or not any((shard.folder / name).is_file() and (shard.folder / name).stat().st_size for name in names):
        return {}
    if damaged := shards.damaged_files(shard, names):
        if force:
            return {}
        raise InputError(
            f"{shard.folder / damaged[0]}: damaged, and the audio of {count(len(calls), 'call')} in it is gone, "
            "so nothing was changed; bring back the audio or a copy of that file, or give --force true to drop them"
        )
    tables, stored, seconds = [vectors.read_all(f"ark:{shard.folder / name}") for name in names], {}, {}
    with suppress(InputError):
        seconds = vectors.read_seconds(shard.folder / "side2dur")
        stored = dict(sides.read_sides(shard.folder, index.system.genders, with_turns=True).calls)
    return {
        call.key: stored[call.key]
        if _agrees(index, call, stored.get(call.key))
        else _remade(index, call, tables, seconds)
        for call in calls
    }


def _has_audio(index: IndexDir, call: StoredCall) -> bool:
    digests = {audio.digest for audio in index.audio.of_calls([call.id])}
    return not digests or any(map(AudioFile.is_in_place, index.audio.holding(digests)))


def _agrees(index: IndexDir, call: StoredCall, read: Call | None) -> bool:
    """Whether what could be read of a call has the speakers and the times that the catalogue knows."""
    if not read or not all(side.turns for side in read.sides) or not np.isfinite(read.seconds):
        return False
    return [start_times(read, side) for side in range(len(read.sides))] == index.calls.start_times(call.id)


def _remade(index: IndexDir, call: StoredCall, tables: list[dict[str, Array]], seconds: dict[str, float]) -> Call:
    """Give each side a short turn wherever the catalogue knows it to speak."""
    chosen = [x for person in index.people.all() for _, own in person.choice.voices for x in own if x.call == call.id]
    found = []
    for number, starts in enumerate(index.calls.start_times(call.id)):
        name, times = (
            f"{call.key}-{number + 1}",
            [*map(float, starts.split()), *(x.at for x in chosen if x.side == number)],
        )
        turns = [Turn(time, time + SHORTEST_TURN, name) for time in sorted(set(times))]
        vector = np.concatenate([table[name] for table in tables])
        found.append(Side(name, call.key, vector, seconds.get(name, USUAL_SECONDS), turns, call.original))
    return Call(call.key, max(turn.end for side in found for turn in side.turns), found)
