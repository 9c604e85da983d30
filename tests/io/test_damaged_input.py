"""Whatever bytes a parser of ours is given, it returns a result or raises an InputError."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from twowire.errors import InputError
from twowire.io import audio
from twowire.io.kaldi import codec, datadir, rttm, specifiers, tables, trials, vectors
from twowire.io.kaldi.segments import read_segments
from twowire.io.kaldi.trial_lists import read_scores, read_trials
from twowire.io.sheets.reading import read_table
from twowire.storage import store

MATRIX = np.arange(30, dtype=np.float32).reshape(10, 3)
OBJECTS = [codec.encode_object(array, binary) for array in (MATRIX[:2], MATRIX[0]) for binary in (True, False)]
OBJECTS += [codec.encode_compressed(MATRIX), codec.encode_compressed(MATRIX[:2]), codec.encode_object(np.int32([1, 2]))]
OBJECTS += [b"\0B\4\2\0\0\0", audio.encode_audio(MATRIX[0], 8000)]
PIECES = [
    *(bytes([byte]) for byte in b'\0\1\4\x7f\xff \t\n\r,;"[]:-#~/019e'),
    b"\xef\xbb\xbf",
    b"\xff" * 4,
    b"9" * 17,
    b"9" * 5000,
]
PIECES += [b"\xff\xff\xff\x7f", "²".encode(), "\x85".encode(), b"nan", b"1e999"]
EDITS = st.lists(st.tuples(st.integers(0, 400), st.integers(0, 5), st.sampled_from([b"", *PIECES])), max_size=4)

ARCHIVE_READERS = [
    lambda path: list(tables.read_matrices(f"ark:{path}")),
    lambda path: dict(tables.lookup_vectors(f"ark:{path}")),
    lambda path: vectors.read_counts(f"ark:{path}"),
    lambda path: list(audio.read_recordings(f"ark:{path}", 8000)),
]
LISTS = {
    "u r 0.5 2\nv r 2 -1 1\n": read_segments,
    "utt;reco;end;start\nu;r;2;0,5\nv;r;-1;2\n": read_segments,
    "model,call,label\nm,a,target\nm,b,0\n": lambda path: list(read_trials(path, {"m"}, {"a"})),
    "1 a/b.wav c.wav\n0 a/b.wav d.wav\n": lambda path: list(trials.read_blocks(path, ["a-b"], ["c"])),
    "m a 0.5\nm b -1e3\n": lambda path: list(read_scores(path)),
    '"utt","spk"\n"u","s"\n': tables.read_map,
    "s f\nt male\n": datadir.read_genders,
    "u 1.5\nv 2\n": vectors.read_seconds,
    "r 1 0 5\n": rttm.read_uem,
    "SPEAKER r 1 0 1.5 <NA> <NA> a <NA> <NA>\n": rttm.read_rttm,
    "a a.wav[1]\nb ~/b.ark:12[0:1]\n": lambda path: list(specifiers.read_script(path)),
    "a ARK:2[0:1,1:2]\n": lambda path: list(tables.read_matrices(f"scp:{path}")),
    'file;note\na.wav;"x;\ny"\n': lambda path: list(read_table(path, "file")),
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("damaged")
    (folder / "ARK").write_bytes(b"a " + OBJECTS[0])
    return folder / "input"


def edit(data, edits):
    for place, length, piece in edits:
        place %= len(data) + 1
        data = data[:place] + piece + data[place + length :]
    return data


@settings(max_examples=300)
@given(st.lists(st.sampled_from(OBJECTS), min_size=1, max_size=2), EDITS)
def test_archives(path, objects, edits):
    path.write_bytes(edit(b"".join(b"k%d %s" % each for each in enumerate(objects)), edits))
    for read in ARCHIVE_READERS:
        try:
            read(path)
        except InputError as error:
            assert str(error).startswith(str(path))


@settings(max_examples=600)
@given(st.sampled_from(list(LISTS)), EDITS)
def test_lists(path, sample, edits):
    path.write_bytes(edit(sample.encode(), edits))
    try:
        LISTS[sample](path)
    except InputError as error:
        assert str(error).startswith(str(path))


@settings(max_examples=300)
@given(EDITS, st.sampled_from([b"", b"[" * 5000]))
def test_a_stored_model_opens_as_it_was_saved_or_not_at_all(path, edits, nesting):
    store.save(path, "kind", {"matrix": MATRIX, "count": np.array(3)}, rate=8000)
    path.write_bytes(edit(path.read_bytes().replace(b"8000", nesting + b"8000"), edits))
    with suppress(InputError):
        stored = store.load(path, "kind")
        assert stored.meta == {"rate": 8000} and np.array_equal(stored.arrays["matrix"], MATRIX)
