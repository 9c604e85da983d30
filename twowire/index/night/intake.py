"""Whether a night's calls arrived whole: their files, their rows in the call log, and its columns."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence

from twowire.analysis.call import ONLY_RECORDINGS
from twowire.index.calls.adding import EMPTY, PROBLEMS_SHOWN
from twowire.index.calls.ageing import CallDates
from twowire.index.calls.dates import date_columns, readings
from twowire.index.calls.metadata import Metadata, column_of, find_column, was_answered
from twowire.index.catalogue.records import SearchedFile
from twowire.index.directory import IndexDir
from twowire.index.night.status import Status
from twowire.io.audio import is_named_as_audio
from twowire.io.log import too_many, warn
from twowire.reports.wording import count

MOSTLY_SILENT = 0.9  # of the files; a recorder that writes more empty ones than this is broken
_NO_SPEECH = (*EMPTY, ONLY_RECORDINGS, "nobody speaks", "it has no speaker turns")


class Intake:
    """Make it before the night's calls are added. It answers for all that came since the last night that was right."""

    def __init__(self, index: IndexDir) -> None:
        self._index, self._started = index, time.time()
        self._columns = {role: column_of(index, role) for role in ("account", "agent")}
        dated = date_columns(index.settings.get("columns", []), index.settings.get("date_columns", []))
        self._columns["date"] = next(iter(dated), "")
        self.is_first = not index.settings.get("night")
        if self.is_first:  # it answers for no earlier call
            self._note(self._started, self._latest(index.files.latest(1000), -math.inf))
        self.since, self._last_call = index.settings.get("night")

    def check(self, log: Metadata | None, status: Status, tolerance: float) -> None:
        """Count the new files and rows. More than one that is amiss, and more than a share of them, is a problem."""
        self._checked = time.time()
        files = [file for file in self._index.files.added_since(self.since) if _is_recording(file)]
        searched, failed = [x for x in files if x.call], [x for x in files if not x.call]
        empty = {x.id for x in failed if x.problem.startswith(_NO_SPEECH) and not was_answered(x.metadata)}
        for file in [each for each in failed if each.id not in empty][:PROBLEMS_SHOWN]:
            warn(f"Not searched: {file.name}: {file.problem}")
        self._newest, missing = self._latest(files, self._last_call), self._missing(log, files) if log else 0
        unlogged = sum(log is not None and not file.metadata for file in searched)
        unreadable, calls = len(failed) - len(empty), len(files) - len(empty)
        status.counts |= {"files": len(files), "searched": len(searched), "empty": len(empty)}
        status.counts |= {"unreadable": unreadable, "missing": missing, "unlogged": unlogged}
        for number, total, what in (
            (unreadable, calls, "new files cannot be read, or are silent though the call was answered"),
            (missing, missing + calls, "logged calls have no file"),
            (unlogged, len(searched), "new calls have no row in the call log"),
        ):
            status.problems += [f"{number:,} of {total:,} {what}"] * too_many(number, total, tolerance)
        if len(empty) > MOSTLY_SILENT * len(files) > 10:
            status.problems.append(f"nobody speaks in {len(empty):,} of {count(len(files), 'new file')}")
        if log:
            status.problems += self._lost_columns(log, [file for file in searched if file.metadata])

    def accept(self) -> None:
        self._note(self._checked, self._newest)

    def _note(self, since: float, last_call: float) -> None:
        with self._index.changing():
            self._index.settings.set("night", [since, last_call])

    def _latest(self, files: Iterable[SearchedFile], at_least: float) -> float:
        """A date in the future is a slip, which would hide every later loss."""
        dates = CallDates(self._index)
        moments = (dates.best_guess(file) for file in files if dates.column(file))
        return max([at_least, *(moment for moment in moments if moment < self._started + 86400)])

    def _missing(self, log: Metadata, files: Sequence[SearchedFile]) -> int:
        """A log may go back for years, so only its rows after the last accepted call count, and those with no date."""
        dates, start = CallDates(self._index), self._last_call
        if start == -math.inf:
            start = min((dates.best_guess(file) for file in files if dates.column(file)), default=start) - 1
        column = next(iter(date_columns(log.columns, [log.sheet.date_column, self._columns["date"]])), "")
        return sum(max(readings(row.get(column, ""), log.day_first), default=math.inf) > start for row in log.unjoined)

    def _lost_columns(self, log: Metadata, files: Sequence[SearchedFile]) -> Iterator[str]:
        for role, column in self._columns.items():
            if column and not getattr(log.sheet, f"{role}_column"):
                if not find_column(log.columns, column):
                    yield f"the call log has no column '{column}'; if it was renamed, give --{role}-column"
                elif len(files) > 10 and not any(file.metadata.get(column) for file in files):
                    yield f"the call log's column '{column}' is empty for every new call"


def _is_recording(file: SearchedFile) -> bool:
    """One that cannot even be opened has no digest."""
    return bool(file.digest) or (is_named_as_audio(file.path) and not file.path.name.startswith("."))
