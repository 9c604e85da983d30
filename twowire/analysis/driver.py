"""The one loop over calls, for the steps, the index and the API.

Calls go through it twice, as `in_two_passes` says. A call that fails does not stop the others.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

from twowire.analysis.call import Heard, Playing, embed, fingerprint_call, hear
from twowire.analysis.crashes import attempt
from twowire.analysis.mending import mended
from twowire.diarization.diarizer import Diarizer
from twowire.diarization.repeats import Repeats, Survey, survey
from twowire.embedding.extractor import Extractor
from twowire.enrollment.sides import Call
from twowire.errors import InputError
from twowire.io.kaldi.ids import to_key
from twowire.io.kaldi.sources import Source, source_reader
from twowire.types import Array

T = TypeVar("T")
KEPT_BYTES = 1 << 28  # of audio, between the passes: over two hours of telephone calls


def in_two_passes(
    fingerprint: Callable[[], Mapping[str, Array]],
    analyse: Callable[[Survey], T],
    known: Repeats = Repeats(),
    remember: bool = False,
    independent: bool = False,
) -> T:
    """Fingerprint all the calls, and compare them with each other and with the `known` recordings.

    Only then analyse them, without the greetings and other repeated recordings that the comparison found.
    `independent` calls are not compared with each other.
    """
    calls = fingerprint()
    if not independent:
        return analyse(survey(calls, known, remember))
    recorded = {name: own for name in calls for own in survey({name: calls[name]}, known).recorded.values()}
    return analyse(Survey(known, recorded, {}))


class Driver:
    """Reads calls at up to a sample rate. It keeps the audio of the first pass for the second, while that fits."""

    def __init__(self, rate: int) -> None:
        self.rate, self._decode, self._room = rate, source_reader(rate), KEPT_BYTES
        self._kept: dict[Hashable, Playing] = {}

    def each(
        self, work: Callable[[Source, Playing], T], sources: Iterable[Source]
    ) -> Iterator[tuple[Source, T | InputError]]:
        """Yield each call with the result of some work on its audio, or with why it has none."""
        for source in sources:
            outcome: T | InputError
            try:
                with attempt(source.name):
                    outcome = work(source, self._read(source))
            except InputError as error:
                outcome = InputError(str(error))  # without the traceback, whose frames hold the audio
            yield source, outcome

    def fingerprint(self, source: Source) -> Array | None:
        """Return a call's fingerprint, or None if it cannot be read."""

        def work(_: Source, audio: Playing) -> Array:
            if audio.samples.nbytes <= self._room:
                self._kept[_identity(source)], self._room = audio, self._room - audio.samples.nbytes
            return fingerprint_call(audio.samples, audio.rate)

        [(_, peaks)] = self.each(work, [source])
        return None if isinstance(peaks, InputError) else peaks

    def analyse(
        self, diarizer: Diarizer, extractor: Extractor, sources: Iterable[Source]
    ) -> Iterator[tuple[Source, Call | InputError]]:
        """The sides of several calls are embedded at once, so the calls come back a little late, but in order."""
        pending = deque[tuple[Source, InputError | None]]()

        def listen(source: Source, audio: Playing) -> Heard:
            return hear(diarizer, extractor, to_key(source.name), audio, source.hints)

        def heard() -> Iterator[Heard]:
            for source, outcome in self.each(listen, sources):
                pending.append((source, outcome if isinstance(outcome, InputError) else None))
                if isinstance(outcome, Heard):
                    yield outcome

        def failures() -> Iterator[tuple[Source, InputError]]:
            while pending and (error := pending[0][1]):
                yield pending.popleft()[0], error

        for call in embed(extractor, heard()):
            yield from failures()
            yield pending.popleft()[0], call
        yield from failures()

    def _read(self, source: Source) -> Playing:
        return self._kept.pop(_identity(source), None) or mended(source, self._decode(source))


def _identity(source: Source) -> Hashable:
    """Return what tells a call's audio from the others', and stays the same when its repeats are left out."""
    return source.name, source.place, id(source.blocks), source.hints.channel
