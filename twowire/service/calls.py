"""Each live call, from its first audio to its last line."""

import asyncio
import json
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import cast

import numpy as np

from twowire.analysis.live import LATER_STEP
from twowire.errors import InputError, in_one_line
from twowire.evaluation.detection import DecisionOptions
from twowire.index.calls.metadata import require_column
from twowire.index.checks.checker import About, Checked, Checker, Desk
from twowire.index.checks.listening import Listener
from twowire.index.directory import IndexDir
from twowire.io.audio import FULL_SCALE
from twowire.io.audio.decoders import Block, require_within_limit
from twowire.io.log import logger
from twowire.service.options import ServeOptions
from twowire.service.recording import Recording
from twowire.service.stream import Details, Stream
from twowire.simulation.voices import random_voice, speak

HOPELESS = 5  # a look that is so many times too late loses all but the last of its audio
MOST_WAITING = 60.0  # seconds of a call's audio; beyond that its sender is made to wait
HUNG_UP = "hang-up"


class Exchange:
    """What all calls share: the models, the list, and `threads` that take the looks in turn.

    One further thread does all the reading of the index, since that may have to wait for a writer.
    """

    def __init__(self, index: Path, options: ServeOptions, costs: DecisionOptions | None, threads: int) -> None:
        self.options, self.lookers, self.reader = options, ThreadPoolExecutor(threads), ThreadPoolExecutor(1)
        self.reader.submit(self._open, index, costs).result()

    def _open(self, path: Path, costs: DecisionOptions | None) -> None:
        """A trial look loads the models now, or the first calls would wait for them."""
        self.desk = Desk(index := IndexDir(path), costs)
        self.made_by, self.folder, checker = index.made_by, index.folder, self.desk.checker(About())
        self.agent_channel = checker.watch.archives[0].signs.channel
        if self.options.account_column:
            require_column(index, self.options.account_column)
        voice = speak(random_voice("f", rng := np.random.default_rng(0)), 5, 8000, rng)
        checker.analyse([Block(voice[:, None].astype(np.float32) / FULL_SCALE, 8000)])

    def say(self, event: str, call: str, **fields: object) -> None:
        print(json.dumps({"event": event, "call": call, **fields}), flush=True)


class Call:
    """One task takes in the audio, and another has it looked at. Whatever happens, the call gets its last line."""

    def __init__(self, exchange: Exchange, stream: Stream) -> None:
        self._exchange, self._stream, self._listener = exchange, stream, Listener()
        self._windows, self._checker = self._listener.windows, cast(Checker | None, None)
        self._recording = Recording(Path(folder), stream.id) if (folder := exchange.options.add) else None
        self._has_news, self._has_room = asyncio.Event(), asyncio.Event()
        self._why, self._is_behind, self._dropped, self._details = "", False, 0.0, Details()
        self._receiving = asyncio.create_task(self._receive())
        self._receiving.add_done_callback(lambda _: self._has_news.set())

    def stop(self, why: str) -> None:
        self._why = self._why or why
        self._receiving.cancel()

    async def answer(self) -> None:
        listener, error = self._listener, ""
        try:
            while self._windows.is_due or not self._receiving.done():
                if self._windows.is_due:
                    await self._look(listener.look)
                else:
                    await self._has_news.wait()
                    self._has_news.clear()
            await self._look(listener.finish)
            if not self._receiving.cancelled():
                self._receiving.result()
            if self._recording and self._checker and listener.has_heard:
                self._recording.close(self._checker.about)
                self._recording = None
        except BrokenPipeError:
            raise
        except Exception as caught:  # whatever it is, the other calls must go on
            self.stop("error")
            error = in_one_line(caught) or type(caught).__name__
            logger.warning(f"{self._stream.id}: {error}")
        if self._recording:
            with suppress(OSError):
                self._recording.close(None)
        answers = [_fields(line) for line in listener.answers if line.decision != "no"]
        note = error or "nobody speaks in it" * (not (listener.has_heard or listener.has_opted_out))
        said = {"second": round(self._windows.received, 1), "why": self._why or HUNG_UP, "note": note}
        self._say("end", **said, answers=answers, dropped=round(self._dropped, 1))

    async def _receive(self) -> None:
        """The idle time runs only while audio is waited for."""
        idle, loop = self._exchange.options.idle_seconds, asyncio.get_running_loop()
        try:
            async with asyncio.timeout(idle) as limit:
                async for block in self._stream.audio:
                    if len(block.samples):
                        self._take(block)
                        while self._windows.received - self._windows.now > MOST_WAITING:
                            limit.reschedule(None)
                            self._has_room.clear()
                            await self._has_room.wait()
                        if (limit.when() or 0) < loop.time() + 0.95 * idle:  # a timer for every packet is costly
                            limit.reschedule(loop.time() + idle)
        except TimeoutError:
            self._why = f"no audio came for {idle:g} s"
        except InputError as error:
            self._why = str(error)

    def _take(self, block: Block) -> None:
        self._windows.add(block)
        require_within_limit(self._windows.received)
        if self._recording and not self._listener.has_opted_out:
            self._recording.write(block)
        if self._windows.is_due:
            self._has_news.set()

    def _latest_checker(self) -> Checker:
        """Call it on the thread that reads the index. The details last, though their file may go at hang-up."""
        if any(details := self._stream.details()):
            self._details = details
        about = About(*self._details, column=self._exchange.options.account_column)
        self._checker = self._exchange.desk.checker(about, self._checker)
        return self._checker

    async def _look(self, look: Callable[[Checker], Sequence[Checked]]) -> None:
        late = self._exchange.options.late_seconds

        def work() -> tuple[float, Sequence[Checked]]:
            if (waited := self._windows.waited) > HOPELESS * late:
                self._dropped += self._windows.skip_to_last(LATER_STEP)
            if waited > late:
                self._windows.hurry()
            return waited, look(self._exchange.reader.submit(self._latest_checker).result())

        waited, lines = await asyncio.wrap_future(self._exchange.lookers.submit(work))
        self._has_room.set()
        if waited > late and not self._is_behind:
            self._say(
                "behind", second=round(self._windows.now, 1), note="the server cannot keep up, so it looks less often"
            )
        self._is_behind = waited > late
        for line in lines:
            self._say("answer", **_fields(line))

    def _say(self, event: str, **fields: object) -> None:
        lag = round(time.monotonic() - self._windows.arrival, 2)
        self._exchange.say(event, self._stream.id, **fields, lag=lag, made_by=self._exchange.made_by)


def _fields(line: Checked) -> dict[str, object]:
    numbers = {"probability": round(line.probability, 3), "score": round(line.score, 2)}
    return line._asdict() | {name: None if math.isnan(value) else value for name, value in numbers.items()}
