"""Playing a recording into a server, as a telephone system would."""

import asyncio
import base64
import json
from collections.abc import AsyncIterator, Mapping
from itertools import count
from uuid import UUID

import numpy as np
from websockets.asyncio.client import connect

from twowire.io.audio import FULL_SCALE, encode_audio
from twowire.service import audiosocket, twilio
from twowire.service.options import parse_address
from twowire.service.stream import Details
from twowire.types import Array

RATE = twilio.RATE
_PACKET = RATE // 50  # 20 ms


async def play_audiosocket(address: str, call: UUID, samples: Array, speed: float = 1) -> None:
    """Take samples (n,) on the 16-bit scale. It returns once the server has finished with the call."""
    reader, writer = await asyncio.open_connection(*parse_address(address))
    try:
        writer.write(audiosocket.message(audiosocket.ID, call.bytes))
        integers = np.clip(np.rint(samples), -FULL_SCALE, FULL_SCALE - 1).astype("<i2")
        async for start in _packets(len(samples), speed):
            writer.write(audiosocket.message(audiosocket.AUDIO, integers[start : start + _PACKET].tobytes()))
            await writer.drain()
        writer.write(audiosocket.message(audiosocket.HANG_UP))
        await reader.read()
    finally:
        writer.close()


async def play_twilio(
    address: str, call: str, samples: Array, details: Details, token: str, headers: Mapping[str, str], speed: float = 1
) -> None:
    """Take samples (n, tracks): the inbound track, and perhaps the outbound one."""
    host, port = parse_address(address)
    tracks = {name: encode_audio(own, RATE, "ULAW", "RAW") for name, own in zip(twilio.TRACKS, samples.T, strict=False)}
    uri, ids = f"ws://{f'[{host}]' if ':' in host else host}:{port}/", {"callSid": call, "streamSid": f"MZ{call[2:]}"}
    async with connect(uri, additional_headers=headers, compression=None, ping_interval=None, proxy=None) as server:
        numbers = count(1)

        async def send(event: str, fields: Mapping[str, object]) -> None:
            common = {"event": event, "sequenceNumber": str(next(numbers)), "streamSid": ids["streamSid"]}
            await server.send(json.dumps({**common, event: fields}))

        await server.send(json.dumps({"event": "connected", "protocol": "Call", "version": "1.0.0"}))
        parameters = {**details._asdict(), "token": token}
        media = {"tracks": [*tracks], "mediaFormat": twilio.MEDIA_FORMAT}
        await send("start", {**ids, **media, "customParameters": parameters})
        async for start in _packets(len(samples), speed):
            times = {"chunk": str(start // _PACKET + 1), "timestamp": str(1000 * start // RATE)}
            for name, data in tracks.items():
                payload = base64.b64encode(data[start : start + _PACKET]).decode()
                await send("media", {"track": name, **times, "payload": payload})
        await send("stop", {"callSid": call})
        await server.wait_closed()
        if server.close_code != 1000:
            raise ConnectionRefusedError


async def _packets(length: int, speed: float) -> AsyncIterator[int]:
    """Yield the first sample of each packet, once its last would have been spoken."""
    began = (loop := asyncio.get_running_loop()).time()
    for start in range(0, length, _PACKET):
        await asyncio.sleep(max(began + (start + _PACKET) / RATE / speed - loop.time(), 0))
        yield start
