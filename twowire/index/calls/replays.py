"""Calls that play back an earlier call of their account."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from twowire.diarization.fingerprints import Library
from twowire.diarization.replays import EarlierCalls
from twowire.index.calls import fingerprints
from twowire.index.calls.ageing import CallDates
from twowire.index.calls.metadata import call_namer, column_of, values_of
from twowire.index.calls.shards import read_calls
from twowire.index.catalogue.records import SearchedFile
from twowire.index.directory import IndexDir
from twowire.reports.wording import joined, replay_note

HISTORY = 200  # the latest files of an account that a new call is compared with
_FILES_AT_ONCE = 4000


def history_of(index: IndexDir, column: str, account: str) -> list[SearchedFile]:
    """Return an account's latest analysed files, the earliest first."""
    files, dates = (file for file in index.files.having(column, account, HISTORY) if file.call), CallDates(index)
    return sorted(files, key=lambda file: (dates.best_guess(file), file.name))


def find_replays(index: IndexDir) -> None:
    """Compare the calls that wait for it with the others of their accounts. Call it while `writing`."""
    column, waiting = column_of(index, "account"), set(index.replays.waiting())
    accounts = {
        x for file in index.files.of_calls(waiting if column else ()) for x in values_of(file.metadata.get(column))
    }
    found, histories, size = list[tuple[int, int, float, float]](), [], 0
    for account in sorted(accounts):
        if len(files := history_of(index, column, account)) > 1:
            histories.append(files)
            if (size := size + len(files)) >= _FILES_AT_ONCE:
                found += _replays(index, histories, waiting)
                histories, size = [], 0
    found += _replays(index, histories, waiting) if histories else ()
    if waiting:
        with index.changing():
            index.replays.settle(found)


def replay_notes(index: IndexDir) -> dict[int, str]:
    """Return, by its number, the note of each file that has a replay."""
    notes = defaultdict(list)
    for file, name, start, end in index.replays.by_file():
        notes[file].append(replay_note(name, start, end))
    return {file: joined(*own) for file, own in notes.items()}


def _replays(
    index: IndexDir, histories: Sequence[Sequence[SearchedFile]], waiting: set[int]
) -> Iterator[tuple[int, int, float, float]]:
    stored = index.calls.numbered({file.call or 0 for files in histories for file in files})
    by_key, call_of = dict(fingerprints.of_calls(index, stored)), call_namer(index)
    peaks = {call.id: by_key[call.key] for call in stored if len(by_key.get(call.key, ()))}
    calls, greetings = read_calls(index, peaks), Library(fingerprints.read_repeats(index).recordings)
    for files in histories:
        names = {file.call: call_of(file) for file in files if file.call and file.call in peaks}
        numbers = list(names)
        earlier = EarlierCalls([peaks[number] for number in numbers], greetings) if len(numbers) > 1 else None
        for place, number in enumerate(numbers):
            if earlier and place and not waiting.isdisjoint(numbers[: place + 1]):
                turns = [turn for side in calls[number].sides for turn in side.turns]
                for original, start, end, is_copy in earlier.played_in(peaks[number], turns, place):
                    if original < place and not is_copy and names[numbers[original]] != names[number]:
                        yield number, numbers[original], start, end
