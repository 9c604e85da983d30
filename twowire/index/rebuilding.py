"""Analysing an index's audio again: where its shards are damaged, or all of it for another system.

People, marks, metadata and what was forgotten are in the catalogue, and refer to audio, not to its analysis. So they
survive. Each function here leaves files waiting; `analysing` and `adding.end` then do the rest.
"""

from pathlib import Path

from twowire.diarization.repeats import Repeats
from twowire.errors import InputError
from twowire.index import adding, fingerprints, shards
from twowire.index.catalogue import Catalogue
from twowire.index.enrolling import pin
from twowire.index.folder import CATALOGUE
from twowire.index.records import Shard
from twowire.io.content import state
from twowire.io.log import warn
from twowire.reports.wording import count
from twowire.storage import repeats
from twowire.storage.fingerprints import FILE as FINGERPRINTS
from twowire.system import System


def begin_repair(catalogue: Catalogue) -> None:
    """Drop each shard that is damaged. One that has lost only its fingerprints keeps its calls."""
    catalogue.require_sound()
    try:
        fingerprints.read_repeats(catalogue)
    except InputError:
        (catalogue.folder / repeats.FILE).unlink()
        warn("The file of known greetings was damaged. They are learnt again from the next calls")
    damage = [(shard, names) for shard in catalogue.shards() if (names := _damage(catalogue, shard))]
    with catalogue.changing():
        lost = [shard for shard, names in damage if names != [FINGERPRINTS]]
        for shard in (shard for shard, _ in damage if shard not in lost):
            catalogue.lose_fingerprints(shard)
        _lose(catalogue, lost)
    if damage:
        warn(f"Found {count(len(damage), 'damaged shard')}, to be made again from the audio")
    fingerprints.fill_gaps(catalogue)


def begin_move(old: Catalogue, folder: Path, system: str) -> Catalogue:
    """Open a copy of an index for another system. It is made unless an earlier run made it of the index as it is."""
    origin = [state(old.folder / CATALOGUE), System(system).id]

    def fill(new: Catalogue) -> None:
        old.copy_into(new)
        with new.changing():
            change_system(new, system)
            new.set("moved_from", origin)

    is_new = not (folder / CATALOGUE).exists()
    new = Catalogue(folder, system if is_new else "", create=True, fill=fill)
    if new.setting("moved_from") != origin:
        raise InputError(f"{folder}: already an index; name a new folder")
    with new.changing():
        if not (new.folder / repeats.FILE).exists():
            fingerprints.write_repeats(new, Repeats(fingerprints.read_repeats(old).recordings))
        _lose(new, [])
    return new


def change_system(catalogue: Catalogue, system: str) -> None:
    """Drop every analysis, and take another system. Call it while `changing`."""
    _lose(catalogue, catalogue.shards())
    catalogue.set_system(system)
    for person in catalogue.people() if "any" in catalogue.system.genders else ():
        catalogue.put_person(person.name, "any", person.ignored)


def _lose(catalogue: Catalogue, lost: list[Shard]) -> None:
    """Queue the files of some shards for analysis, with all files that failed before.

    People keep the voices that they had.
    """
    calls = {call.id for shard in lost for call in catalogue.calls_in(shard.id)}
    for person in catalogue.people():
        if any(source.call in calls for source in catalogue.sources(person.id)):
            pin(catalogue, person)
    for shard in lost:
        catalogue.lose_shard(shard.id)
    catalogue.try_again()
    adding.start(catalogue, catalogue.totals().files)


def _damage(catalogue: Catalogue, shard: Shard) -> list[str]:
    if names := shards.damaged_files(shard, shard.checksums):
        return names
    try:  # version 1 had no checksum for the turns
        shards.read_calls(catalogue, [call.id for call in catalogue.calls_in(shard.id)])
    except InputError:
        return ["rttm"]
    return []
