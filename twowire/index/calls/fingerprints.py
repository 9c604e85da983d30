"""What an index knows of its calls' sound: which hold the same audio, and which greetings they play."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

from twowire.analysis.call import fingerprint_call
from twowire.diarization.copies import Holder, find_holders, still_played
from twowire.diarization.fingerprints import RATE
from twowire.diarization.repeats import RECENT_PEAKS, Repeats
from twowire.errors import InputError
from twowire.index.calls import shards
from twowire.index.catalogue.records import AudioFile, StoredCall
from twowire.index.directory import IndexDir
from twowire.io import privacy
from twowire.io.audio import read_recording
from twowire.io.kaldi.sources import parse_channel
from twowire.io.log import log
from twowire.reports.wording import count
from twowire.storage import repeats
from twowire.types import Array


def read_repeats(index: IndexDir) -> Repeats:
    """Return the fingerprints of the greetings found so far, and of the latest calls."""
    path = index.folder / repeats.FILE
    try:
        return repeats.load_repeats(path) if path.exists() else Repeats()
    except InputError as error:
        raise InputError(f"{path}: damaged; run steps/repair_index.sh on the index") from error


def write_repeats(index: IndexDir, known: Repeats) -> None:
    repeats.save_repeats(index.folder / repeats.FILE, known)
    privacy.close_all(index.folder / repeats.FILE)


def from_audio(copies: Iterable[AudioFile]) -> Array | None:
    """Return the fingerprint of the first of some copies that can still be read."""
    for audio in filter(AudioFile.is_in_place, copies):
        with suppress(InputError, MemoryError):
            channel = parse_channel(audio.options.channel)
            return fingerprint_call(read_recording(audio.path, RATE, channel, audio.options.coding).samples, RATE)
    return None


def of_calls(index: IndexDir, calls: Iterable[StoredCall]) -> Iterator[tuple[str, Array]]:
    """Yield the key and the fingerprint of those calls that have one."""
    for shard, own in shards.by_shard(index, calls):
        stored = shards.read_fingerprints(shard)
        yield from ((call.key, stored[call.key]) for call in own if call.key in stored)


def fill_gaps(index: IndexDir) -> None:
    """Give a fingerprint to the calls that have none, as those of format version 1, if their audio is still there."""
    recent = read_repeats(index).recent
    for shard, calls in shards.by_shard(index, index.calls.without_fingerprint()):
        found = {}
        for call in calls:
            peaks = recent.get(call.key)
            if peaks is None or len(peaks) >= RECENT_PEAKS // 20:  # of a long call, only the start is there
                peaks = from_audio(index.audio.of_calls([call.id]))
            if peaks is not None:
                found[call.key] = peaks
        if found:
            shards.rewrite(index, shard, peaks=found)
            log(f"Took the fingerprints of {count(len(found), 'call')} that had none")


def holders_of(index: IndexDir, calls: Collection[StoredCall]) -> list[Holder]:
    """Return, by key, the other calls that hold any of the sound of these.

    Without both fingerprints, calls that were found alike when they were analysed count as holders, but not as copies.
    """
    originals = _Stored(index, calls)
    found = list(find_holders(originals, lambda: _everything(index), read_repeats(index).recordings))
    if lacking := {call.key for call in index.calls.without_fingerprint()}:
        groups = {call.original: call.key for call in calls if call.original}
        found += [
            Holder(other.key, groups[other.original], False)
            for other in set(index.calls.with_copies()) - set(calls)
            if other.original in groups and lacking & {other.key, groups[other.original]}
        ]
    return found


def is_same_call(index: IndexDir, old: int, new: AudioFile) -> bool:
    """Whether a file contains a call's audio, as it does if the recording has grown or was re-encoded."""
    if (peaks := from_audio([new])) is None:
        return False
    originals = dict(of_calls(index, index.calls.numbered([old])))
    return any(find_holders(originals, lambda: [("", peaks)], read_repeats(index).recordings))


def forget_repeats(index: IndexDir, leaving: Collection[StoredCall], check_all: bool) -> None:
    """Delete from `repeats` the calls that are gone or are `leaving`, and the recordings that no other call plays.

    Only the recordings that the leaving calls play are checked, unless told to `check_all`.
    """
    known, keys = read_repeats(index), {call.key for call in leaving}
    doubted = list(range(len(known.recordings)))
    if not check_all:
        doubted = sorted(still_played(known.recordings, (peaks for _, peaks in of_calls(index, leaving))))
    staying = (peaks for key, peaks in _everything(index) if key not in keys)
    played = still_played([known.recordings[number] for number in doubted], staying)
    silent = {number for place, number in enumerate(doubted) if place not in played}
    gone = [key for key in known.recent if key in keys or not index.calls.find(key)]
    if silent or gone:
        recordings = [peaks for number, peaks in enumerate(known.recordings) if number not in silent]
        write_repeats(index, Repeats(recordings, known.forget(gone).recent))
    for path in index.folder.glob(f".{repeats.FILE}.*.part"):
        path.unlink()


def _everything(index: IndexDir) -> Iterator[tuple[str, Array]]:
    """Yield every fingerprint, the latest shard's first."""
    for shard in reversed(index.shards.all()):
        yield from shards.read_fingerprints(shard).items()


class _Stored(Mapping[str, Array]):
    """The fingerprints of some calls, by key. They stay on the disk, and are quickest to read in order."""

    def __init__(self, index: IndexDir, calls: Collection[StoredCall]) -> None:
        lacking = set(index.calls.without_fingerprint())
        self._shards = {call.key: call.shard for call in calls if call not in lacking}
        self._read = lru_cache(maxsize=1)(lambda shard: shards.read_fingerprints(index.shards.numbered(shard)))

    def __getitem__(self, key: str) -> Array:
        return self._read(self._shards[key])[key]

    def __contains__(self, key: object) -> bool:
        return key in self._shards

    def __iter__(self) -> Iterator[str]:
        return iter(self._shards)

    def __len__(self) -> int:
        return len(self._shards)
