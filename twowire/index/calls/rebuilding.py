"""Analysing an index's audio again: where its shards are damaged, or all of it for another system.

People, marks, metadata and what was forgotten are in the catalogue, and refer to audio, not to its analysis. So they
survive. Each function here leaves files waiting; `adding.finish` then does the rest.
"""

from pathlib import Path

from twowire.diarization.repeats import Repeats
from twowire.errors import InputError
from twowire.index.calls import fingerprints, shards
from twowire.index.catalogue.records import Shard
from twowire.index.directory import IndexDir
from twowire.index.folder import CATALOGUE
from twowire.index.people.enrolling import pin
from twowire.io.content import state
from twowire.io.log import warn
from twowire.reports.wording import count
from twowire.storage import repeats
from twowire.storage.fingerprints import FILE as FINGERPRINTS
from twowire.storage.system_dir import SystemDir


def begin_repair(index: IndexDir) -> None:
    """Drop each shard that is damaged. One that has lost only its fingerprints keeps its calls."""
    index.require_sound()
    try:
        fingerprints.read_repeats(index)
    except InputError:
        (index.folder / repeats.FILE).unlink()
        warn("The file of known greetings was damaged. They are learnt again from the next calls")
    damage = [(shard, names) for shard in index.shards.all() if (names := _damage(index, shard))]
    with index.changing():
        lost = [shard for shard, names in damage if names != [FINGERPRINTS]]
        for shard in (shard for shard, _ in damage if shard not in lost):
            index.shards.lose_fingerprints(shard)
        _lose(index, lost)
    if damage:
        warn(f"Found {count(len(damage), 'damaged shard')}, to be made again from the audio")
    fingerprints.fill_gaps(index)


def begin_move(old: IndexDir, folder: Path, system: str) -> IndexDir:
    """Open a copy of an index for another system. It is made unless an earlier run made it of the index as it is."""
    origin = [state(old.folder / CATALOGUE), SystemDir(system).id]

    def fill(new: IndexDir) -> None:
        old.copy_into(new)
        with new.changing():
            change_system(new, system)
            new.settings.set("moved_from", origin)

    is_new = not (folder / CATALOGUE).exists()
    new = IndexDir.make(folder, system if is_new else "", fill)
    if new.settings.get("moved_from") != origin:
        raise InputError(f"{folder}: already an index; name a new folder")
    with new.changing():
        if not (new.folder / repeats.FILE).exists():
            fingerprints.write_repeats(new, Repeats(fingerprints.read_repeats(old).recordings))
        _lose(new, [])
    return new


def change_system(index: IndexDir, system: str) -> None:
    """Drop every analysis, and take another system. Call it while `changing`."""
    _lose(index, index.shards.all())
    index.set_system(system)
    for person in index.people.all() if "any" in index.system.genders else ():
        index.people.put(person.name, "any", person.ignored)


def _lose(index: IndexDir, lost: list[Shard]) -> None:
    """Queue the files of some shards for analysis, with all files that failed before.

    People keep the voices that they had.
    """
    calls = {call.id for shard in lost for call in index.calls.in_shard(shard.id)}
    for person in index.people.all():
        if any(source.call in calls for source in index.sources.of(person.id)):
            pin(index, person)
    for shard in lost:
        index.shards.lose(shard.id)
    index.audio.try_again()


def _damage(index: IndexDir, shard: Shard) -> list[str]:
    if names := shards.damaged_files(shard, shard.checksums):
        return names
    try:  # version 1 had no checksum for the turns
        shards.read_calls(index, [call.id for call in index.calls.in_shard(shard.id)])
    except InputError:
        return ["rttm"]
    return []
