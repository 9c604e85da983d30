import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from twowire.errors import InputError
from twowire.io.kaldi import columns, trials
from twowire.io.kaldi.keys import read_labelled_scores
from twowire.io.kaldi.trial_lists import TRIAL_COLUMNS, read_scores, read_trials
from twowire.io.kaldi.words import decode
from twowire.io.text import read_rows

PIECES = [
    "a b\n",
    "é %s\n",
    "a\tb  target\r\n",
    "c d nontarget\n",
    "\n",
    "# x\n",
    "#1 b\n",
    "\ufeff",
    "a",
    " ",
    "\0",
    "Target",
    "1 a b\n",
    "a,b\n",
    "a\t\tb\n",
    "a\tb\t0\n",
    "model test\n",
]
HEADS = ["", "", "m t\n", "0 m t\n", "m,t\n", "test\tmodel\tlabel\nt\tm\t1\n"]


def outcome(read):
    try:
        return read()
    except InputError as error:
        return str(error)


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=8), st.sampled_from([1, 9, 1000]), st.sampled_from(HEADS))
def test_blocks_hold_what_the_line_reader_finds(tmp_path_factory, pieces, size, head):
    path = tmp_path_factory.getbasetemp() / "trials"
    path.write_bytes("".join([head, *head.splitlines(True)[-1:] * columns._HEAD_LINES, *pieces]).encode())

    def in_blocks():
        for lines, fields, _ in columns.read_columns(path, TRIAL_COLUMNS):
            for line, *row in zip(lines.tolist(), *map(decode, fields), strict=True):
                yield line, [field for field in row if field]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(columns, "BLOCK_CHARACTERS", size)
        blocks = outcome(lambda: list(in_blocks()))
    assert blocks == outcome(lambda: [(line, row[:4]) for line, row in read_rows(path, TRIAL_COLUMNS)])


KEYS = {
    "Kaldi": "1001 x/a target\n1001 x/b nontarget\n",
    "VoxCeleb": "1 1001 x/a\n0 1001 x/b\n",
    "SRE18": "modelid\tsegmentid\tside\ttargettype\tgender\n"
    "1001\tx/a\ta\ttarget\tmale\n1001\tx/b\ta\tnontarget\tmale\n",
    "SRE18 without its header": "1001 x/a a target male\n1001 x/b a nontarget male\n",
}
SCORES = {
    "Kaldi": "1001 x/b -2\n1001 x/a 0.5\n",
    "number first": "0.5 1001 x/a\n-2 1001 x/b\n",
    "SRE18": "modelid\tsegmentid\tside\tLLR\n1001\tx/a\ta\t0.5\n1001\tx/b\ta\t-2\n",
    "SRE18 without its header": "1001 x/a a 0.5\n1001 x/b a -2\n",
    "keys": "1001 x-a 0.5\n1001 x-b -2\n",
}


@pytest.mark.parametrize("scores", SCORES)
@pytest.mark.parametrize("key", KEYS)
def test_any_layout_of_key_goes_with_any_layout_of_scores(tmp_path, key, scores):
    (tmp_path / "key").write_text(KEYS[key])
    (tmp_path / "scores").write_text(SCORES[scores])
    assert [each.tolist() for each in read_labelled_scores(tmp_path / "key", tmp_path / "scores")] == [[0.5], [-2]]


def test_ids_that_are_numbers_are_not_taken_for_scores(tmp_path):
    for text in "7 8 0.5\n7 9 -2\n", "0.5 7 8\n-2 7 9\n":
        (tmp_path / "scores").write_text(text)
        assert list(read_scores(tmp_path / "scores")) == [("7", "8", 0.5), ("7", "9", -2)]


def test_nist_s_trials_need_no_label_but_must_be_of_side_a(tmp_path):
    (path := tmp_path / "trials").write_text("modelid\tsegmentid\tside\nm\tx.sph\ta\n")
    assert list(read_trials(path, {"m"}, {"x"})) == [(2, "m", "x", None)]
    path.write_text(KEYS["SRE18"].replace("x/b\ta", "x/b\tb"))
    with pytest.raises(InputError, match="line 3: the side is not `a`"):
        list(read_trials(path))


def test_unknown_keys_are_reported_and_the_rest_keep_their_order(tmp_path, caplog):
    (tmp_path / "trials").write_text("b y\nq y\na x\na q\n")
    (block,) = trials.read_blocks(tmp_path / "trials", ["a", "b"], ["x", "y"])
    assert trials.format_scores(block, block.rows + block.columns / 2) == b"b y 1.500000\na x 0.000000\n"
    assert caplog.messages == ["Skipped q y: model q is not enrolled", "Skipped a q: test q: no vector"]
    with pytest.raises(InputError, match="no trial can be scored"):
        list(trials.read_blocks(tmp_path / "trials", ["x"], ["a"]))


@given(st.lists(st.floats(-1e30, 1e30) | st.sampled_from([0.9999996, -0.25, -12.0000004]), min_size=1))
def test_written_scores_read_back(scores):
    keys, places = trials.encode(["é" * (1 + n % 3) for n in range(len(scores))]), np.arange(len(scores))
    text = trials.format_scores(trials.TrialBlock(keys, keys[::-1], places, places), np.array(scores))
    models, tests, values = zip(*(line.split(b" ") for line in text.splitlines()), strict=True)
    assert list(models) == list(tests[::-1]) == keys.tolist()
    assert list(map(float, values)) == pytest.approx(scores, abs=5.1e-7, rel=1e-12)
