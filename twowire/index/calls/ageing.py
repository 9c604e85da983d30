"""When an index's calls were made."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain

from twowire.errors import InputError
from twowire.index.calls.dates import could_be_a_call_date, date_columns, orders_shown, readings
from twowire.index.calls.metadata import require_column, values_of
from twowire.index.catalogue.records import SEPARATOR, AudioFile, SearchedFile
from twowire.index.directory import IndexDir
from twowire.index.options import DateColumn, DayFirst, FileTimes

_CELLS_TRIED = 200  # of a column, to see whether it holds dates


@dataclass(frozen=True)
class DateOptions:
    date_column: DateColumn = ""
    day_first: DayFirst = None
    file_times: FileTimes = False


class CallDates:
    """A call is dated by its metadata. Only without that does it go by when its file was written."""

    def __init__(self, index: IndexDir, column: str = "") -> None:
        named = [require_column(index, column)] if column else []
        self._columns = date_columns(
            index.settings.get("columns", []), [*named, *index.settings.get("date_columns", [])]
        )

    def column(self, file: AudioFile) -> str | None:
        return (
            next((x for x in self._columns if file.metadata.get(x)), None) if isinstance(file, SearchedFile) else None
        )

    def best_guess(self, file: SearchedFile) -> float:
        """Return a time to sort by, even if the date is unclear."""
        cells = values_of(file.metadata.get(self.column(file) or ""))
        return min((moment for text in cells for moment in readings(text, file.day_first)), default=file.modified)


class _Calendar(CallDates):
    """Compares calls with dates, and refuses to guess."""

    def __init__(self, index: IndexDir, options: DateOptions) -> None:
        super().__init__(index, options.date_column)
        self._day_first, self._orders = options.day_first, defaultdict[str, set[bool]](set)
        samples: dict[str, list[str]] = defaultdict(list)
        for file in index.files.all():
            if column := self.column(file):
                shown = orders_shown([file.metadata[column]]) if file.day_first is None else {file.day_first}
                self._orders[column] |= shown
            else:
                for heading, cell in file.metadata.items():
                    samples[heading] += [cell] if cell and len(samples[heading]) < _CELLS_TRIED else []
        if not options.file_times:
            _require_no_other_dates(index, samples)

    def are_before(self, audio: AudioFile, limit: float) -> list[bool]:
        """Return, for each of a call's dates, whether it is before the time."""
        if not (isinstance(audio, SearchedFile) and (column := self.column(audio))):
            return [audio.modified < limit]
        shown = self._orders[column]
        order = next(
            (x for x in (self._day_first, audio.day_first, *(shown if len(shown) == 1 else ())) if x is not None), None
        )
        return [_is_before(audio, column, text, limit, order) for text in values_of(audio.metadata[column])]


def older_than(index: IndexDir, limit: float, options: DateOptions) -> list[tuple[AudioFile, str]]:
    """Return the files and the enrolment recordings from before a time, each with the date that says so.

    Audio is dated by the metadata of any file that holds it.
    """
    calendar, old = _Calendar(index, options), list[tuple[AudioFile, str]]()
    for audio in chain(index.files.all(), index.sources.of()):
        if all(calendar.are_before(audio, limit)):
            if isinstance(audio, SearchedFile) and (column := calendar.column(audio)):
                old.append((audio, f"dated {audio.metadata[column]}"))
            elif not any(map(calendar.column, index.files.holding(audio.digest))):
                old.append(
                    (audio, f"no date, and its file was written {datetime.fromtimestamp(audio.modified):%Y-%m-%d}")
                )
    return old


def files_between(index: IndexDir, start: float, end: float, options: DateOptions) -> Iterator[SearchedFile]:
    """Yield the files that have a date from one time up to, but not including, another."""
    calendar = _Calendar(index, options)
    for file in index.files.all():
        if (False, True) in zip(calendar.are_before(file, start), calendar.are_before(file, end), strict=True):
            yield file


def _is_before(file: SearchedFile, column: str, text: str, limit: float, day_first: bool | None) -> bool:
    verdicts = {moment < limit for moment in readings(text, day_first)}
    if not verdicts:
        raise InputError(
            f"{file.name}: its {column} '{text}' cannot be read as a date; index it again with one such as 2025-03-31, "
            "or name another column with --date-column"
        )
    if len({moment < limit for moment in readings(text, bool(day_first))}) > 1:
        raise InputError(f"{file.name}: the time zone of '{text}' is unclear; index it again with one such as +02:00")
    if len(verdicts) > 1:
        raise InputError(
            f"{file.name}: its date '{text}' may begin with the day or the month; give --day-first true or false"
        )
    return verdicts.pop()


def _require_no_other_dates(index: IndexDir, samples: Mapping[str, Sequence[str]]) -> None:
    """A column under an unusual heading may be the calls' dates, or a customer's birthday. Only the user knows."""
    for heading, cells in samples.items():
        if 2 * sum(could_be_a_call_date(cell.partition(SEPARATOR)[0]) for cell in cells) > len(cells):
            raise InputError(
                f"{index.given}: the metadata has dates under '{heading}', such as {cells[0]}; if those are the "
                f"calls' own, give --date-column '{heading}', and if not, --file-times true"
            )
