"""Which of an index's calls were made before a date."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from twowire.errors import InputError
from twowire.index.catalogue import Catalogue
from twowire.index.dates import could_be_a_call_date, date_columns, orders_shown, readings
from twowire.index.metadata import SEPARATOR, find_column
from twowire.index.records import AudioFile, File

_CELLS_TRIED = 200  # of a column, to see whether it holds dates


class DateOptions(NamedTuple):
    """What the user says of the metadata: its `column` of dates, their order, or to use `file_times` regardless."""

    column: str = ""
    day_first: bool | None = None
    file_times: bool = False


def older_than(catalogue: Catalogue, limit: float, options: DateOptions) -> list[tuple[AudioFile, str]]:
    """Return the files and the enrolment recordings from before a time, each with the date that says so.

    Audio is dated by the metadata of any file that holds it. Only without that does it go by when its file was written.
    """
    columns = catalogue.setting("columns", [])
    if options.column and not find_column(columns, options.column):
        raise InputError(f"{catalogue.given}: its metadata has no column '{options.column}'")
    dated = date_columns(columns, filter(None, [options.column, *catalogue.setting("date_columns", [])]))
    orders: dict[str, set[bool]] = defaultdict(set)
    samples: dict[str, list[str]] = defaultdict(list)
    for file in catalogue.files():
        if column := _date_column(file, dated):
            orders[column] |= orders_shown([file.metadata[column]]) if file.day_first is None else {file.day_first}
        else:
            for heading, cell in file.metadata.items():
                samples[heading] += [cell] if cell and len(samples[heading]) < _CELLS_TRIED else []
    if not options.file_times:
        _require_no_other_dates(catalogue, samples)

    old: list[tuple[AudioFile, str]] = []
    for audio in chain(catalogue.files(), catalogue.sources()):
        if isinstance(audio, File) and (column := _date_column(audio, dated)):
            settled = [options.day_first, audio.day_first, *(orders[column] if len(orders[column]) == 1 else ())]
            order = next((each for each in settled if each is not None), None)
            if all(_is_before(audio, column, text, limit, order) for text in audio.metadata[column].split(SEPARATOR)):
                old.append((audio, f"dated {audio.metadata[column]}"))
        elif audio.modified < limit and not _is_dated(catalogue.files_holding(audio.digest), dated):
            old.append((audio, f"no date, and its file was written {datetime.fromtimestamp(audio.modified):%Y-%m-%d}"))
    return old


def _date_column(file: File, columns: Sequence[str]) -> str | None:
    return next((column for column in columns if file.metadata.get(column)), None)


def _is_dated(copies: Iterable[File], columns: Sequence[str]) -> bool:
    return any(_date_column(file, columns) for file in copies)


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
