"""Tables of speaker vectors read whole, their labels, and Kaldi's tables of counts."""

import mmap
import os
import struct
from collections.abc import Container, Iterable, Mapping
from pathlib import Path

import numpy as np

from twowire.backend.labelled import Labelled
from twowire.errors import InputError, blame
from twowire.io import journal
from twowire.io.kaldi import archives, codec, datadir, tables
from twowire.io.kaldi.specifiers import ScriptEntry, parse_rspecifier
from twowire.io.log import skip
from twowire.io.places import BinaryFile, Place, open_file, open_input
from twowire.io.text import Only, parse_number, read_keyed_lines
from twowire.types import Array

SCRIPT_NAMES = ("ivector.scp", "xvector.scp")


def read_all(rspecifier: str, dim: int | None = None, only: Container[str] | None = None) -> dict[str, Array]:
    """Return every vector, or `only` some, by its key. All must have `dim` dimensions, or as many as the first."""
    return dict(zip(*read_stacked(rspecifier, dim, only), strict=True))


def read_stacked(
    rspecifier: str, dim: int | None = None, only: Container[str] | None = None
) -> tuple[list[str], Array]:
    """As `read_all`, as the keys and a float32 matrix (N, D)."""
    is_script, place, _ = parse_rspecifier(rspecifier)
    if not is_script and os.path.isfile(place) and os.path.getsize(place):
        with open_file(Path(place)) as file:
            found = codec.read_uniform_vectors(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), only)
        if found and dim in (None, found[1].shape[1]) and np.isfinite(found[1]).all():
            return found
    vectors = {}
    for key, vector in tables.read_vectors(rspecifier):
        if not len(vector):
            raise InputError(f"{rspecifier}, key {key}: the vector is empty")
        dim = dim or len(vector)
        if len(vector) != dim:
            raise InputError(f"{rspecifier}, key {key}: the vector has {len(vector)} dimensions, not {dim}")
        vectors[key] = vector
    if not vectors:
        raise InputError(f"{rspecifier}: there are no vectors in it")
    keys = [key for key in vectors if only is None or key in only]
    return keys, np.array([vectors[key] for key in keys], np.float32).reshape(len(keys), dim or 0)


def stack(vectors: Iterable[Array]) -> Array:
    """Return vectors as the rows of a float64 matrix."""
    return np.array(list(vectors), dtype=np.float64)


def find_script(*folders: Path) -> str:
    """Return the rspecifier of the first ivector.scp or xvector.scp in these folders."""
    for path in (folder / name for folder in folders for name in SCRIPT_NAMES):
        if journal.exists(path):
            return f"scp:{path}"
    raise InputError(f"{folders[0]}: no {' or '.join(SCRIPT_NAMES)}")


def group(vectors: Mapping[str, Array], spk2utt: Mapping[str, Iterable[str]]) -> dict[str, Array]:
    """Return the vectors (R, D) of each speaker that has any, reporting the utterances that have none."""
    groups = {}
    for speaker, keys in spk2utt.items():
        for key in keys:
            if key not in vectors:
                skip(key, "no vector")
        if own := [vectors[key] for key in sorted(set(keys)) if key in vectors]:
            groups[speaker] = stack(own)
    return groups


def read_groups(groups: Mapping[str, list[str]], rspecifier: str, dim: int) -> dict[str, Array]:
    """Return the vectors (sides, D) of each call or model. One that lacks any is left out: it could be the target's."""
    table, found = read_all(rspecifier, dim, {side for sides in groups.values() for side in sides}), {}
    for key, sides in groups.items():
        if len(set(sides)) < len(sides):
            raise InputError(f"key {key}: a side is listed twice")
        if lacking := [side for side in sides if side not in table]:
            skip(key, f"side {lacking[0]} has no vector")
        else:
            found[key] = stack(table[side] for side in sides)
    if not found:
        raise InputError(f"{rspecifier}: no call or model has a vector for each of its sides in it")
    return found


def labelled_keys(vectors: Mapping[str, Array], utt2spk: Mapping[str, str]) -> list[str]:
    """Return the keys of the vectors that have a speaker, sorted, and report the others."""
    if not (keys := sorted(vectors.keys() & utt2spk.keys())):
        raise InputError(f"none of the vectors, such as {min(vectors)}, has a speaker in utt2spk")
    for key in sorted(vectors.keys() - utt2spk.keys()):
        skip(key, "no speaker in utt2spk")
    return keys


def read_seconds(place: Place, noun: str = "duration", only: Only | None = None) -> dict[str, float]:
    """Read lines of `key seconds`, or of another quantity that must be positive."""
    seconds = {}
    for number, key, rest in read_keyed_lines(place, only=only):
        seconds[key] = parse_number(rest, place, number)
        if seconds[key] <= 0:
            raise InputError(f"{place}, line {number}: a {noun} must be above 0")
    return seconds


def read_labelled(vector_dir: Path, dim: int | None = None, data_dir: Path | None = None) -> Labelled:
    """Read ivector.scp and utt2spk, with utt2session, utt2uniq, utt2dur, utt2speed and spk2gender if present.

    The labels lie beside the vectors, unless a `data_dir` is given.
    """
    folder = data_dir or vector_dir
    vectors, utt2spk = read_all(find_script(vector_dir), dim), tables.read_map(folder / "utt2spk")
    keys = labelled_keys(vectors, utt2spk)
    speakers = [utt2spk[key] for key in keys]

    def column(name: str, table: Mapping[str, object], wanted: list[str]) -> Array:
        if missing := [key for key in wanted if key not in table]:
            raise InputError(f"{folder / name}: no line for {missing[0]}")
        return np.array([table[key] for key in wanted])

    def has(name: str) -> bool:
        return journal.exists(folder / name)

    originals = column("utt2uniq", tables.read_map(folder / "utt2uniq"), keys) if has("utt2uniq") else np.array(keys)
    sessions, genders, seconds = originals, np.full(len(keys), ""), np.full(len(keys), np.inf)
    if has("utt2session"):
        sessions = column("utt2session", tables.read_map(folder / "utt2session"), keys)
    if has("spk2gender"):
        genders = column("spk2gender", datadir.read_genders(folder / "spk2gender"), speakers)
    if has("utt2dur"):
        seconds = column("utt2dur", read_seconds(folder / "utt2dur"), keys)
    speeds = column("utt2speed", read_seconds(folder / "utt2speed", "speed"), keys) if has("utt2speed") else None
    matrix = stack(vectors[key] for key in keys)
    return Labelled(matrix, np.array(speakers), sessions, originals, genders, seconds, speeds)


class _Counts(archives.Decoder[int]):
    def from_stream(self, stream: BinaryFile) -> int:
        if codec.read_binary_mark(stream):
            width, count = struct.unpack("<bi", codec.read_exactly(stream, 5))
        else:
            text = stream.readline().strip()
            width, count = 4, int(text) if text.isdigit() and len(text) < 10 else 0
        if width != 4 or count < 1:
            raise InputError("expected a count above 0")
        return int(count)

    def from_entry(self, entry: ScriptEntry) -> int:
        with blame(entry.place), open_input(entry.place) as stream:
            archives.refuse_archive(stream, rb"\0B|\d")
            return self.from_stream(stream)


def read_counts(rspecifier: str) -> dict[str, int]:
    """Read a table such as Kaldi's num_utts.ark, binary or text."""
    return dict(archives.read(rspecifier, _Counts()))


def write_counts(wspecifier: str) -> archives.Writer[int]:
    def encode(count: int, binary: bool) -> bytes:
        return codec.BINARY_MARK + struct.pack("<bi", 4, count) if binary else f"{count} \n".encode()

    return archives.Writer(wspecifier, encode)
