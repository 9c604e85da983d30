"""Kaldi data directories, as tables of text that can be filtered and written again."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from twowire.errors import InputError
from twowire.io import journal, ownership
from twowire.io.kaldi import tables
from twowire.io.kaldi.segments import format_segment, read_segments
from twowire.io.kaldi.specifiers import read_script
from twowire.io.log import warn
from twowire.io.text import read_keyed_lines

Level = Literal["recording", "utterance", "speaker", "model"]
Table = dict[str, str]

LEVELS: dict[str, Level] = {
    **dict.fromkeys(("wav.scp", "reco2num_spk", "reco2dur", "reco2file_and_channel", "reco2regions"), "recording"),
    **dict.fromkeys(("segments", "utt2spk", "feats.scp", "vad.scp", "text"), "utterance"),
    **dict.fromkeys(("utt2dur", "utt2num_frames", "utt2session", "utt2uniq", "utt2speed", "utt2lang"), "utterance"),
    **dict.fromkeys(("spk2gender", "cmvn.scp"), "speaker"),
    **dict.fromkeys(("model2reco", "model2gender"), "model"),
}
FEATURE_TABLES = ("feats.scp", "vad.scp", "utt2num_frames", "cmvn.scp")


@dataclass
class DataDir:
    """Tables by file name, each from key to the rest of the line. spk2utt is derived from utt2spk when writing."""

    tables: dict[str, Table]

    @property
    def utterances(self) -> Table:
        """Each utterance's recording."""
        if "segments" in self.tables:
            return {key: rest.split()[0] for key, rest in self.tables["segments"].items()}
        return {key: key for key in self.tables["wav.scp"]}

    @property
    def speakers(self) -> Table:
        """Each utterance's speaker. One that has no label is its own speaker."""
        labels = self.tables.get("utt2spk", {})
        return {key: labels.get(key, key) for key in self.utterances}

    def calls(self, summed: bool) -> Collection[str]:
        """What model2reco and trials may name: whole recordings if they are summed, and otherwise utterances."""
        return self.keys("recording" if summed else "utterance")

    def keys(self, level: Level) -> Collection[str]:
        if level == "model":
            return {*self.tables.get("model2reco", ()), *self.speakers.values()}
        if level == "utterance":
            return self.utterances
        return set((self.utterances if level == "recording" else self.speakers).values())

    def subset(self, utterances: Collection[str]) -> "DataDir":
        """Keep these utterances, with their recordings and speakers."""
        anchor = "segments" if "segments" in self.tables else "wav.scp"
        chosen = DataDir(self.tables | {anchor: _only(self.tables[anchor], set(utterances))})
        keys = {level: chosen.keys(level) for level in set(LEVELS.values())}
        return DataDir({name: _only(table, keys[LEVELS[name]]) for name, table in self.tables.items()})

    def write(self, folder: Path) -> None:
        """Write sorted tables, and remove those of an earlier directory there that this one lacks."""
        everything = self.tables | {"utt2spk": self.speakers}
        for name, table in everything.items():
            tables.write_tokens(folder / name, table)
        tables.write_tokens(folder / "spk2utt", group(self.speakers))
        for name in LEVELS.keys() - everything.keys():
            ownership.remove_stale(folder / name)

    def split(self, count: int) -> list["DataDir"]:
        """Share out whole recordings, in order. A part may be empty."""
        by_recording = sorted(group(self.utterances).items())
        parts: list[list[str]] = [[] for _ in range(count)]
        for index, (_, utterances) in enumerate(by_recording):
            parts[index * count // len(by_recording)] += utterances
        return [self.subset(part) for part in parts]


def group(table: Table) -> dict[str, list[str]]:
    """Invert a table, as from utt2spk to spk2utt."""
    groups = defaultdict(list)
    for key in sorted(table):
        groups[table[key]].append(key)
    return groups


def _only(table: Table, keys: Collection[str]) -> Table:
    return {key: rest for key, rest in table.items() if key in keys}


def _read_table(path: Path) -> Table:
    if path.suffix == ".scp":
        return {entry.key: entry.location for entry in read_script(path)}
    if path.name == "segments":
        return {key: format_segment(segment) for key, segment in read_segments(path).items()}
    if path.name.endswith("2gender"):
        return read_genders(path)
    if path.name in ("utt2spk", "reco2num_spk"):
        return tables.read_map(path)
    return {key: " ".join(rest.split()) for _, key, rest in read_keyed_lines(path, allow_bare=path.name == "text")}


def read_genders(path: Path) -> Table:
    genders = {}
    for number, key, word in read_keyed_lines(path):
        if word.lower() not in ("f", "m", "female", "male"):
            raise InputError(f"{path}, line {number}: the gender '{word}' is neither f nor m")
        genders[key] = word[0].lower()
    return genders


def read(folder: Path, leave: Iterable[str] = ()) -> DataDir:
    """Read the tables that are there, except those named in `leave`. Only wav.scp is required."""
    if not journal.exists(folder / "wav.scp"):
        raise InputError(f"{folder}: no wav.scp; utils/make_data_dir.sh makes one from a folder of audio")
    names = [name for name in LEVELS if name not in leave and journal.exists(folder / name)]
    data = DataDir({name: _read_table(folder / name) for name in names})
    if "utt2spk" not in data.tables and journal.exists(folder / "spk2utt"):
        spk2utt = tables.read_tokens(folder / "spk2utt")
        data.tables["utt2spk"] = {key: speaker for speaker in sorted(spk2utt) for key in spk2utt[speaker]}
    if not data.utterances:
        raise InputError(f"{folder}: {'segments' if 'segments' in data.tables else 'wav.scp'} is empty")
    if "utt2spk" in data.tables and (unlabelled := data.utterances.keys() - data.tables["utt2spk"].keys()):
        warn(f"{folder}: no speaker for {len(unlabelled)} utterances, such as {min(unlabelled)}; each is its own")
    return data
