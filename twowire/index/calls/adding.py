"""Adding a folder: listing its files, and then analysing those that wait."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from twowire.errors import InputError
from twowire.index.calls import files
from twowire.index.calls.analysing import BATCH_SIZE, BRING_BACK, analyse_waiting
from twowire.index.calls.conditions import opt_out_test
from twowire.index.calls.metadata import Metadata, Sheet, read_metadata, store_metadata
from twowire.index.calls.replays import find_replays
from twowire.index.catalogue.records import WAITING
from twowire.index.directory import IndexDir
from twowire.index.folder import clear_batch
from twowire.index.forgetting import Request, forget
from twowire.index.history import Signature
from twowire.index.learning import recall
from twowire.index.people.enrolling import enrol_again
from twowire.index.tidying import remember, tidy
from twowire.io.audio.folders import Entry
from twowire.io.content import file_digest
from twowire.io.kaldi.sources import parse_channel
from twowire.io.log import too_many, warn
from twowire.jobs.launcher import Launcher
from twowire.reports.wording import count, some_of

PROBLEMS_SHOWN = 10
EMPTY = "the file is empty", "holds no samples"  # as a recorder leaves them for calls that nobody answered


class Listing(NamedTuple):
    """How many `files` a change is about: those seen by the run with this `number`, or all if that is 0."""

    files: int
    number: int = 0
    metadata: Metadata | None = None


class Added(NamedTuple):
    """How many files a folder has, how many of them were analysed now, and by name why some cannot be searched."""

    files: int
    analysed: int
    problems: dict[str, str]
    undecodable: dict[str, str]  # the problems with files that looked like audio

    def __str__(self) -> str:
        return f"{count(self.files, 'file')}: {self.analysed:,} newly analysed, {len(self.problems):,} not searchable"

    def warn(self) -> None:
        problems = list((self.undecodable | self.problems).items())
        for name, problem in problems[:PROBLEMS_SHOWN]:
            warn(f"Not searched: {name}: {problem}")
        if len(problems) > PROBLEMS_SHOWN:
            warn(f"... and {len(problems) - PROBLEMS_SHOWN} more")

    def require_enough(self, max_skipped: float) -> None:
        """Files that are plainly not audio, such as a recorder's notes, do not count; nor empty ones among others."""
        searched = self.files - len(self.problems)
        broken = {name: why for name, why in self.undecodable.items() if not (searched and why in EMPTY)}
        if too_many(failed := len(broken), audio := searched + len(broken), max_skipped):
            name, problem = next(iter(broken.items()))
            limit = f", more than --max-skipped {max_skipped:g} allows" if failed < audio else ""
            raise InputError(
                f"{failed} of {count(audio, 'audio file')} cannot be searched{limit}. First, {name}: {problem}"
            )


def list_folder(
    index: IndexDir,
    folder: Path,
    sheet: Sheet | None = None,
    channel: str = "auto",
    forgotten: bool = False,
    only: bool = False,
    agent_channel: str = "",
) -> Listing:
    """List a folder in the catalogue. With `only` it becomes the whole index."""
    parse_channel(channel)
    if not (agent_channel in ("", "auto", "none") or agent_channel.isdecimal()):
        raise InputError(f"the agents' channel must be auto, none or a number from 0, not '{agent_channel}'")
    entries = files.list_files(index, folder)
    metadata = read_metadata(index, sheet, entries) if sheet else None
    if metadata:
        entries = _without_opted_out(index, entries, metadata)
    if only:
        files.keep_only(index, entries)
    with index.changing():
        index.settings.set("listing", listing := index.settings.get("listing", 0) + 1)
        index.settings.set("readmitting", forgotten)
        if agent_channel:
            index.settings.set("agent_channel", agent_channel)
    noted = files.note_files(index, folder, entries, channel, forgotten, listing)
    if metadata:
        store_metadata(index, metadata)
    with index.changing():
        index.settings.set("listed_to_the_end", listing)
    _warn_of(noted.replaced, noted.forgotten)
    return Listing(len(entries) - len(noted.forgotten), listing, metadata)


def _without_opted_out(index: IndexDir, entries: Sequence[Entry], metadata: Metadata) -> list[Entry]:
    """Forget the files that the log gives to someone who has opted out, so that they stay out even without the log."""
    has_opted_out = opt_out_test(index, metadata.sheet.account_column)
    digests = {path: file_digest(path) for path, rows in metadata.rows.items() if any(map(has_opted_out, rows))}
    if held := [os.fspath(each.path) for each in index.audio.holding(digests.values())]:
        request = Request(calls=held, listed="keep", signature=Signature(reason="the call log shows an opt-out"))
        for name, reason in forget(index, request).kept:
            warn(f"Kept {name}, in spite of an opt-out: {reason}")
    if new := [digest for digest in digests.values() if not index.audio.is_forgotten(digest)]:
        with index.changing():
            index.audio.forget([digest for digest in new if not index.audio.holding([digest])])
        warn(f"Left out {count(len(new), 'file')} of customers who have opted out")
    return [entry for entry in entries if entry.path not in digests]


def _warn_of(replaced: Sequence[str], forgotten: Sequence[str]) -> None:
    if replaced:
        warn(f"Replaced {count(len(replaced), 'call')} whose file now holds other audio: {some_of(replaced)}")
    if forgotten:
        warn(f"Left out {count(len(forgotten), 'forgotten file')}; {BRING_BACK}")


def finish(index: IndexDir, listing: Listing, launcher: Launcher, batch_size: int = BATCH_SIZE) -> Added:
    """Analyse what waits, enrol again whoever needs it, delete what is no longer wanted, and sum up the files."""
    last_call = index.calls.last()
    analyse_waiting(index, launcher, batch_size)
    find_replays(index)
    with index.changing():
        index.marks.delete_without_file()
        index.learnt.clear()
    remember(index)
    with index.changing():
        people = {person.id: person for person in index.people.to_enrol_again()}
        unsound = {
            person.id: person for person in index.people.all() if person.choice.status in ("ambiguous", "doubtful")
        }
        if unsound and recall(index).staff:  # one of their voices may have turned out to be an agent's
            people |= unsound
        enrol_again(index, people.values())
    clear_batch(index.folder)
    tidy(index)
    failed = list(index.files.unsearched(listing=listing.number))
    problems = {file.name: file.problem or WAITING for file in failed}
    undecodable = {file.name: problems[file.name] for file in failed if file.digest}
    return Added(listing.files, index.calls.last() - last_call, problems, undecodable)
