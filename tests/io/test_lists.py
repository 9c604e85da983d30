import pytest

from twowire.errors import InputError
from twowire.io import lists, rttm, specifiers, tables
from twowire.turns import Turn

READERS = {
    "wav.scp": (lambda path: sorted(specifiers.read_script(path)), "zoë /a.wav\nb /c.wav[1]\n"),
    "model2reco": (tables.read_tokens, "m1 a b\nmö a c\n"),
    "segments": (lists.read_segments, "u r 0.5 2\nv r 2 -1\n"),
    "trials": (lambda path: sorted(trial[1:] for trial in lists.read_trials(path)), "m a target\nm b nontarget\n"),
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
        ("model2reco", "m,a,b\n", "separate fields with spaces"),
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
