"""The one loop over calls, for the steps, the index and the API.

Calls go through it twice. First each gets a fingerprint, and `diarization.repeats.survey` compares those. Then each is
analysed, without the greetings and other repeated recordings that the survey found. A call that fails does not stop the
others.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar

from twowire.analysis.call import Heard, Playing, embed, fingerprint_call, hear
from twowire.analysis.crashes import attempt
from twowire.analysis.speed import at_natural_speed
from twowire.diarization.diarizer import Diarizer
from twowire.embedding.extractor import Extractor
from twowire.enrollment.sides import Call
from twowire.errors import InputError
from twowire.io.kaldi.ids import to_key
from twowire.io.kaldi.sources import Source, source_reader
from twowire.types import Array

T = TypeVar("T")

Analysis = Mapping[str, Call]
"""A call as the extractor of each gender describes it."""


class Models(NamedTuple):
    """What analyses a call: a diarizer, an extractor for each gender, and the sample rate that serves them all."""

    diarizer: Diarizer
    extractors: Mapping[str, Extractor]
    rate: int


class Driver:
    """Reads calls at up to a sample rate. Every method yields each call with its result, or with why it has none."""

    def __init__(self, rate: int) -> None:
        self._decode = source_reader(rate)

    def each(
        self, work: Callable[[Source, Playing], T], sources: Iterable[Source]
    ) -> Iterator[tuple[Source, T | InputError]]:
        for source in sources:
            outcome: T | InputError
            try:
                with attempt(source.name):
                    outcome = work(source, at_natural_speed(source, self._decode(source)))
            except InputError as error:
                outcome = InputError(str(error))  # without the traceback, whose frames hold the audio
            yield source, outcome

    def fingerprint(self, sources: Iterable[Source]) -> Iterator[tuple[Source, Array | InputError]]:
        return self.each(lambda _, audio: fingerprint_call(audio.samples, audio.rate), sources)

    def analyse(self, models: Models, sources: Iterable[Source]) -> Iterator[tuple[Source, Analysis | InputError]]:
        """The sides of several calls are embedded at once, so the calls come back a little late, but in order."""
        pending = deque[tuple[Source, InputError | None]]()

        def listen(source: Source, audio: Playing) -> Heard:
            name = to_key(source.name)
            return hear(models.diarizer, models.extractors, name, audio, source.hints)

        def heard() -> Iterator[Heard]:
            for source, outcome in self.each(listen, sources):
                pending.append((source, outcome if isinstance(outcome, InputError) else None))
                if isinstance(outcome, Heard):
                    yield outcome

        def failures() -> Iterator[tuple[Source, InputError]]:
            while pending and (error := pending[0][1]):
                yield pending.popleft()[0], error

        for analysis in embed(models.extractors, heard()):
            yield from failures()
            yield pending.popleft()[0], analysis
        yield from failures()
