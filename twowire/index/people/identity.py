"""Telling whether a name still stands for the voice that some marks were made for.

A voice id points at the sides that a voice was enrolled from. It has a word for each: a hash of the audio, and a
second at which the voice speaks in it. So it means the same in any index, and with any system.
"""

from collections.abc import Sequence
from contextlib import suppress

from twowire.errors import InputError
from twowire.index.calls.shards import read_calls
from twowire.index.catalogue.hashes import audio_hash
from twowire.index.catalogue.records import EnrollmentFile, Listed
from twowire.index.directory import IndexDir
from twowire.reports.stretches import side_at

SIDES_IN_A_SHEET = 8  # of a voice, that a report's marks name


def voice_id(index: IndexDir, person: Listed, voice: int = 0, most: int | None = None) -> str:
    """Confirmed calls are named only if the voice has no others, since they come and go with the marks."""
    sources = {source.call: source for source in _confirmed_first(index.sources.of(person.id))}
    sides = person.choice.voices[voice][1] if person.choice.voices else ()
    given = [side for side in sides if sources[side.call].role != "confirmed"] or sides
    return " ".join(sorted(f"v{_short(sources[side.call])}@{side.at:g}" for side in given)[:most])


def has_voice(index: IndexDir, person: Listed, wanted: str) -> bool:
    """Whether one of a person's voices is the one with this id: most sides of one are also sides of the other."""
    moments: dict[str, float] = {}
    for word in wanted.split():
        audio, _, at = word.removeprefix("v").partition("@")
        with suppress(ValueError):
            moments[audio] = float(at)
    sources = [source for source in index.sources.of(person.id) if source.call and _short(source) in moments]
    calls, named = read_calls(index, {source.call or 0 for source in sources}), set[tuple[int, int]]()
    for source in sources:
        with suppress(InputError):
            named.add((call := source.call or 0, side_at(calls[call], moments[_short(source)], "")))
    voices = [{(call, side) for call, side, _ in sides} for _, sides in person.choice.voices]
    used = {call for voice in voices for call, _ in voice}
    if not any(source.role == "call" and source.call in used for source in index.sources.of(person.id)):
        # The known calls showed no clear voice, and confirmed calls replaced them. So accept any side of the known
        # calls.
        unclear = {source.call for source in sources if source.role == "call"} - used
        voices = [voice | {place for place in named if place[0] in unclear} for voice in voices]
    return any(2 * len(named & voice) > min(len(moments), len(voice)) for voice in voices)


def _short(source: EnrollmentFile) -> str:
    return audio_hash(source.digest)[:10]


def _confirmed_first(sources: Sequence[EnrollmentFile]) -> list[EnrollmentFile]:
    return sorted(sources, key=lambda source: source.role != "confirmed")
