"""When an index's calls were made."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Annotated

from twowire.errors import InputError
from twowire.index.catalogue import Catalogue
from twowire.index.dates import could_be_a_call_date, date_columns, orders_shown, readings
from twowire.index.metadata import require_column, values_of
from twowire.index.records import SEPARATOR, AudioFile, File

_CELLS_TRIED = 200  # of a column, to see whether it holds dates


@dataclass(frozen=True)
class DateOptions:
    date_column: Annotated[str, "the column of the metadata that has a call's date"] = ""
    day_first: Annotated[bool | None, "whether 01/02/2025 in the metadata begins with the day"] = None
    file_times: Annotated[bool, "date an undated call by its file's time, even if other columns hold dates"] = False


class CallDates:
    """A call is dated by its metadata. Only without that does it go by when its file was written."""

    def __init__(self, catalogue: Catalogue, column: str = "") -> None:
        named = [require_column(catalogue, column)] if column else []
        self._columns = date_columns(catalogue.setting("columns", []), [*named, *catalogue.setting("date_columns", [])])

    def column(self, file: AudioFile) -> str | None:
        return next((x for x in self._columns if file.metadata.get(x)), None) if isinstance(file, File) else None

    def best_guess(self, file: File) -> float:
        """Return a time to sort by, even if the date is unclear."""
        cells = values_of(file.metadata.get(self.column(file) or ""))
        return min((moment for text in cells for moment in readings(text, file.day_first)), default=file.modified)


class _Calendar(CallDates):
    """Compares calls with dates, and refuses to guess."""

    def __init__(self, catalogue: Catalogue, options: DateOptions) -> None:
        super().__init__(catalogue, options.date_column)
        self._day_first, self._orders = options.day_first, defaultdict[str, set[bool]](set)
        samples: dict[str, list[str]] = defaultdict(list)
        for file in catalogue.files():
            if column := self.column(file):
                shown = orders_shown([file.metadata[column]]) if file.day_first is None else {file.day_first}
                self._orders[column] |= shown
            else:
                for heading, cell in file.metadata.items():
                    samples[heading] += [cell] if cell and len(samples[heading]) < _CELLS_TRIED else []
        if not options.file_times:
            _require_no_other_dates(catalogue, samples)

    def are_before(self, audio: AudioFile, limit: float) -> list[bool]:
        """Return, for each of a call's dates, whether it is before the time."""
        if not (isinstance(audio, File) and (column := self.column(audio))):
            return [audio.modified < limit]
        shown = self._orders[column]
        order = next(
            (x for x in (self._day_first, audio.day_first, *(shown if len(shown) == 1 else ())) if x is not None), None
        )
        return [_is_before(audio, column, text, limit, order) for text in values_of(audio.metadata[column])]


def older_than(catalogue: Catalogue, limit: float, options: DateOptions) -> list[tuple[AudioFile, str]]:
    """Return the files and the enrolment recordings from before a time, each with the date that says so.

    Audio is dated by the metadata of any file that holds it.
    """
    calendar, old = _Calendar(catalogue, options), list[tuple[AudioFile, str]]()
    for audio in chain(catalogue.files(), catalogue.sources()):
        if all(calendar.are_before(audio, limit)):
            if isinstance(audio, File) and (column := calendar.column(audio)):
                old.append((audio, f"dated {audio.metadata[column]}"))
            elif not any(map(calendar.column, catalogue.files_holding(audio.digest))):
                old.append(
                    (audio, f"no date, and its file was written {datetime.fromtimestamp(audio.modified):%Y-%m-%d}")
                )
    return old


def files_between(catalogue: Catalogue, start: float, end: float, options: DateOptions) -> Iterator[File]:
    """Yield the files that have a date from one time up to, but not including, another."""
    calendar = _Calendar(catalogue, options)
    for file in catalogue.files():
        if (False, True) in zip(calendar.are_before(file, start), calendar.are_before(file, end), strict=True):
            yield file


def _is_before(file: File, column: str, text: str, limit: float, day_first: bool | None) -> bool:
    verdicts = {moment < limit for moment in readings(text, day_first)}
    if not verdicts:
        raise InputError(
            f"{file.name}: its {column} '{text}' cannot be read as a date; index it again with one such as 2025-03-31, "
            "or name another column with --date-column"
        )
    if len(verdicts) > 1:
        raise InputError(
            f"{file.name}: its date '{text}' may begin with the day or the month; give --day-first true or false"
        )
    return verdicts.pop()


def _require_no_other_dates(catalogue: Catalogue, samples: Mapping[str, Sequence[str]]) -> None:
    """A column under an unusual heading may be the calls' dates, or a customer's birthday. Only the user knows."""
    for heading, cells in samples.items():
        if 2 * sum(could_be_a_call_date(cell.partition(SEPARATOR)[0]) for cell in cells) > len(cells):
            raise InputError(
                f"{catalogue.given}: the metadata has dates under '{heading}', such as {cells[0]}; if those are the "
                f"calls' own, give --date-column '{heading}', and if not, --file-times true"
            )
