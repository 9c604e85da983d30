"""How an index has audio analysed: it hands over a Kaldi data directory, and takes back a sides directory.

Between the two, a step runs steps/extract_sides.sh, and Python runs `jobs.extraction.extract`.
"""

import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from twowire.analysis.driver import Analysis
from twowire.errors import InputError
from twowire.index import fingerprints, shards
from twowire.index.catalogue import Catalogue
from twowire.index.folder import BATCH, clear_batch
from twowire.index.records import GONE, AudioFile, File
from twowire.io import privacy
from twowire.io.audio import headerless
from twowire.io.audio.folders import script_name
from twowire.io.kaldi import tables
from twowire.io.kaldi.sources import SourceOptions
from twowire.io.places import write_text
from twowire.io.text import read_keyed_lines
from twowire.jobs import extraction
from twowire.storage import repeats
from twowire.storage.fingerprints import FILE as FINGERPRINTS
from twowire.storage.fingerprints import Fingerprints
from twowire.types import Array

BATCH_SIZE = 2000  # calls that are compared for greetings, and stored as one shard


def next_batch(catalogue: Catalogue, size: int = BATCH_SIZE) -> list[AudioFile]:
    """Return the next audio that waits and is still to be found. Audio that has vanished is recorded as missing."""
    if size < 1:
        raise InputError(f"the batch size must be at least 1, not {size}")
    while waiting := heard_alike(catalogue.waiting(size)):
        found = {audio.key: _find(catalogue, audio) for audio in waiting}
        if None in found.values():
            with catalogue.changing():
                for key in (key for key, audio in found.items() if not audio):
                    catalogue.settle(key, GONE)
        if batch := list(filter(None, found.values())):
            return batch
    return []


def heard_alike(files: Sequence[AudioFile]) -> list[AudioFile]:
    """Return the first file, and those of the others that can be analysed with the same options."""
    raw = _raw_format(files)
    return [
        audio
        for audio in files
        if (audio.options.channel, audio.options.summed) == (files[0].options.channel, files[0].options.summed)
        and _raw_format([audio]) in ("", raw)
    ]


def hand_over(catalogue: Catalogue, batch: Sequence[AudioFile]) -> None:
    """Write batch/data, with options.conf in it for steps/extract_sides.sh. With nothing to analyse, write nothing."""
    data = catalogue.folder / BATCH / "data"
    shutil.rmtree(data, ignore_errors=True)
    if batch:
        fingerprints.read_repeats(catalogue)  # if it is damaged, say so in the index's words
        with privacy.private_outputs(data.parent):
            options = batch[0].options
            lines = f"channel={options.channel}", f"summed={str(options.summed).lower()}"
            write_text(data / "options.conf", "\n".join([*lines, f"raw_format={_raw_format(batch)}\n"]))
            tables.write_tokens(data / "wav.scp", {audio.key: script_name(audio.path, data) for audio in batch})


def take_back(catalogue: Catalogue, batch: Sequence[AudioFile]) -> dict[str, str]:
    """Store batch/sides as a shard, give each waiting file its call, and return by key why any has none."""
    folder, by_key = catalogue.folder / BATCH / "sides", {audio.key: audio for audio in batch}
    calls, problems = _read_outcomes(catalogue, folder, by_key)
    peaks = Fingerprints(folder / FINGERPRINTS) if batch[0].options.summed else _fingerprint(by_key[k] for k in calls)
    if batch[0].options.summed:
        found = repeats.load_repeats(folder / repeats.FILE)
        if not isinstance(batch[0], File):  # only searched calls are kept for later ones to be compared with
            found = replace(found, recent=fingerprints.read_repeats(catalogue).recent)
        fingerprints.write_repeats(catalogue, found)
    with catalogue.changing():
        shards.add_shard(catalogue, calls, peaks)
        for key in by_key:
            catalogue.settle(key, problems.get(key, ""))
    clear_batch(catalogue.folder)
    return problems


def analyse(catalogue: Catalogue, batch: Sequence[AudioFile]) -> dict[str, str]:
    """Hand over a batch, have it analysed on this machine, and take it back."""
    hand_over(catalogue, batch)
    folder, known = catalogue.folder / BATCH, catalogue.folder / repeats.FILE
    options = SourceOptions(batch[0].options.summed, channel=batch[0].options.channel)
    known_name = str(known) if known.exists() else ""
    extraction.extract(catalogue.system, folder / "data", folder / "sides", options, known_name, _raw_format(batch))
    return take_back(catalogue, batch)


def analyse_waiting(catalogue: Catalogue, size: int = BATCH_SIZE) -> None:
    while batch := next_batch(catalogue, size):
        analyse(catalogue, batch)


def handed_over(catalogue: Catalogue, size: int) -> list[AudioFile]:
    """Return the batch that an earlier process handed over."""
    places = {key: place for _, key, place in read_keyed_lines(catalogue.folder / BATCH / "data/wav.scp")}
    waiting = {audio.key: audio for audio in catalogue.waiting(size)}
    return [replace(audio, path=Path(places[key])) for key, audio in waiting.items() if key in places]


def cause(message: str, path: Path | str) -> str:
    """Return the reason why a file is unusable, without its path, and as text that can be stored."""
    plain = " ".join(message.split())
    while plain.startswith(prefix := " ".join(f"{path}:".split())):
        plain = plain.removeprefix(prefix).strip()
    return re.sub(r"[\ud800-\udfff]", "?", plain) or "cannot be read"


def _find(catalogue: Catalogue, audio: AudioFile) -> AudioFile | None:
    """Return the file if it is in place, or else the same audio where a copy of it is."""
    if audio.is_in_place():
        return audio
    copy = next(filter(AudioFile.is_in_place, catalogue.audio_holding([audio.digest])), None)
    return copy and replace(audio, path=copy.path, state=copy.state)


def _raw_format(files: Iterable[AudioFile]) -> str:
    """Return the coding that the user gave for the first file that needs one."""
    return next((audio.options.coding for audio in files if headerless.is_open_to_choice(audio.path)), "")


def _fingerprint(files: Iterable[AudioFile]) -> Mapping[str, Array]:
    return {audio.key: peaks for audio in files if (peaks := fingerprints.from_audio([audio])) is not None}


def _read_outcomes(
    catalogue: Catalogue, folder: Path, batch: Mapping[str, AudioFile]
) -> tuple[dict[str, Analysis], dict[str, str]]:
    """A file that was written to meanwhile may not be what was analysed."""
    places = {key: place for _, key, place in read_keyed_lines(folder.parent / "data/wav.scp")}
    reasons = {key: reason for _, key, reason in read_keyed_lines(folder / "skipped", allow_bare=True)}
    reasons |= {key: GONE for key, audio in batch.items() if audio.path.exists() and not audio.is_in_place()}
    calls: dict[str, Analysis] = {}
    if (folder / "reco2side").stat().st_size:
        stored = catalogue.system.read_sides(folder, with_turns=True)
        usable = set(stored.recordings) - reasons.keys()
        calls = {key: stored.call(key) for key in batch if key in usable}
    return calls, {key: cause(reasons.get(key, ""), places[key]) for key in batch if key not in calls}
