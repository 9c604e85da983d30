"""Analysing an index's audio again: where its shards are damaged, or all of it for another system.

People, marks, metadata and what was forgotten are in the catalogue, and refer to audio, not to its analysis. So they
survive. Each function here leaves files waiting; `adding.finish` then does the rest.
"""

from collections.abc import Mapping

from twowire.enrollment.sides import Call
from twowire.errors import InputError
from twowire.index.calls import fingerprints, shards
from twowire.index.calls.rescuing import rescue
from twowire.index.catalogue.records import Shard
from twowire.index.directory import IndexDir
from twowire.index.people.enrolling import pin
from twowire.io.log import warn
from twowire.reports.wording import count
from twowire.storage import repeats
from twowire.storage.fingerprints import FILE as FINGERPRINTS


def begin_repair(index: IndexDir, force: bool = False) -> None:
    """Drop each shard that is damaged, but for the calls that could not be analysed again, as their audio is gone.

    If the vectors of those are damaged too, nothing is changed unless by `force`.
    """
    index.require_sound()
    damage = [(shard, names) for shard in index.shards.all() if (names := _damage(index, shard))]
    lost = [shard for shard, names in damage if names != [FINGERPRINTS]]
    rescued = {shard.id: rescue(index, shard, force) for shard in lost}
    try:
        fingerprints.read_repeats(index)
    except InputError:
        (index.folder / repeats.FILE).unlink()
        warn("The file of known greetings was damaged. They are learnt again from the next calls")
    with index.changing():
        for shard in (shard for shard, _ in damage if shard not in lost):
            index.shards.lose_fingerprints(shard)
        lose(index, lost, rescued)
    if damage:
        warn(f"Found {count(len(damage), 'damaged shard')}, to be made again from the audio")
    if kept := sum(map(len, rescued.values())):
        warn(f"Kept the vectors of {count(kept, 'call')} whose audio is gone")
    fingerprints.fill_gaps(index)


def change_system(index: IndexDir, system: str) -> None:
    """Drop every analysis, and take another system. Call it while `changing`."""
    lose(index, index.shards.all())
    index.set_system(system)
    for person in index.people.all() if "any" in index.system.genders else ():
        index.people.put(person.name, "any", person.ignored)


def lose(index: IndexDir, lost: list[Shard], rescued: Mapping[int, Mapping[str, Call]] = {}) -> None:
    """Queue the files of some shards for analysis, with all files that failed before.

    The calls that were `rescued` from a shard, by key, get a new one. People keep the voices that they had.
    """
    going = {
        x.id: [call.id for call in index.calls.in_shard(x.id) if call.key not in rescued.get(x.id, ())] for x in lost
    }
    calls = set().union(*going.values())
    for person in index.people.all():
        if any(source.call in calls for source in index.sources.of(person.id)):
            pin(index, person)
    for shard in lost:
        kept = rescued.get(shard.id)
        has_peaks = kept and not shards.damaged_files(shard, [FINGERPRINTS])
        if kept and not has_peaks:
            index.shards.lose_fingerprints(shard)
        new = shards.write(index, kept, shards.read_fingerprints(shard) if has_peaks else {}) if kept else None
        index.shards.lose(shard.id, going[shard.id], new)
    index.audio.try_again()


def _damage(index: IndexDir, shard: Shard) -> list[str]:
    if names := shards.damaged_files(shard, shard.checksums):
        return names
    try:  # version 1 had no checksum for the turns
        shards.read_calls(index, [call.id for call in index.calls.in_shard(shard.id)])
    except InputError:
        return ["rttm"]
    return []
