"""Removing people and calls, with everything that the index holds of them and nothing else."""

import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import nullcontext
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from twowire.errors import InputError
from twowire.index.calls import fingerprints, shards
from twowire.index.calls.ageing import DateOptions, older_than
from twowire.index.calls.conditions import Condition, opt_out_test, parse_condition
from twowire.index.calls.dates import parse_moment
from twowire.index.calls.files import find_named, resolved
from twowire.index.calls.metadata import column_of, require_column
from twowire.index.catalogue.hashes import Alert, audio_hash, name_hash
from twowire.index.catalogue.records import AudioFile, EnrollmentFile, Listed, SearchedFile
from twowire.index.directory import IndexDir
from twowire.index.folder import CATALOGUE, clear_batch, clear_logs
from twowire.index.history import Signature, record
from twowire.index.people.enrolling import pin, try_to_enrol
from twowire.index.people.voices import find_person
from twowire.index.results.erasing import Item, erase
from twowire.index.results.traces import Traces
from twowire.index.tidying import tidy
from twowire.io.content import file_digest
from twowire.reports.wording import count, printable, some_of

IfListed = Literal["stop", "keep", "forget"]
"""What to do about a listed person who cannot be enrolled without the calls that are to go."""


class Request(NamedTuple):
    people: Sequence[str] = ()
    calls: Sequence[str] = ()
    before: str | date | None = None
    dates: DateOptions = DateOptions()
    listed: IfListed = "stop"
    where: str = ""  # as in account=AC123
    results: bool = True  # whether earlier results are to lose them too
    signature: Signature = Signature()
    opts_out: bool = False  # whether later calls that meet `where` are to be refused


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


def forget(index: IndexDir, request: Request, dry_run: bool = False) -> Forgotten:
    """True copies of a call go with it, and so does its part in anyone's enrolment. A `dry_run` changes nothing."""
    if request.listed not in get_args(IfListed):
        raise InputError(f"listed must be stop, keep or forget, not '{request.listed}'")
    with index.writing():
        done = index.settings.get("last_forgotten", [])  # so that a run which was killed can be repeated
        people = {x.id: x for name in request.people for x in _person(index, name, done)}
        going = [_Going(audio, "asked for") for text in request.calls for audio in _named(index, text, done)]
        if request.before:
            going += [_Going(*each) for each in older_than(index, parse_moment(request.before), request.dates)]
        if where := parse_condition(index, request.where) if request.where else None:
            going += [_Going(x, f"has {where.heading}={x.metadata[where.heading]}") for x in where.files(index)]
            if not (request.opts_out or where.files(index) or name_hash(request.where) in done) and not (
                erase(index, Traces(where=where), dry_run=True).erased
            ):
                require_column(index, where.heading)
                raise InputError(f"no call in {index.given} has {request.where}; spell the value as the call log does")
        going, holders = _with_copies(index, going)
        with nullcontext() if dry_run else index.answering(alone=True):
            found = _apply(index, request, where, list(people.values()), going, holders, dry_run)
        if not dry_run:
            clear_batch(index.folder)
            clear_logs(index.folder)
            tidy(index, thoroughly=True)
            index.vacuum()
    return found


def undo_opt_out(index: IndexDir, text: str, signature: Signature) -> None:
    """Accept a customer's new calls again. Those that were forgotten or left out stay so."""
    with index.changing():
        where = parse_condition(index, text)
        headings = where.heading, *["account"] * (where.heading == column_of(index, "account"))
        if not (own := [each for each in index.opt_outs.all() if each.column in headings and where.fits(each.value)]):
            raise InputError(f"{text} has not opted out of {index.given}")
        for each in own:
            index.opt_outs.delete(each)
        record(index, signature, "undid an opt-out", detail=f"by {where.heading}")
        index.events.forget([], [], [where.value])


def _person(index: IndexDir, name: str, done: Collection[str]) -> list[Listed]:
    if not (person := find_person(index, name)) and name_hash(name) not in done:
        raise InputError(f"'{name}' is not on the list of people in {index.given}")
    return [person] if person else []


def _named(index: IndexDir, text: str, done: Collection[str]) -> Sequence[AudioFile]:
    """Return a call given as results name it, by its path or by a copy's; or all that is below a folder."""
    shown = os.fsencode(text).decode(errors="backslashreplace")
    if not text or "\0" in text:
        raise InputError(f"'{shown}' is not in {index.given}")
    path = resolved(Path(text))
    named, here = find_named(index, text), index.files.at(path)
    if named and here and named.digest != here.digest:
        raise InputError(f"'{shown}' may be {named.path} or {here.path}; give the whole path")
    if file := named or here:
        return [file]
    content = file_digest(path) if path.is_file() else ""
    if found := index.audio.holding([content] if content else []) or index.audio.below(path):
        return found
    if sources := [source for source in index.sources.of() if source.name == shown]:
        if len({source.digest for source in sources}) > 1:
            raise InputError(f"'{shown}' is the name of several files that people were enrolled from; give its path")
        return sources
    if name_hash(text) in done or (content and index.audio.is_forgotten(content)):
        return []
    raise InputError(f"'{shown}' is not in {index.given}")


def _with_copies(index: IndexDir, asked: Sequence[_Going]) -> tuple[list[_Going], list[_Going]]:
    """Return what was asked for with its complete copies and, separately, the audio that holds only part of it."""
    going = [*asked, *_identical(index, asked)]
    by_call = {each.audio.call: each.audio for each in reversed(going) if each.audio.call}
    if not by_call:
        return going, []
    fingerprints.fill_gaps(index)
    originals = {call.key: by_call[call.id] for call in index.calls.numbered(by_call)}
    copies, holders = list[_Going](), list[_Going]()
    for key, original_key, is_copy in fingerprints.holders_of(index, index.calls.numbered(by_call)):
        original = originals[original_key]
        reason = f"a copy of {original.name} in another coding" if is_copy else f"holds audio of {original.name}"
        for audio in index.audio.of_calls([index.calls.find(key) or 0]):
            (copies if is_copy else holders).append(_Going(audio, reason, original.digest))
    return [*going, *copies, *_identical(index, copies)], holders


def _identical(index: IndexDir, going: Iterable[_Going]) -> list[_Going]:
    firsts = {each.audio.digest: each for each in reversed(list(going)) if each.audio.digest}
    return [
        _Going(audio, f"a copy of {first.audio.name}", first.original)
        for audio in index.audio.holding(firsts)
        for first in [firsts[audio.digest]]
    ]


def _apply(
    index: IndexDir,
    request: Request,
    where: Condition | None,
    people: Sequence[Listed],
    going: Sequence[_Going],
    holders: Sequence[_Going],
    dry_run: bool,
) -> Forgotten:
    """Make the change. The results are erased before it is committed, so that after a kill it can be made again."""
    spared = _spare(index, people, going) if request.listed == "keep" else {}
    gone = [each for each in going if spared.keys().isdisjoint((each.audio.digest, each.original))]
    audio, digests = [each.audio for each in gone], {each.audio.digest for each in gone}
    kept = [
        each._replace(reason=f"{spared.get(each.audio.digest) or spared[each.original]} is enrolled from it")
        for each in going
        if not spared.keys().isdisjoint((each.audio.digest, each.original))
    ]
    kept += [each for each in holders if each.original in digests and each.audio.digest not in digests]
    with index.changing():
        traces, sources = Traces.of(index, audio, where, [each.audio for each in kept]), index.sources.of()
        stranded = _delete(index, people, audio)
        if stranded and request.listed != "forget" and not dry_run:
            raise InputError(
                f"nothing was forgotten, because {some_of([person.name for person in stranded], 50)} would leave the "
                "list for want of recordings; give --listed keep to spare their recordings, --listed forget to forget "
                "them too, or first add newer recordings with steps/add_person.sh"
            )
        traces = traces.with_people(index, [*people, *stranded], sources)
        unlisted = "no recording is left to enrol from" + " (needs --listed forget or keep)" * (
            request.listed == "stop"
        )
        names = [Item(x.name, "a person, asked for") for x in people]
        names += [Item(x.name, f"a person: {unlisted}") for x in stranded]
        found = Forgotten(len(names), len(files := _items(gone)), [*names, *files], _items(kept))
        erased, unreached = erase(index, traces, dry_run) if request.results else ([], [])
        if dry_run:
            index.undo()
        else:
            _record(index, request, found, traces)
    return found._replace(erased=erased, unreached=[*unreached, *_other_indexes(index)], from_results=request.results)


def _spare(index: IndexDir, people: Sequence[Listed], going: Sequence[_Going]) -> dict[str, str]:
    """Return, by digest, whom some audio must be kept for. That shows only by trying."""
    spared: dict[str, str] = {}
    while True:
        with index.changing():
            gone = [each.audio for each in going if spared.keys().isdisjoint((each.audio.digest, each.original))]
            stranded = _delete(index, people, gone)
            index.undo()
        needed = {source.digest: person.name for person in stranded for source in index.sources.of(person.id)}
        if needed.keys() <= spared.keys():
            return spared
        spared |= needed


def _record(index: IndexDir, request: Request, found: Forgotten, traces: Traces) -> None:
    """Put the forgetting into the history, and take what it forgot out."""
    asked = (*request.people, *request.calls, request.where)
    index.settings.set("last_forgotten", [name_hash(name) for name in asked if name])
    is_new = request.opts_out and traces.where and not opt_out_test(index)(dict([traces.where]))
    if is_new and traces.where:
        index.opt_outs.put(*traces.where)
    if found.gone or is_new:
        how = [f"before {request.before}"] * bool(request.before) + [f"by {x.heading}" for x in [traces.where] if x]
        what = [count(found.people, "person", "people")] * bool(found.people) + [count(found.files, "file")]
        record(index, request.signature, "opted out" if request.opts_out else "forgot", detail=", ".join(what + how))
    index.events.forget(traces.digests, traces.people, [*traces.words(index), *request.calls])
    subjects = (Alert.of("person", name, "").subject for name in traces.people)
    index.readers.forget(subjects, map(audio_hash, traces.digests))


def _other_indexes(index: IndexDir) -> list[Item]:
    """Name those that steps/change_system.sh made from this one, or this one from."""
    others = [path for path in index.settings.get("other_indexes", []) if Path(path, CATALOGUE).exists()]
    return [Item(path, "another index of the same calls; forget there too, or delete it") for path in others]


def _delete(index: IndexDir, people: Sequence[Listed], audio: Sequence[AudioFile]) -> list[Listed]:
    """Delete people and audio. Also delete, and return, the people who cannot be enrolled without that audio."""
    for shard, _ in shards.by_shard(index, index.calls.numbered({each.call for each in audio if each.call})):
        shards.require_whole(shard, shard.checksums)  # or the calls could not be taken out of it
    for _, peaks in fingerprints.of_calls(index, index.calls.numbered({each.call for each in audio if each.call})):
        index.audio.forget_sound(peaks)
    for person in people:
        index.people.delete(person.id)
    digests = {each.digest for each in audio if each.digest}
    affected = [person for person in index.people.using(digests) if person.choice.voices]
    for person in index.people.all() if any(each.ignored for each in (*people, *affected)) else affected:
        pin(index, person)
    index.files.delete(each for each in audio if isinstance(each, SearchedFile))
    index.audio.forget(digests)
    stranded = [person for person, _ in try_to_enrol(index, affected)]
    for person in stranded:
        index.people.delete(person.id)
    return stranded


def _items(found: Iterable[_Going]) -> list[Item]:
    """Name each file once, a searched one as results do, and a recording that only enrols someone by its path."""
    items: dict[tuple[Path, str], Item] = {}
    for audio, reason, _ in sorted(found, key=lambda each: isinstance(each.audio, EnrollmentFile)):
        name = f"{printable(audio.path)} (an enrolment recording)" if isinstance(audio, EnrollmentFile) else audio.name
        items.setdefault((audio.path, audio.digest), Item(name, reason))
    return sorted(items.values())
