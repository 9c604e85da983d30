import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from twowire.errors import InputError
from twowire.io import text
from twowire.io.kaldi import rttm, specifiers, tables, trials
from twowire.io.kaldi.ids import to_key
from twowire.io.kaldi.keys import read_labelled_scores
from twowire.io.kaldi.segments import read_segments
from twowire.io.kaldi.trial_lists import read_trials
from twowire.io.sheets.reading import read_table
from twowire.turns import Turn

READERS = {
    "wav.scp": (lambda path: sorted(specifiers.read_script(path)), "zoë /a.wav\nb /c.wav[1]\n"),
    "model2reco": (tables.read_tokens, "m1 a b\nmö a c\n"),
    "segments": (read_segments, "u r 0.5 2\nv r 2 -1\n"),
    "trials": (lambda path: sorted(trial[1:] for trial in read_trials(path)), "m a target\nm b nontarget\n"),
    "rttm": (rttm.read_rttm, "SPEAKER r 1 0 1.5 <NA> <NA> a <NA> <NA>\nSPEAKER r 1 2 1 <NA> <NA> b <NA> <NA>\n"),
}
HABITS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "marks": lambda text: "".join("\ufeff" + line for line in text.splitlines(True)),
    "tabs": lambda text: text.replace(" ", "\t"),
    "padding": lambda text: "\n  " + text.replace("\n", " \n\n"),
    "no last newline": str.rstrip,
    "unsorted": lambda text: "".join(reversed(text.splitlines(True))),
    "comment": lambda text: "# made by hand\n" + text,
}


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "list").write_bytes(text.encode(encoding))
        return tmp_path / "list"

    return save


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("kind", READERS)
def test_files_as_people_save_them_give_the_clean_result(saved, kind, habit):
    read, text = READERS[kind]
    clean = read(saved(text))
    assert clean and read(saved(HABITS[habit](text))) == clean


HEADERS = {
    "wav.scp": "Recording_ID file_path",
    "model2reco": "model calls",
    "segments": "utterance recording start_time end(s)",
    "trials": "modelid test label",
}
SHEETS = {
    "commas": lambda text: text.replace(" ", ","),
    "commas and blanks": lambda text: text.replace(" ", ", "),
    "tabs": lambda text: text.replace(" ", "\t"),
    "blanks": str,
    "semicolons": lambda text: text.replace(" ", ";").replace("0.5", "0,5"),
    "quotes": lambda text: "".join('"' + line.replace(" ", '","') + '"\n' for line in text.splitlines()),
    "empty cells": lambda text: text.replace(" ", ";").replace("\n", ";;\r\n;;;;\r\n"),
}


@pytest.mark.parametrize("sheet", SHEETS)
@pytest.mark.parametrize("kind", HEADERS)
def test_lists_from_spreadsheets_give_the_clean_result(saved, kind, sheet):
    read, text = READERS[kind]
    clean = read(saved(text))
    assert read(saved(SHEETS[sheet](text))) == read(saved(SHEETS[sheet](f"{HEADERS[kind]}\n{text}"))) == clean


def test_a_header_says_which_column_is_which(saved, tmp_path):
    path = saved("sep=;\nTrials of May;;;\nLabel;Notes;Call ID;Model ID\n1;a b;x;m\n0;;y;m\n")
    assert [trial[1:] for trial in read_trials(path)] == [("m", "x", True), ("m", "y", False)]
    assert tables.read_map(saved("speaker\tutterance\ns\tu\n").rename(tmp_path / "utt2spk")) == {"u": "s"}
    assert read_segments(saved("file,utt,end,start,take\nr,u,2,1,1\n")) == {"u": ("r", 1, 2, None)}
    script = saved('key,path\na,/my calls/a.wav\nb,"/b,c.wav"\n')
    assert [entry.place for entry in specifiers.read_script(script)] == ["/my calls/a.wav", "/b,c.wav"]


@settings(max_examples=300)
@given(
    st.lists(st.lists(st.sampled_from([*'a ,;"#=', "call", "target"]), min_size=1, max_size=5), min_size=1, max_size=3)
)
def test_no_list_of_keys_made_from_file_names_is_taken_for_a_spreadsheet(tmp_path_factory, names):
    path, names = tmp_path_factory.getbasetemp() / "utt2spk", ["".join(name) for name in names]
    for value in (to_key, "/calls/{}.wav".format, lambda _: "target"):
        rows = {to_key(name): value(name) for name in names}
        tables.write_tokens(path, rows)
        assert {key: rest for _, key, rest in text.read_keyed_lines(path)} == rows


def test_voxceleb_trials_name_keys_or_the_files_behind_them(saved, tmp_path):
    path = saved("1 id1/v/1.wav id1/w/2.wav\n0 id1/v/1.wav id2/x/1.wav\n")
    assert next(read_trials(path))[1:] == ("id1/v/1.wav", "id1/w/2.wav", True)
    (block,) = trials.read_blocks(path, ["id1-v-1"], ["id2/x/1.wav", "id1-w-2"])
    (tmp_path / "scores").write_bytes(trials.format_scores(block, block.columns * 2.0))
    assert (tmp_path / "scores").read_text() == "id1-v-1 id1-w-2 2.000000\nid1-v-1 id2/x/1.wav 0.000000\n"
    assert [each.tolist() for each in read_labelled_scores(path, tmp_path / "scores")] == [[2], [0]]
    assert [trial[1:] for trial in read_trials(saved("1 a target\n0 a 0\n"))] == [
        ("1", "a", True),
        ("0", "a", False),
    ]


@pytest.mark.parametrize("mark", ",;\t")
def test_a_table_is_read_by_its_headings(saved, mark):
    path = saved(
        '\ufeffCalls, May\r\n\r\nAgent|FILENAME|Note\r\nZoë| a.wav|"x|\r\ny"\r\n||\r\nAl|b.wav\r\n'.replace("|", mark)
    )
    assert list(read_table(path, "file|filename")) == [
        (5, {"Agent": "Zoë", "file": "a.wav", "Note": f"x{mark}\ny"}),
        (7, {"Agent": "Al", "file": "b.wav", "Note": ""}),
    ]
    with pytest.raises(InputError, match="list: expected a header row with file and person"):
        list(read_table(path, "file|filename", "person"))
    with pytest.raises(InputError, match="line 2 has more cells than headings"):
        list(read_table(saved(f"file{mark}name\na{mark}Smith{mark} J\n"), "file"))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_other_encodings_are_named_not_guessed(saved, encoding):
    with pytest.raises(InputError, match="save it as UTF-8"):
        tables.read_tokens(saved("zoë a\n", encoding))


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("segments", "u r 0,5 2\n", "line 1: .*with a point"),
        ("segments", "u r 0 1\nv r 3 2\n", "line 2: .*from 3 to 2"),
        ("segments", "u r 0 nan\n", "not a finite number"),
        ("model2reco", "m|a|b\n", "nothing follows the key"),
        ("trials", "m,a,target\nm,my call,target\n", "line 2: 'my call' holds a blank"),
        ("trials", "m,a,target\nm,,target\n", "line 2: field 2 is empty"),
        ("trials", "Modell;Anruf;Antwort\nm;a;target\n", "line 1: .* a header, delete it"),
        ("trials", "1 a b\n" * 30 + "m a target\n", "line 31: expected `1|0 model test`"),
        ("segments", "utt,reco,start,duration\nu,r,1,2\n", "line 2: expected `utterance recording start end"),
        ("trials", "m a maybe\n", "neither target nor nontarget"),
        ("rttm", "SPEAKER r 1 0 1 <NA> <NA> Speaker 1 <NA> <NA>\n", "8 to 10 fields"),
        ("rttm", "SPEAKER r 1 0 1 <NA> <NA> Speaker 2 <NA>\n", "names hold no blanks"),
        ("rttm", "SPEAKER r 1 0 -1 <NA> <NA> a\n", "negative"),
        ("rttm", "u r 0 1\n", "not an RTTM record type"),
    ],
)
def test_ambiguous_lines_are_refused_with_the_cause(saved, kind, text, message):
    with pytest.raises(InputError, match=message):
        READERS[kind][0](saved(text))


def test_rttm_from_other_tools(saved):
    text = """;; a comment
        SPKR-INFO r 1 <NA> <NA> <NA> unknown a <NA>
        SPEAKER r 1 0 5 <NA> <NA> a <NA>
        SPEAKER r 1 1 1 <NA> <NA> a 0.9 <NA>
        speaker r 0 3 1 <NA> <NA> b
        LEXEME r 1 3 0.2 hello lex b <NA>
        SPEAKER r 1 4 2 <NA> <NA> a <NA> <NA> ;; overlaps the first
        SPEAKER r 1 9 0 <NA> <NA> c <NA> <NA>"""
    turns = rttm.read_rttm(saved(text))
    assert turns == {"r": [Turn(0, 6, "a"), Turn(3, 4, "b")]}
    assert rttm.read_rttm(saved(rttm.format_rttm("r", turns["r"]))) == turns
