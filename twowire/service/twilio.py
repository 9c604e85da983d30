"""Twilio's Media Streams: messages of JSON over a WebSocket, with mu-law audio for one direction or for both."""

import base64
import hmac
import json
import re
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosedError

from twowire.errors import InputError
from twowire.io.audio import FULL_SCALE, g711
from twowire.io.audio.decoders import Block
from twowire.service.stream import Details, Stream

RATE, TRACKS = 8000, ("inbound", "outbound")
MEDIA_FORMAT = {"encoding": "audio/x-mulaw", "sampleRate": RATE, "channels": 1}
_SILENCE = b"\xff"
_JITTER, _MOST_AHEAD, _LONGEST_GAP = RATE // 10, 2 * RATE, 600 * RATE  # samples
_AT_A_TIME = RATE // 10


def signature(secret: str, url: str) -> str:
    """Return the X-Twilio-Signature of a request that has no parameters."""
    return base64.b64encode(hmac.digest(secret.encode(), url.encode(), "sha1")).decode()


async def open_stream(connection: ServerConnection, token: str, agent_channel: int | None) -> Stream:
    """If there is a `token`, the stream must have it as a parameter.

    Of two tracks, the outbound one is given the channel that the index's agents have.
    """
    with _well_formed():
        if (first := json.loads(await connection.recv()))["event"] == "connected":
            first = json.loads(await connection.recv())
        start = first["start"]
        given = start.get("customParameters") or {}
        if token and not hmac.compare_digest(token.encode(), str(given.get("token", "")).encode()):
            raise InputError("its parameter `token` is missing or wrong")
        tracks = [track for track in TRACKS if track in start["tracks"]][:: -1 if agent_channel == 0 else 1]
        if not (tracks and MEDIA_FORMAT.items() <= start["mediaFormat"].items()):
            raise InputError("its audio is not an inbound or an outbound track of mu-law at 8000 Hz")
        if not re.fullmatch(r"[\w-]{1,64}", name := start["callSid"], re.ASCII):
            raise InputError("its callSid is not an id")
        details = Details.of(given)
    return Stream(name, lambda: details, _audio(connection, _Tracks(tracks)))


class _Tracks:
    """Lays the tracks side by side, by their timestamps. Where one has sent nothing, it is silent."""

    def __init__(self, names: Sequence[str]) -> None:
        self._bytes, self._given = {name: bytearray() for name in names}, 0
        self._values = g711.values_of("mu-law") / np.float32(FULL_SCALE)

    def add(self, media: dict[str, Any]) -> None:
        own = self._bytes[media["track"]]
        if (gap := int(media["timestamp"]) * RATE // 1000 - self._given - len(own)) > _LONGEST_GAP:
            raise InputError("its timestamps leap by over ten minutes")
        own += _SILENCE * gap * (gap > _JITTER) + base64.b64decode(media["payload"], validate=True)

    def take(self, is_over: bool = False) -> Iterator[Block]:
        lengths = [len(own) for own in self._bytes.values()]
        left = max(lengths) if is_over else max(min(lengths), max(lengths) - _MOST_AHEAD)
        while left >= (1 if is_over else _AT_A_TIME):
            size = min(left, RATE)
            columns = [np.frombuffer(own[:size].ljust(size, _SILENCE), np.uint8) for own in self._bytes.values()]
            for own in self._bytes.values():
                del own[:size]
            self._given, left = self._given + size, left - size
            yield Block(self._values[np.stack(columns, axis=1)], RATE)


async def _audio(connection: ServerConnection, tracks: _Tracks) -> AsyncIterator[Block]:
    """Key presses, marks and any newer events are passed over."""
    problem = None
    try:
        with _well_formed():
            async for text in connection:
                if (event := (said := json.loads(text))["event"]) == "stop":
                    break
                if event == "media":
                    tracks.add(said["media"])
                    for block in tracks.take():
                        yield block
    except InputError as error:
        problem = error
    for block in tracks.take(is_over=True):
        yield block
    if problem:
        raise problem


@contextmanager
def _well_formed() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ConnectionClosedError as error:
        is_too_long = error.sent and error.sent.code == 1009
        raise InputError("a message is too long" if is_too_long else "the connection was cut off") from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError("a message is not as Twilio's Media Streams have it") from error
