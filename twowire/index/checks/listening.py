"""A call that is still going on, checked again at every look."""

from collections.abc import Iterator
from math import nan

from twowire.analysis.live import Look, Windows
from twowire.errors import InputError, blame
from twowire.index.checks.checker import OPTED_OUT, About, Checked, Checker, Desk, Heard
from twowire.index.results.search import UNSCORED
from twowire.io.audio.streams import read_stream
from twowire.io.places import BinaryFile
from twowire.reports.wording import call_problem

STREAM = "-"


class Listener:
    """Give its `windows` the audio. While a look is due there, call `look`, and at the end `finish`.

    Both take the call's latest checker, and return a line for each answer that has changed. A person begins as `no`.
    The account's holder begins as `unsure`, and has a line at the end if that never changes, and whenever more of a
    replay is heard. `answers` are all those of the last look.
    """

    def __init__(self) -> None:
        self.windows, self.answers, self.has_opted_out = Windows(), list[Checked](), False
        self._closed, self._heard, self._said = Heard(), Heard(), dict[str, tuple[str, str]]()
        self._checker: Checker | None = None
        self._second = 0.0

    @property
    def has_heard(self) -> bool:
        return bool(self._heard.speakers)

    def look(self, checker: Checker) -> list[Checked]:
        if self.has_opted_out or checker.has_opted_out:
            return self._refuse()
        self._adopt(checker)
        if look := self.windows.look(checker.analyse):
            self._hear(checker, look)
        return self._changes(checker, False) if self.has_heard else []

    def finish(self, checker: Checker) -> list[Checked]:
        lines = self.look(checker)
        return lines + self._changes(checker, True) if self.has_heard else lines

    def _refuse(self) -> list[Checked]:
        """Nothing more is analysed, and what was heard is dropped."""
        lines = (
            [] if self.has_opted_out else [Checked(STREAM, "", UNSCORED, nan, nan, round(self._second, 1), OPTED_OUT)]
        )
        self.has_opted_out, self._closed, self._heard, self.answers = True, Heard(), Heard(), lines or self.answers
        self.windows.skip_to_last(0)
        return lines

    def _adopt(self, checker: Checker) -> None:
        """Replays name the account's calls by their places, which another checker may number otherwise."""
        earlier, self._checker = self._checker, checker
        if earlier and earlier.history and earlier is not checker:
            played = checker.history.renumbered(self._heard.played, earlier.history) if checker.history else []
            self._heard = self._heard._replace(played=played)

    def _hear(self, checker: Checker, look: Look) -> None:
        """A stream is a new call, so even all of an earlier one is a replay."""
        self._second, start = look.seconds, look.seconds - look.call.seconds
        played = [*self._heard.played, *(x._replace(is_copy=False) for x in checker.played_in(look.call, start))]
        self._heard = Heard(checker.follow(self._closed.speakers, look.call, start), played, call_problem(look.call))
        self._closed = self._heard if look.closes else self._closed

    def _changes(self, checker: Checker, is_over: bool) -> list[Checked]:
        found, changes = checker.answer(STREAM, self._heard, [checker.about.agent], is_over), []
        self.answers = [line._replace(second=round(self._second, 1)) for line in found]
        for line in self.answers:
            is_holder = line.person == checker.holder
            now = line.decision, line.note if is_holder and self._heard.played else ""
            if self._said.get(line.person, (("" if is_over else "unsure") if is_holder else "no", "")) != now:
                self._said[line.person] = now
                changes.append(line)
        return changes


def listen(desk: Desk, about: About, stream: BinaryFile, raw_format: str = "") -> Iterator[Checked]:
    """Return the lines of a call that arrives as WAV, or in a `raw_format`."""
    return _lines(desk, desk.open(about), stream, raw_format)


def _lines(desk: Desk, checker: Checker, stream: BinaryFile, raw_format: str) -> Iterator[Checked]:
    listener = Listener()
    if checker.has_opted_out:
        yield from listener.look(checker)
        while stream.read(1 << 16):  # so that the sender is not cut off
            pass
        return
    with blame("standard input"):
        for block in read_stream(stream, raw_format):
            listener.windows.add(block)
            while listener.windows.is_due:
                yield from listener.look(checker := desk.checker(checker.about, checker))
        yield from listener.finish(desk.checker(checker.about, checker))
        if not (listener.answers or listener.has_heard):
            raise InputError("nobody speaks in it")
