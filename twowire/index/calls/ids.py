"""Finding a call log's ids inside the names of files and of their folders."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote

from twowire.io.audio.folders import Entry

SHORT_ID = 8  # letters and digits; an id with fewer may be in a name by chance, as an extension or a day
_WORD = re.compile(r"[^\W_]+")
_Place = tuple[str, str]  # the characters just before and after an id


def find_ids(ids: Iterable[str], entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """Return the files of each id: those with all its words in a row in their path, whatever lies between the words.

    Short ids count only between the two characters that most of them stand between, such as brackets.
    """
    wanted = defaultdict[tuple[str, ...], list[str]](list)
    for each in set(ids):
        wanted[tuple(_WORD.findall(_plain(each).removeprefix("call ")))].append(each)  # 3CX writes `Call 123`
    found = defaultdict[_Place | None, dict[str, list[Entry]]](dict)
    lengths = {len(words) for words in wanted} - {0}
    for entry in entries:
        path = f"/{_plain(str(PurePosixPath(entry.name).with_suffix('')))}/"
        words = list(_WORD.finditer(path))
        for run in (words[at : at + length] for length in lengths for at in range(len(words) - length + 1)):
            for each in wanted.get(key := tuple(word[0] for word in run), ()):
                place = (path[run[0].start() - 1], path[run[-1].end()]) if sum(map(len, key)) < SHORT_ID else None
                found[place].setdefault(each, []).append(entry)
    long_ids, (best, second, *_) = found.pop(None, {}), sorted([*found.values(), {}, {}], key=len, reverse=True)
    return long_ids | (best if len(best) > len(second) else {})


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", unquote(text)).casefold()
