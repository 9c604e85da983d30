"""The sides directories of an index. Each is written once, and is replaced whole when a call must leave it."""

import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby

import numpy as np

from twowire.enrollment.sides import Call
from twowire.errors import InputError
from twowire.index.catalogue.records import Shard, StoredCall
from twowire.index.directory import IndexDir
from twowire.index.folder import SHARDS
from twowire.io import privacy
from twowire.io.content import file_digest
from twowire.io.kaldi import tables
from twowire.reports.stretches import start_times
from twowire.reports.wording import call_note
from twowire.storage import fingerprints, sides
from twowire.storage.fingerprints import Fingerprints, entry_name
from twowire.types import Array


def add_shard(index: IndexDir, calls: Mapping[str, Call], peaks: Mapping[str, Array]) -> None:
    """Store calls, and those of their fingerprints that are given, by key. Call it while `changing`."""
    if calls:
        shard = write(index, calls, peaks)
        for key, call in calls.items():
            starts = [start_times(call, side) for side in range(len(call.sides))]
            channels = [side.channel for side in call.sides]
            index.calls.add(key, shard, starts, call_note(call), call.sides[0].original, channels)
        index.calls.set_fingerprinted(key for key in calls if key in peaks)


def rewrite(index: IndexDir, shard: Shard, dropped: Collection[int] = (), peaks: Mapping[str, Array] = {}) -> None:
    """Replace a shard by one without some calls, or with more fingerprints."""
    kept = [call.key for call in index.calls.in_shard(shard.id) if call.id not in dropped]
    with index.changing():
        new = None
        if kept:
            require_whole(shard, shard.checksums)
            old = sides.read_sides(shard.folder, index.system.genders, with_turns=True)
            both = {**read_fingerprints(shard), **peaks}
            new = write(index, {key: old.calls[key] for key in kept}, both)
        index.shards.replace(shard.id, new, dropped)
        index.calls.set_fingerprinted(peaks)
    shutil.rmtree(shard.folder, ignore_errors=True)


def sweep(index: IndexDir) -> None:
    """Delete the directories that the catalogue does not name, which a killed writer left."""
    wanted = {shard.folder for shard in index.shards.all()}
    for folder in index.folder.glob(f"{SHARDS}/*"):
        if folder not in wanted and re.fullmatch("[0-9a-f]{16}", folder.name):
            shutil.rmtree(folder)


def by_shard(index: IndexDir, calls: Iterable[StoredCall]) -> Iterator[tuple[Shard, list[StoredCall]]]:
    return ((index.shards.numbered(shard), list(own)) for shard, own in groupby(calls, lambda call: call.shard))


def scored_files(gender: str) -> list[str]:
    """Return the files of a shard that scores are made from."""
    return ["reco2copy", "side2dur", sides.QUALITY, archive_of(gender)]


def read_calls(index: IndexDir, numbers: Iterable[int], gender: str = "", with_turns: bool = True) -> dict[int, Call]:
    """Return calls, named by their keys, by their number in the catalogue. Each shard is read once.

    They have vectors only if a `gender` is given. A report needs none.
    """
    genders, found = [gender] if gender else [], dict[int, Call]()
    for shard, own in by_shard(index, index.calls.numbered(numbers)):
        require_whole(shard, [*sides.TABLES, sides.QUALITY, sides.CHANNELS, *map(archive_of, genders)])
        stored = sides.read_sides(shard.folder, genders, None, with_turns, {call.key for call in own})
        found |= {call.id: stored.calls[call.key] for call in own}
        if with_turns and not all(side.turns for call in own for side in found[call.id].sides):
            raise _damage(shard, "rttm")
    return found


def read_fingerprints(shard: Shard) -> Mapping[str, Array]:
    """Return them by key. A shard of format version 1 has none."""
    if fingerprints.FILE not in shard.checksums:
        return {}
    require_whole(shard, [fingerprints.FILE])
    return Fingerprints(shard.folder / fingerprints.FILE)


def damaged_files(shard: Shard, names: Iterable[str]) -> list[str]:
    """A shard that an earlier release wrote lacks some files, and has no checksums for those."""
    return [x for x in names if x in shard.checksums and file_digest(shard.folder / x) != shard.checksums[x]]


def require_whole(shard: Shard, names: Iterable[str]) -> None:
    if damaged := damaged_files(shard, names):
        raise _damage(shard, damaged[0])


def _damage(shard: Shard, name: str) -> InputError:
    return InputError(f"{shard.folder / name}: missing or damaged; run steps/repair_index.sh on the index")


def archive_of(gender: str) -> str:
    return f"{gender}/ivector.ark"


def write(index: IndexDir, calls: Mapping[str, Call], peaks: Mapping[str, Array]) -> int:
    """Put a new sides directory safely on the disk, and only then into the catalogue."""
    system, folder = index.system, index.folder / SHARDS / os.urandom(8).hex()
    try:
        folder.parent.mkdir(0o700, exist_ok=True)
        sides.write_sides(folder, system.label, system.genders, map(_as_stored, calls.values(), calls))
        with tables.write_arrays(f"ark:{folder / fingerprints.FILE}") as out:
            for key in filter(peaks.__contains__, calls):
                out.write(entry_name(key, key), peaks[key].astype(np.float32))
        tables.write_tokens(folder / "reco2key", dict(zip(calls, calls, strict=True)))
        privacy.close_all(folder)
        for path in (*folder.rglob("*"), folder, folder.parent, index.folder):
            descriptor = os.open(path, os.O_RDONLY)
            os.fsync(descriptor)
            os.close(descriptor)
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)  # a full disk gets its space back
        raise
    names = [
        *sides.TABLES,
        sides.QUALITY,
        sides.CHANNELS,
        "reco2key",
        fingerprints.FILE,
        *map(archive_of, system.genders),
    ]
    return index.shards.add(folder.name, {name: file_digest(folder / name) for name in names})


def _as_stored(call: Call, key: str) -> Call:
    call = call.renamed(key)
    call.sides[:] = [replace(side, vector=side.vector.astype("<f4", copy=False)) for side in call.sides]
    return call
