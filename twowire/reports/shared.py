"""A few hits of one person as a single page, for someone who is to see nothing else. It has no script."""

import html
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from twowire.errors import InputError
from twowire.io import privacy
from twowire.io.places import write_text
from twowire.reports.pages import TEMPLATES, render_page
from twowire.reports.playback import Playback
from twowire.reports.review import Speaking
from twowire.reports.wording import call_problem, chance_in_words, percent

CLIP_SECONDS = 15
_SIGN = b'<meta name="twowire-calls"'


class Hit(NamedTuple):
    """The `probability` is the sound's, and the `mark` the analyst's. The page may tell the call's `facts`."""

    speaking: Speaking
    probability: float
    mark: str
    known: Speaking | None = None
    facts: Mapping[str, str] = {}


def write_shared(path: Path, person: str, hits: Sequence[Hit], made_by: str) -> None:
    if path.exists() and not (path.is_file() and _SIGN in path.read_bytes()):
        raise InputError(f"{path}: would be overwritten, but is not a page of shared hits; name another file")
    playback = Playback(path.parent, 0)

    def clip(speaking: Speaking) -> bytes:
        if not (sound := playback.clip(*speaking, CLIP_SECONDS)):
            raise InputError(
                f"{speaking.recording.name}: its audio has been moved, changed or deleted since it was indexed"
            )
        return sound

    shown = [
        hit._asdict()
        | {"name": Path(recording.name).name, "problem": call_problem(recording.call)}
        | {"words": chance_in_words(hit.probability), "percent": percent(hit.probability)}
        | {"clip": clip(hit.speaking), "known_clip": hit.known and clip(hit.known)}
        | {"known_name": hit.known and Path(hit.known.recording.name).name}
        for hit in hits
        for recording in [hit.speaking.recording]
    ]
    keys = sorted({each.recording.call.name for hit in hits for each in (hit.speaking, hit.known) if each})
    with privacy.private_files():
        values = {"person": person, "hits": shown, "keys": " ".join(keys), "made_by": made_by}
        write_text(path, render_page(TEMPLATES / "shared.html", **values))


def holds_any(path: Path, keys: set[str], people: Collection[str]) -> bool:
    """Whether a file is a shared page that plays a call with one of these keys, or is about one of the people."""
    found = re.search(
        r'(?s)<meta name="twowire-calls" content="(.*?)">.*?<title>Is this (.*?)\?</title>',
        path.read_text("utf-8", "replace"),
    )
    return bool(found and (keys.intersection(found[1].split()) or html.unescape(found[2]) in people))
