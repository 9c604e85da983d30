"""Reading a sides directory: each recording's sides, with their vectors, durations and turns."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from pathlib import Path

from twowire.enrollment.sides import Side
from twowire.errors import InputError
from twowire.io import journal, vectors
from twowire.io.rttm import read_rttm
from twowire.io.text import read_keyed_lines, read_lines
from twowire.storage.verifiers import Verifiers
from twowire.turns import Turn


@dataclass(frozen=True)
class Calls:
    """The sides of each usable recording, by gender and then by recording, and why each other one is not usable."""

    folder: Path
    by_gender: Mapping[str, Mapping[str, list[Side]]]
    unusable: Mapping[str, str]

    @property
    def recordings(self) -> list[str]:
        return list(next(iter(self.by_gender.values())))

    def explain(self, recording: str) -> str:
        """Say why a recording has no sides."""
        return self.unusable.get(recording, f"not in {self.folder / 'reco2side'}")


def read_calls(folder: Path, system: Verifiers, with_turns: bool = False) -> Calls:
    """Read the sides for every gender of a system. side2dur and rttm may be missing."""
    system.require_own(folder)
    reco2side = {key: rest.split() for _, key, rest in read_keyed_lines(folder / "reco2side", allow_bare=True)}
    seconds = vectors.read_seconds(folder / "side2dur") if journal.exists(folder / "side2dur") else None
    turns = _read_turns(folder / "rttm") if with_turns and journal.exists(folder / "rttm") else {}
    unusable = {}
    if journal.exists(folder / "skipped"):
        unusable = dict(line.partition("\t")[::2] for _, line in read_lines(folder / "skipped"))
    table_of = {
        gender: vectors.read_all(vectors.find_script(folder / gender, folder), verifier.cohort.shape[1])
        for gender, verifier in system.by_gender.items()
    }
    by_gender: dict[str, dict[str, list[Side]]] = {gender: {} for gender in table_of}
    for recording, names in sorted(reco2side.items()):
        if len(set(names)) < len(names):
            raise InputError(f"{folder / 'reco2side'}, key {recording}: a side is listed twice")
        # Judging a call by some of its sides could miss the very speaker who is looked for.
        lacking = [name for name in names if any(name not in table for table in table_of.values())]
        if lacking or not names:
            unusable.setdefault(recording, f"side {lacking[0]} has no vector" if lacking else "it has no sides")
            continue
        for name in sorted(names):
            if seconds is not None and name not in seconds:
                raise InputError(f"{folder / 'side2dur'}: no line for {name}")
            # With a segments file, a call is an utterance while its turns belong to the recording around it.
            source, own_turns = turns.get(name, (recording, []))
            for gender, table in table_of.items():
                side = Side(name, source, table[name], seconds[name] if seconds else inf, own_turns)
                by_gender[gender].setdefault(recording, []).append(side)
    return Calls(folder, by_gender, unusable)


def _read_turns(path: Path) -> dict[str, tuple[str, list[Turn]]]:
    """Return the recording and the turns of each side."""
    sides: dict[str, tuple[str, list[Turn]]] = {}
    for recording, turns in read_rttm(path).items():
        for turn in turns:
            source, own = sides.setdefault(turn.speaker, (recording, []))
            if source != recording:
                raise InputError(f"{path}: {turn.speaker} speaks in {source} and {recording}; name speakers by side id")
            own.append(turn)
    return sides


def read_samples(folder: Path, system: Verifiers) -> dict[str, dict[str, Side]]:
    """Read recordings of one speaker each, by gender and then by recording."""
    calls = read_calls(folder, system)
    for recording, sides in next(iter(calls.by_gender.values())).items():
        if len(sides) > 1:
            raise InputError(
                f"{folder}: the sample {recording} has {len(sides)} sides; make samples with "
                "steps/extract_sides.sh --summed false, from recordings of one speaker"
            )
    if not calls.recordings:
        raise InputError(f"{folder}: there is no usable sample in it")
    return {gender: {name: sides[0] for name, sides in own.items()} for gender, own in calls.by_gender.items()}
