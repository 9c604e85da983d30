from hypothesis import given
from hypothesis import strategies as st

from twowire.io.kaldi.words import Vocabulary, decode, encode, split_columns

WORDS = st.text("abé", min_size=1, max_size=20)


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=10), st.sampled_from([" ", "\t", "  \t"]))
def test_columns_hold_the_words_of_any_length(rows, blank):
    columns = split_columns("".join(f"{first}{blank}{second}\n" for first, second in rows), [0, 1])
    assert list(zip(*map(decode, columns), strict=True)) == rows


@given(st.text("ab \t\n\x1c\x01\xa0", max_size=16))
def test_what_is_split_is_split_as_python_does(text):
    if columns := split_columns(text + "\n", range(8)):
        rows = zip(*map(decode, columns), strict=True)
        assert [list(filter(None, row)) for row in rows] == [line.split() for line in text.split("\n")]


def test_words_are_not_borrowed_from_the_next_line():
    assert split_columns("a b c\nd\n", [0]) is None
    assert split_columns("a\nb c d\n", [0]) is None


@given(st.lists(WORDS, unique=True, max_size=10), st.lists(WORDS, min_size=1, max_size=10))
def test_names_are_found_whatever_the_padding(keys, others):
    names = [*others, *keys[:3], *(key + "a" for key in keys)]
    expected = [keys.index(name) if name in keys else -1 for name in names]
    assert Vocabulary(keys).find(encode(names)).tolist() == expected
