"""Taking forgotten calls and people out of the results that an index wrote."""

import csv
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from twowire.errors import InputError
from twowire.index.calls.analysing import cause
from twowire.index.calls.files import find_named
from twowire.index.calls.metadata import call_namer, column_of, values_of
from twowire.index.catalogue.readers import Written
from twowire.index.catalogue.records import TARGET
from twowire.index.directory import IndexDir
from twowire.index.folder import CATALOGUE, IN_A_SEARCH, LOCK, LOGS
from twowire.index.results.traces import Traces
from twowire.index.results.writing import AGENT_VOICES, ALERTS, MATCHES, SHEETS, VOICES
from twowire.io import locks, ownership
from twowire.io.sheets.writing import spellings
from twowire.reports import playback, review
from twowire.reports.erasing import Cells, Gone, erase_alerts, erase_from_page, erase_rows
from twowire.reports.shared import holds_any
from twowire.reports.wording import count, printable


class Item(NamedTuple):
    """A person, a file or a folder, and what becomes of it."""

    name: str
    reason: str


class Erased(NamedTuple):
    """The results that lost something, and those that may hold such calls but could not be reached."""

    erased: list[Item]
    unreached: list[Item]


def erase(index: IndexDir, traces: Traces, dry_run: bool) -> Erased:
    found, own = Erased([], []), index.folder.resolve()
    results = index.readers.results()
    if own.match(IN_A_SEARCH):  # it may have been copied or moved, with its results
        results.append(Written(own.parents[1], "", 0, datetime.now().timestamp(), own))
    for path, notes in groupby(sorted(results), lambda written: written.path):
        written = list(notes)
        if max(each.last for each in written) < traces.first_added and not traces.where:
            continue
        if all(each.owner != own and (each.owner / CATALOGUE).exists() for each in written):
            found.unreached.append(Item(printable(path), f"it belongs to the index {printable(written[0].owner)}"))
        elif not path.exists():
            found.unreached.append(
                Item(printable(path), "it is no longer there; if it was moved or copied, delete that")
            )
        else:
            if path.is_file() and holds_any(path, traces.keys, traces.people):
                found.unreached.append(Item(printable(path), "any copies of this shared page that were sent"))
            for place, work in _work_in(index, path, written, traces, dry_run):
                try:
                    found.erased.extend(Item(printable(place), what) for what in [work()] if what)
                except (InputError, OSError, csv.Error) as error:
                    why = cause(getattr(error, "strerror", None) or str(error), place)
                    found.unreached.append(Item(printable(place), why))
    if traces.first_added < (known_from := index.settings.get("results_known_from", 0)):
        day = datetime.fromtimestamp(known_from).date()
        found.unreached.append(Item(f"results from before {day}", "the index has no list of them"))
    return found


def _work_in(
    index: IndexDir, path: Path, written: Sequence[Written], traces: Traces, dry_run: bool
) -> Iterator[tuple[Path, Callable[[], str]]]:
    """Yield each part of a result, with a function that erases from it and says what went."""
    if path.is_file():
        pages = [path] if holds_any(path, traces.keys, traces.people) else []
        yield path, partial(_delete, pages, "the whole page", dry_run)
        return

    def gone_from(name: str) -> Gone:
        family = VOICES if name == AGENT_VOICES else MATCHES if name.startswith("matches") else name
        times = [each for each in written if each.name == family] or written
        names = traces.names_between(min(each.first for each in times), max(each.last for each in times))
        unsearched = names | {each.name for each in traces.sources}
        return Gone(names, unsearched, traces.digests, traces.people, _meets_condition(index, traces))

    copies = [file for file in path.glob(f"{playback.FOLDER}/*.wav") if file.stem in traces.keys]
    yield path / playback.FOLDER, partial(_delete, copies, count(len(copies), "call"), dry_run)
    for sheet in sorted(sheet for pattern in SHEETS for sheet in path.glob(pattern)):
        recount = partial(_recount, index) if sheet.name in (VOICES, AGENT_VOICES) else None
        unnamed = TARGET if sheet.name.startswith("matches") else ""
        yield sheet, partial(erase_rows, sheet, gone_from(sheet.name), unnamed, recount, dry_run)
    if (alerts := path / ALERTS).exists():
        yield alerts, partial(erase_alerts, alerts, gone_from(ALERTS), dry_run)
    if (page := path / review.FILE).exists():
        yield page, partial(erase_from_page, page, gone_from(review.FILE), dry_run)
    if (path / IN_A_SEARCH).resolve() == index.folder.resolve() and (traces.files or traces.sources or traces.people):
        for name in "collection", "skipped", *["enrollment"] * bool(traces.sources or traces.people):
            stale = [path / name] if (path / name).exists() else []
            yield path / name, partial(_delete, stale, "all of it, until steps/find_speaker.sh is run again", dry_run)
    yield path / LOGS, partial(_clear_leftovers, path, [*traces.words(index), *traces.people, *traces.keys], dry_run)


def _meets_condition(index: IndexDir, traces: Traces) -> Callable[[Cells], bool]:
    if not (where := traces.where):
        return lambda _: False
    headings = [
        where.heading,
        f"metadata_{where.heading}",
        *["account"] * (where.heading == column_of(index, "account")),
    ]
    return lambda row: (
        any(where.fits(text) for heading in headings for text in spellings(row.get(heading, "")))
        and not any(name in traces.kept for name in spellings(row.get("file", "")))
    )


def _recount(index: IndexDir, rows: Sequence[Cells]) -> Mapping[str, str]:
    """Count the calls and the accounts in what is left of one voice's rows."""
    call_of, column = call_namer(index), column_of(index, "account")
    files = [find_named(index, row["file"]) or row["file"] for row in rows]
    calls = {
        each if isinstance(each, str) else each.call: each if isinstance(each, str) else call_of(each) for each in files
    }
    accounts = {account for row in rows for account in values_of(row.get(column))}
    return {"calls": str(len(set(calls.values()))), "accounts": str(len(accounts))}


def _clear_leftovers(folder: Path, words: Sequence[str], dry_run: bool) -> str:
    """Delete what killed steps left, and the logs that name what is gone. A step that is running keeps its own."""
    paths = [path for own in (folder, folder / playback.FOLDER) for path in own.glob(".*.????????.part")]
    if (lock := folder / LOCK).exists():
        with suppress(InputError), locks.holding(lock, folder, wait=False):
            paths += [*folder.glob(f"{LOGS}/tables"), *folder.glob(f"{LOGS}/journal.*")]
            texts = ((log, log.read_bytes()) for log in folder.glob(f"{LOGS}/*") if log.is_file())
            paths += [log for log, text in texts if text and any(os.fsencode(word) in text for word in words)]
    return _delete(paths, "logs and work files", dry_run)


def _delete(paths: Sequence[Path], what: str, dry_run: bool) -> str:
    for path in () if dry_run else paths:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
        ownership.remove(path)  # removes the record that twowire wrote it
    return what if paths else ""
