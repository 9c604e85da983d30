"""How an index has its audio analysed, a batch at a time.

It is done by other processes, so that a call which crashes one, or takes all the memory, is skipped and no more.
"""

import re
import shlex
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from twowire.diarization.repeats import Repeats
from twowire.enrollment.sides import Call
from twowire.errors import InputError
from twowire.index.calls import fingerprints, shards
from twowire.index.catalogue.records import GONE, AudioFile, SearchedFile
from twowire.index.directory import IndexDir
from twowire.index.folder import BATCH, clear_batch
from twowire.io import journal, privacy
from twowire.io.audio import headerless
from twowire.io.audio.folders import script_name
from twowire.io.kaldi import tables
from twowire.io.log import warn
from twowire.jobs.extraction import COPIES, KEYS
from twowire.jobs.launcher import Launcher, python_command
from twowire.jobs.parts import read_parts
from twowire.reports.wording import count
from twowire.storage import repeats
from twowire.storage.fingerprints import FILE as FINGERPRINTS
from twowire.storage.fingerprints import Fingerprints
from twowire.types import Array

BATCH_SIZE = 2000  # calls that are compared for greetings, and stored as one shard
BRING_BACK = "--forgotten true brings such files back"
_UNREADABLE = "cannot be read"


class Analysed(NamedTuple):
    """A batch's calls and the `problems` of the others, by key. If they are summed, it has the greetings now known."""

    calls: Mapping[str, Call]
    problems: Mapping[str, str]
    fingerprints: Mapping[str, Array]
    repeats: Repeats | None


def analyse_waiting(index: IndexDir, launcher: Launcher, size: int = BATCH_SIZE) -> None:
    while batch := _next_batch(index, size):
        analyse(index, batch, launcher)


def analyse(index: IndexDir, batch: Sequence[AudioFile], launcher: Launcher) -> dict[str, str]:
    """Store a batch as a shard, give each waiting file its call, and return by key why any has none."""
    known, found = fingerprints.read_repeats(index), run_jobs(index, batch, launcher)
    # A file that was written to meanwhile may not be what was analysed.
    changed = {audio.key: GONE for audio in batch if audio.path.exists() and not audio.is_in_place()}
    returning = [
        x for x in batch if x.key in found.fingerprints and index.audio.is_forgotten(found.fingerprints[x.key])
    ]
    refused = [] if index.settings.get("readmitting") else returning
    changed |= {audio.key: "it is forgotten" for audio in refused}
    calls = {x.key: found.calls[x.key] for x in batch if x.key in found.calls and x.key not in changed}
    problems = {x.key: found.problems.get(x.key, _UNREADABLE) for x in batch if x.key not in calls} | changed
    if found.repeats:
        is_searched = isinstance(batch[0], SearchedFile)  # only those are kept for later calls to be compared with
        now = found.repeats.forget(changed) if is_searched else replace(found.repeats, recent=known.recent)
        fingerprints.write_repeats(index, now)
    with index.changing():
        shards.add_shard(index, calls, found.fingerprints)
        for audio in batch:
            index.audio.settle(audio.key, problems.get(audio.key, ""))
        index.audio.forget({audio.digest for audio in refused})
        for audio in () if refused else returning:
            index.audio.readmit(found.fingerprints[audio.key])
    clear_batch(index.folder)
    if refused:
        index.vacuum()
        warn(f"Left out {count(len(refused), 'file')} with the sound of a forgotten call; {BRING_BACK}")
    return problems


def run_jobs(index: IndexDir, batch: Sequence[AudioFile], launcher: Launcher) -> Analysed:
    """Write a batch as a Kaldi data directory, and analyse it as steps/extract_sides.sh does."""
    system, options, known = index.system, batch[0].options, index.folder / repeats.FILE
    data, out = index.folder / BATCH / "data", index.folder / BATCH / "sides"
    shutil.rmtree(data, ignore_errors=True)
    with privacy.private_outputs(data.parent):
        tables.write_tokens(data / "wav.scp", places := {audio.key: script_name(audio.path, data) for audio in batch})
    words = ["--result=parts", "--remember", f"--known-repeats={known if known.exists() else ''}"]
    words += [f"--channel={options.channel}", f"--summed={options.summed}", f"--system-id={system.id}"]
    words += [f"--nj={launcher.jobs}", "--", *map(str, (system.path.absolute(), data, out))]
    skips = {key: cause(why, places[key]) for key, why in _extract(words, launcher, _raw_format(batch), out).items()}
    calls = read_parts(system, tables.read_tokens(out / KEYS), tables.read_map(out / COPIES), out)
    if not options.summed:
        return Analysed(calls, skips, _fingerprint(audio for audio in batch if audio.key in calls), None)
    return Analysed(calls, skips, Fingerprints(out / FINGERPRINTS), repeats.load_repeats(out / repeats.FILE))


def _extract(words: Sequence[str], launcher: Launcher, raw_format: str, out: Path) -> dict[str, str]:
    """Run `cli.extract` in another process, and return by key why it skipped any call."""
    variables = f"TWOWIRE_CMD={shlex.quote(launcher.command)} {headerless.VARIABLE}={shlex.quote(raw_format)}"
    script = f"umask 077; {variables} {python_command('twowire.cli.extract', *words)}"
    [job] = Launcher().run(out / "log/extract", script, is_share=False)
    return {key: why for event, key, why in journal.entries(job.stamp) if event == "skipped"}


def _next_batch(index: IndexDir, size: int = BATCH_SIZE) -> list[AudioFile]:
    """Return the next audio that waits and is still to be found. Audio that has vanished is recorded as missing."""
    if size < 1:
        raise InputError(f"the batch size must be at least 1, not {size}")
    while waiting := heard_alike(index.audio.waiting(size)):
        found = {audio.key: _find(index, audio) for audio in waiting}
        if None in found.values():
            with index.changing():
                for key in (key for key, audio in found.items() if not audio):
                    index.audio.settle(key, GONE)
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


def cause(message: str, path: Path | str) -> str:
    """Return the reason why a file is unusable, without its path, and as text that can be stored."""
    plain = " ".join(message.split())
    while plain.startswith(prefix := " ".join(f"{path}:".split())):
        plain = plain.removeprefix(prefix).strip()
    return re.sub(r"[\ud800-\udfff]", "?", plain) or _UNREADABLE


def _find(index: IndexDir, audio: AudioFile) -> AudioFile | None:
    """Return the file if it is in place, or else the same audio where a copy of it is."""
    if audio.is_in_place():
        return audio
    copy = next(filter(AudioFile.is_in_place, index.audio.holding([audio.digest])), None)
    return copy and replace(audio, path=copy.path, state=copy.state)


def _raw_format(files: Iterable[AudioFile]) -> str:
    """Return the coding that the user gave for the first file that needs one."""
    return next((audio.options.coding for audio in files if headerless.is_open_to_choice(audio.path)), "")


def _fingerprint(files: Iterable[AudioFile]) -> Mapping[str, Array]:
    return {audio.key: peaks for audio in files if (peaks := fingerprints.from_audio([audio])) is not None}
