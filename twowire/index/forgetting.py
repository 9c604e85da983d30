"""Removing people and calls, with everything that the index holds of them and nothing else."""

import os
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from twowire.errors import InputError
from twowire.index import fingerprints, shards
from twowire.index.ageing import DateOptions, older_than
from twowire.index.catalogue import Catalogue
from twowire.index.dates import parse_moment
from twowire.index.enrolling import pin, try_to_enrol
from twowire.index.erasing import Condition, Item, erase
from twowire.index.files import find_named, resolved
from twowire.index.folder import clear_batch, clear_logs
from twowire.index.hashes import name_hash
from twowire.index.metadata import column_of, find_column, require_column
from twowire.index.people import find_person
from twowire.index.records import AudioFile, File, Listed, Source
from twowire.index.tidying import tidy
from twowire.io.content import file_digest
from twowire.io.sheets.reading import bare_heading
from twowire.reports.wording import printable, some_of

IfListed = Literal["stop", "keep", "forget"]
"""What to do about a listed person who cannot be enrolled without the calls that are to go."""


class Request(NamedTuple):
    people: Sequence[str] = ()
    calls: Sequence[str] = ()
    before: str | date | None = None
    dates: DateOptions = DateOptions()
    listed: IfListed = "stop"
    where: str = ""  # as in account=AC123
    results: bool | None = None  # whether results are to lose the calls too; by default only with `where`


class Forgotten(NamedTuple):
    """How many `people` and `files` went, each of them by name, and what was `kept` though it holds such audio.

    If the calls went `from_results` too, those that lost something are `erased`, and those that may still hold it
    `unreached`.
    """

    people: int
    files: int
    gone: Sequence[Item]
    kept: Sequence[Item]
    erased: Sequence[Item] = ()
    unreached: Sequence[Item] = ()
    from_results: bool = False


class _Going(NamedTuple):
    """Audio to forget. A copy has the digest of the call that was asked for as its `original`."""

    audio: AudioFile
    reason: str
    original: str = ""


def forget(catalogue: Catalogue, request: Request, dry_run: bool = False) -> Forgotten:
    """True copies of a call go with it, and so does its part in anyone's enrolment. A `dry_run` changes nothing."""
    if request.listed not in get_args(IfListed):
        raise InputError(f"listed must be stop, keep or forget, not '{request.listed}'")
    with catalogue.writing():
        done = catalogue.setting("last_forgotten", [])  # so that a run which was killed can be repeated
        people = {x.id: x for name in request.people for x in _person(catalogue, name, done)}
        going = [_Going(audio, "asked for") for text in request.calls for audio in _named(catalogue, text, done)]
        if request.before:
            going += [_Going(*each) for each in older_than(catalogue, parse_moment(request.before), request.dates)]
        where = _condition(catalogue, request.where) if request.where else None
        matching = catalogue.files_with(*where) if where else []
        if where and not (matching or name_hash(request.where) in done or erase(catalogue, [], where, (), True)[0]):
            raise InputError(f"no call in {catalogue.given} has {request.where}; spell the value as the call log does")
        going, holders = _with_copies(catalogue, going + [_Going(file, f"has {request.where}") for file in matching])
        found, gone = _apply(catalogue, request, list(people.values()), going, holders, dry_run)
        if where is not None if request.results is None else request.results:
            erased, unreached = erase(catalogue, gone, where, {item.name for item in found.kept}, dry_run)
            found = found._replace(erased=erased, unreached=unreached, from_results=True)
        if not dry_run:
            clear_batch(catalogue.folder)
            clear_logs(catalogue.folder)
            tidy(catalogue, thoroughly=True)
            catalogue.vacuum()
    return found


def _condition(catalogue: Catalogue, text: str) -> Condition:
    heading, _, value = (part.strip() for part in text.partition("="))
    if not (heading and value and value.isprintable()):
        raise InputError(f"expected a column and a value, as in account=AC123, found {text!r}")
    is_account = bare_heading(heading) == "account" and not find_column(catalogue.setting("columns", []), heading)
    return (is_account and column_of(catalogue, "account")) or require_column(catalogue, heading), value


def _person(catalogue: Catalogue, name: str, done: Collection[str]) -> list[Listed]:
    if not (person := find_person(catalogue, name)) and name_hash(name) not in done:
        raise InputError(f"'{name}' is not on the list of people in {catalogue.given}")
    return [person] if person else []


def _named(catalogue: Catalogue, text: str, done: Collection[str]) -> Sequence[AudioFile]:
    """Return a call given as results name it, by its path or by a copy's; or all that is below a folder."""
    shown = os.fsencode(text).decode(errors="backslashreplace")
    if not text or "\0" in text:
        raise InputError(f"'{shown}' is not in {catalogue.given}")
    path = resolved(Path(text))
    named, here = find_named(catalogue, text), catalogue.file_at(path)
    if named and here and named.digest != here.digest:
        raise InputError(f"'{shown}' may be {named.path} or {here.path}; give the whole path")
    if file := named or here:
        return [file]
    content = file_digest(path) if path.is_file() else ""
    if found := catalogue.audio_holding([content] if content else []) or catalogue.audio_below(path):
        return found
    if sources := [source for source in catalogue.sources() if source.name == shown]:
        if len({source.digest for source in sources}) > 1:
            raise InputError(f"'{shown}' is the name of several files that people were enrolled from; give its path")
        return sources
    if name_hash(text) in done or (content and catalogue.is_forgotten(content)):
        return []
    raise InputError(f"'{shown}' is not in {catalogue.given}")


def _with_copies(catalogue: Catalogue, asked: Sequence[_Going]) -> tuple[list[_Going], list[_Going]]:
    """Return what was asked for with its complete copies and, separately, the audio that holds only part of it."""
    going = [*asked, *_identical(catalogue, asked)]
    by_call = {each.audio.call: each.audio for each in reversed(going) if each.audio.call}
    if not by_call:
        return going, []
    fingerprints.fill_gaps(catalogue)
    originals = {call.key: by_call[call.id] for call in catalogue.calls(by_call)}
    copies, holders = list[_Going](), list[_Going]()
    for key, original_key, is_copy in fingerprints.holders_of(catalogue, catalogue.calls(by_call)):
        original = originals[original_key]
        reason = f"a copy of {original.name} in another coding" if is_copy else f"holds audio of {original.name}"
        for audio in catalogue.audio_of_calls([catalogue.find_call(key) or 0]):
            (copies if is_copy else holders).append(_Going(audio, reason, original.digest))
    return [*going, *copies, *_identical(catalogue, copies)], holders


def _identical(catalogue: Catalogue, going: Iterable[_Going]) -> list[_Going]:
    firsts = {each.audio.digest: each for each in reversed(list(going)) if each.audio.digest}
    return [
        _Going(audio, f"a copy of {first.audio.name}", first.original)
        for audio in catalogue.audio_holding(firsts)
        for first in [firsts[audio.digest]]
    ]


def _apply(
    catalogue: Catalogue,
    request: Request,
    people: Sequence[Listed],
    going: Sequence[_Going],
    holders: Sequence[_Going],
    dry_run: bool,
) -> tuple[Forgotten, list[AudioFile]]:
    """Make the change. If it turns out to leave someone unenrolled, take it back or go on, as the user chose."""
    spared: dict[str, str] = {}  # by digest, whom it is kept for
    while True:
        gone = [each for each in going if spared.keys().isdisjoint((each.audio.digest, each.original))]
        with catalogue.changing():
            stranded = _delete(catalogue, people, [each.audio for each in gone])
            catalogue.set(
                "last_forgotten", [name_hash(name) for name in (*request.people, *request.calls, request.where) if name]
            )
            if dry_run or (stranded and request.listed != "forget"):
                catalogue.undo()
        needed = {source.digest: person.name for person in stranded for source in catalogue.sources(person.id)}
        if request.listed != "keep" or needed.keys() <= spared.keys():
            break
        spared |= needed
    if stranded and request.listed != "forget" and not dry_run:
        raise InputError(
            f"nothing was forgotten, because {some_of([person.name for person in stranded], 50)} would leave the list "
            "for want of recordings; give --listed keep to spare their recordings, --listed forget to forget them too, "
            "or first add newer recordings with steps/add_person.sh"
        )
    unlisted = "no recording is left to enrol from" + " (needs --listed forget or keep)" * (request.listed == "stop")
    names = [Item(x.name, "a person, asked for") for x in people] + [
        Item(x.name, f"a person: {unlisted}") for x in stranded
    ]
    digests = {each.audio.digest for each in gone}
    kept = [
        each._replace(reason=f"{spared.get(each.audio.digest) or spared[each.original]} is enrolled from it")
        for each in going
        if not spared.keys().isdisjoint((each.audio.digest, each.original))
    ]
    kept += [each for each in holders if each.original in digests and each.audio.digest not in digests]
    files = _items(gone)
    return Forgotten(len(names), len(files), [*names, *files], _items(kept)), [each.audio for each in gone]


def _delete(catalogue: Catalogue, people: Sequence[Listed], audio: Sequence[AudioFile]) -> list[Listed]:
    """Delete people and audio. Also delete, and return, the people who cannot be enrolled without that audio."""
    for shard, _ in shards.by_shard(catalogue, catalogue.calls({each.call for each in audio if each.call})):
        shards.require_whole(shard, shard.checksums)  # or the calls could not be taken out of it
    for person in people:
        catalogue.delete_person(person.id)
    digests = {each.digest for each in audio if each.digest}
    affected = [person for person in catalogue.people_using(digests) if person.choice.voices]
    for person in catalogue.people() if any(each.ignored for each in (*people, *affected)) else affected:
        pin(catalogue, person)
    catalogue.delete_files(each for each in audio if isinstance(each, File))
    catalogue.forget_audio(digests)
    stranded = [person for person, _ in try_to_enrol(catalogue, affected)]
    for person in stranded:
        catalogue.delete_person(person.id)
    return stranded


def _items(found: Iterable[_Going]) -> list[Item]:
    """Name each file once, a searched one as results do, and a recording that only enrols someone by its path."""
    items: dict[tuple[Path, str], Item] = {}
    for audio, reason, _ in sorted(found, key=lambda each: isinstance(each.audio, Source)):
        name = f"{printable(audio.path)} (an enrolment recording)" if isinstance(audio, Source) else audio.name
        items.setdefault((audio.path, audio.digest), Item(name, reason))
    return sorted(items.values())
