#!/usr/bin/env python3
"""Print how steps/serve_calls.sh bears a load: how late its answers are, its memory, and whether any answer is lost.

Each call is one of the recordings in <calls-dir>, repeated until it is long enough. By default they all go on together
in real time, having begun one by one within half a minute. With --in-turn they are played as fast as they are taken,
and a third of them are cut off, stalled or malformed. The client runs on this machine too.

Example:
  local/benchmark/load_server.py --calls=80 exp/index data/centre/calls
  local/benchmark/load_server.py --calls=1000 --seconds=20 --in-turn exp/index data/centre/calls
"""

import asyncio
import json
import re
import time
from collections import Counter
from pathlib import Path
from typing import Annotated, Any
from uuid import uuid4

import numpy as np
import psutil

from twowire.cli import run
from twowire.index.directory import IndexDir
from twowire.io import audio
from twowire.io.audio.folders import find_audio
from twowire.service import audiosocket, player
from twowire.service.access import TOKEN_FILE, read_token
from twowire.service.options import parse_address
from twowire.service.stream import Details
from twowire.types import Array

STEP = Path(__file__).parents[2] / "steps/serve_calls.sh"
RAMP_SECONDS, AT_ONCE_IN_TURN = 30, 4
FAULTS = audiosocket.message(audiosocket.AUDIO, bytes(320))[:99], b"", b"\x77\0\0"  # cut off, stalled, malformed


class Load:
    """Even calls come by AudioSocket, and odd ones by WebSocket, on one of the index's accounts."""

    def __init__(self, index: Path, sounds: list[Array], seconds: float) -> None:
        self._index, self._sounds, self._length = index, sounds, round(seconds * player.RATE)
        self._accounts = list(IndexDir(index).files.values_under("account")) or [""]
        self.began, self.lines, self.memory = dict[str, float](), list[dict[str, Any]](), list[float]()

    async def start(self, calls: int, idle_seconds: float) -> None:
        words = (
            "--audiosocket=0",
            "--websocket=0",
            f"--max-calls={calls}",
            f"--idle-seconds={idle_seconds}",
            self._index,
        )
        self._server = await asyncio.create_subprocess_exec(STEP, *words, stdout=-1, stderr=-1)
        self._addresses, self.process = list[str](), psutil.Process(self._server.pid)
        assert self._server.stderr
        while len(self._addresses) < 2:
            if not (line := (await self._server.stderr.readline()).decode()):
                raise OSError("the server did not start")
            self._addresses += re.findall(r"Listening for .* on (\S+)", line)
        self._reading = asyncio.gather(self._read(), self._server.stderr.read())
        self.measure_memory()

    async def stop(self) -> None:
        self._server.terminate()
        await self._reading

    def measure_memory(self) -> None:
        self.memory.append(self.process.memory_info().rss / 1e6)

    async def play(self, number: int, speed: float, fault: bytes | None = None) -> None:
        samples, call = np.resize(self._sounds[number % len(self._sounds)], self._length), uuid4()
        by_websocket = number % 2 and fault is None
        self.began[name := call.hex if by_websocket else str(call)] = time.monotonic()
        if by_websocket:
            details, token = Details(self._accounts[number % len(self._accounts)]), read_token(self._index / TOKEN_FILE)
            await player.play_twilio(self._addresses[1], name, samples[:, None], details, token, {}, speed)
        elif fault is None:
            await player.play_audiosocket(self._addresses[0], call, samples, speed)
        else:
            reader, writer = await asyncio.open_connection(*parse_address(self._addresses[0]))
            pieces = np.array_split(samples.astype("<i2"), len(samples) // player.RATE)
            sound = (audiosocket.message(audiosocket.AUDIO, piece.tobytes()) for piece in pieces)
            writer.writelines([audiosocket.message(audiosocket.ID, call.bytes), *sound, fault])
            if fault:
                writer.write_eof()
            await reader.read()
            writer.close()

    async def _read(self) -> None:
        assert self._server.stdout
        async for text in self._server.stdout:
            line = json.loads(text)
            self.lines.append(line | {"late": time.monotonic() - self.began[line["call"]] - line.get("second", 0)})


async def play_together(load: Load, calls: int, seconds: float) -> None:
    async def play(number: int) -> None:
        await asyncio.sleep(RAMP_SECONDS * number / calls)
        await load.play(number, 1)

    await load.start(calls, 60)
    playing, cpu = asyncio.gather(*map(play, range(calls))), sum(load.process.cpu_times()[:2])
    while not (await asyncio.wait([playing], timeout=1))[0]:
        load.measure_memory()
    playing.result()
    cpu = sum(load.process.cpu_times()[:2]) - cpu
    await load.stop()
    late, start, peak = (
        np.array([x["late"] for x in load.lines if x["event"] != "behind"]),
        load.memory[0],
        max(load.memory),
    )
    print(f"{np.mean(late <= 2):.1%} of {len(late)} lines came within 2 s of their audio")
    print(f"95% came within {np.quantile(late, 0.95):.2f} s")
    print(f"Memory: {start:.0f} MB at the start, and {(peak - start) / calls:.1f} MB more for each call")
    print(f"CPU: {cpu / calls / seconds:.2%} of a core for each call")


async def play_in_turn(load: Load, calls: int) -> None:
    async def play() -> None:
        for number in numbers:
            await load.play(number, np.inf, dict(enumerate(FAULTS)).get(number % 9))
            load.measure_memory()

    await load.start(2 * AT_ONCE_IN_TURN, 0.5)
    numbers = iter(range(calls))
    await asyncio.gather(*(play() for _ in range(AT_ONCE_IN_TURN)))
    await load.stop()
    print("Memory in each fifth of the run:", *(f"{np.median(x):.0f}" for x in np.array_split(load.memory, 5)), "MB")


def main(
    index: Path,
    calls_dir: Path,
    *,
    calls: Annotated[int, "how many calls to play"] = 20,
    seconds: Annotated[float, "the length of each"] = 300.0,
    in_turn: Annotated[bool, "play a few at a time, quickly, and with faults"] = False,
) -> None:
    load = Load(
        index, [audio.read_audio(x, player.RATE) for x in list(find_audio(calls_dir).values())[:calls]], seconds
    )
    asyncio.run(play_in_turn(load, calls) if in_turn else play_together(load, calls, seconds))
    ends = [line for line in load.lines if line["event"] == "end"]
    whole = sum(line["second"] == seconds and not (line["note"] or line["dropped"]) for line in ends)
    print(
        f"{len(ends)} of {calls} calls had their last line, and {whole} were heard whole:",
        dict(Counter(x["why"] for x in ends)),
    )
    print(f"The server said {sum(line['event'] == 'behind' for line in load.lines)} times that it was behind")


if __name__ == "__main__":
    run(main)
