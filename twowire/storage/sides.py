"""A sides directory, the only stored form of analysed calls: their sides, with vectors, durations and turns."""

from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path

import numpy as np

from twowire.embedding.quality import Quality
from twowire.enrollment.sides import Call, Side
from twowire.errors import InputError
from twowire.io import journal
from twowire.io.kaldi import tables, vectors
from twowire.io.kaldi.rttm import format_rttm, read_rttm
from twowire.io.kaldi.sources import format_regions, read_stretches
from twowire.io.places import open_text_output
from twowire.io.text import Only, parse_number, read_keyed_lines, read_lines
from twowire.storage.labels import write_label
from twowire.turns import Turn
from twowire.types import Array

TABLES = "reco2side", "reco2dur", "reco2note", "reco2recorded", "reco2copy", "side2dur", "rttm"
QUALITY, CHANNELS = "side2quality", "side2channel"  # which earlier releases did not write


@dataclass(frozen=True)
class SidesDir:
    """Each usable call by its name, and why each other one is not usable."""

    folder: Path
    calls: Mapping[str, Call]
    unusable: Mapping[str, str]

    def samples(self) -> dict[str, Side]:
        """Return the one side of each recording."""
        for name, call in self.calls.items():
            if len(call.sides) > 1:
                raise InputError(
                    f"{self.folder}: the sample {name} has {len(call.sides)} sides; make samples with "
                    "steps/extract_sides.sh --summed false, from recordings of one speaker"
                )
        if not self.calls:
            raise InputError(f"{self.folder}: there is no usable sample in it")
        return {name: call.sides[0] for name, call in self.calls.items()}

    def explain(self, recording: str) -> str:
        """Say why a recording has no sides."""
        return self.unusable.get(recording, f"not in {self.folder}")


def read_sides(
    folder: Path,
    subfolders: Sequence[str],
    dim: int | None = None,
    with_turns: bool = False,
    calls: Container[str] | None = None,
) -> SidesDir:
    """Read all calls, or some. A side's vector is those in the `subfolders`, such as `any`, end to end.

    Each must have the dimension `dim`, if that is given. Nothing else has to be there.
    """
    only = None if calls is None else Only(calls)
    reco2side = read_reco2side(folder, only)
    wanted = None if calls is None else {name for names in reco2side.values() for name in names}
    seconds = None
    if journal.exists(folder / "side2dur"):
        seconds = vectors.read_seconds(folder / "side2dur", only=None if wanted is None else Only(wanted))
    turns = _read_turns(folder / "rttm", calls) if with_turns and journal.exists(folder / "rttm") else {}
    lengths = {}
    if with_turns and journal.exists(folder / "reco2dur"):
        lengths = vectors.read_seconds(folder / "reco2dur", only=only)
    unusable = {}
    if journal.exists(folder / "skipped"):
        unusable = dict(line.partition("\t")[::2] for _, line in read_lines(folder / "skipped"))
    copies, notes = read_optional(folder / "reco2copy", only), read_optional(folder / "reco2note", only)
    recorded = read_stretches(folder / "reco2recorded", only) if journal.exists(folder / "reco2recorded") else {}
    measured, measures = read_quality(folder, wanted)
    quality = dict(zip(measured, map(Quality._make, measures.tolist()), strict=True))
    channels = _read_channels(folder / CHANNELS, wanted)
    by_side = [vectors.read_all(vector_table(folder, name), dim, wanted) for name in subfolders]

    def side(recording: str, name: str) -> Side:
        if seconds is not None and name not in seconds:
            raise InputError(f"{folder / 'side2dur'}: no line for {name}")
        # With a segments file, a call is an utterance while its turns belong to the recording around it.
        source, own_turns = turns.get(name, (recording, []))
        vector = np.concatenate([np.empty(0, np.float32), *(table[name] for table in by_side)])
        about = copies.get(recording, ""), quality.get(name), channels.get(name)
        return Side(name, source, vector, seconds[name] if seconds else inf, own_turns, *about)

    usable = {}
    for recording, names in sorted(reco2side.items()):
        if len(set(names)) < len(names):
            raise InputError(f"{folder / 'reco2side'}, key {recording}: a side is listed twice")
        # Judging a call by some of its sides could miss the very speaker who is looked for.
        lacking = [name for name in names if any(name not in table for table in by_side)]
        if lacking or not names:
            unusable.setdefault(recording, f"side {lacking[0]} has no vector" if lacking else "it has no sides")
            continue
        sides = [side(recording, name) for name in sorted(names, key=lambda name: (len(name), name))]
        note, left_out = notes.get(recording, ""), recorded.get(recording, ())
        usable[recording] = Call(recording, lengths.get(recording, inf), sides, note=note, recorded=left_out)
    return SidesDir(folder, usable, unusable)


def read_quality(folder: Path, sides: Container[str] | None = None) -> tuple[list[str], Array]:
    """Return the names of all the sides that have a quality, or of some, and their measures (n, 5)."""
    path, only, size = folder / QUALITY, None if sides is None else Only(sides), len(Quality._fields)
    if not (lines := list(read_keyed_lines(path, only=only)) if journal.exists(path) else []):
        return [], np.empty((0, size))
    with suppress(ValueError):
        if (measures := np.loadtxt([rest for *_, rest in lines], ndmin=2)).shape[1] == size:
            return [side for _, side, _ in lines], measures
    for number, _, rest in lines:
        if len([parse_number(field, path, number) for field in rest.split()]) != size:
            break
    raise InputError(f"{path}, line {number}: expected a side, then its {', '.join(Quality._fields)}")


def read_reco2side(folder: Path, only: Only | None = None) -> dict[str, list[str]]:
    """Return the sides of each call. In a plain Kaldi directory of vectors, each key is a call with one side."""
    if not any(journal.exists(folder / name) for name in ("reco2side", "side2dur")):
        script = vectors.find_script(folder).removeprefix("scp:")
        return {key: [key] for _, key, _ in read_keyed_lines(script, only=only)}
    return {key: rest.split() for _, key, rest in read_keyed_lines(folder / "reco2side", allow_bare=True, only=only)}


def read_optional(path: Path, only: Only | None = None) -> dict[str, str]:
    return {key: rest for _, key, rest in read_keyed_lines(path, only=only)} if journal.exists(path) else {}


def vector_table(folder: Path, subfolder: str) -> str:
    """Ours are read from the archive, since the script of a directory that was copied points at the original."""
    archive = folder / subfolder / "ivector.ark"
    if journal.exists(folder / "reco2key") and journal.exists(archive):
        return f"ark:{archive}"
    return vectors.find_script(folder / subfolder, folder)


def _read_channels(path: Path, sides: Container[str] | None) -> dict[str, int]:
    lines = read_keyed_lines(path, only=None if sides is None else Only(sides)) if journal.exists(path) else ()
    return {side: int(parse_number(rest, path, number)) for number, side, rest in lines}


def _read_turns(path: Path, only: Container[str] | None) -> dict[str, tuple[str, list[Turn]]]:
    """Return the recording and the turns of each side."""
    sides: dict[str, tuple[str, list[Turn]]] = {}
    for recording, turns in read_rttm(path, only=only).items():
        for turn in turns:
            source, own = sides.setdefault(turn.speaker, (recording, []))
            if source != recording:
                raise InputError(f"{path}: {turn.speaker} speaks in {source} and {recording}; name speakers by side id")
            own.append(turn)
    return sides


def write_sides(folder: Path, label: str | None, subfolders: Sequence[str], calls: Iterable[Call]) -> int:
    """Write calls, and return how many. Each of the `subfolders` gets an equal part of every vector."""
    count = 0
    with ExitStack() as stack:
        reco2side, reco2dur, reco2note, reco2recorded, reco2copy, side2dur, rttm, side2quality, side2channel = (
            stack.enter_context(open_text_output(folder / name)) for name in (*TABLES, QUALITY, CHANNELS)
        )
        stems = (folder / name / "ivector" for name in subfolders)
        archives = [stack.enter_context(tables.write_arrays(f"ark,scp:{stem}.ark,{stem}.scp")) for stem in stems]
        for call in calls:
            count += 1
            print(call.name, *(side.name for side in call.sides), file=reco2side)
            print(call.name, f"{call.seconds:.3f}", file=reco2dur)
            if call.note:
                print(call.name, call.note, file=reco2note)
            if call.recorded:
                print(call.name, format_regions(call.recorded), file=reco2recorded)
            if call.sides and call.sides[0].original:
                print(call.name, call.sides[0].original, file=reco2copy)
            for side in call.sides:
                print(side.name, f"{side.seconds:.2f}", file=side2dur)
                if side.quality:
                    print(side.name, *(f"{value:.4g}" for value in side.quality), file=side2quality)
                if side.channel is not None:
                    print(side.name, side.channel, file=side2channel)
                rttm.write(format_rttm(side.recording, (turn._replace(speaker=side.name) for turn in side.turns)))
                for archive, part in zip(archives, np.split(side.vector, len(archives)), strict=True):
                    archive.write(side.name, part)
        write_label(folder, label)
    return count
