#!/usr/bin/env python3
"""Play recordings into steps/serve_calls.sh, all at once and in real time, as Asterisk or Twilio would.

It prints each call's id and file. The answers come from the server. AudioSocket gets the channels summed, and the
WebSocket gets a stereo file as two tracks.

Example:
  play-calls.py --websocket=127.0.0.1:8080 --token-file=exp/index/token --account=AC1234 call.wav
  play-calls.py --audiosocket=127.0.0.1:9092 calls/*.wav
"""

import asyncio
import os
from pathlib import Path
from typing import Annotated
from uuid import uuid4

from websockets.exceptions import WebSocketException

from twowire.cli import run
from twowire.errors import InputError
from twowire.io import audio
from twowire.io.places import write_text
from twowire.service import player, twilio
from twowire.service.access import SECRET_VARIABLE, read_token
from twowire.service.stream import Details


def main(
    *files: Path,
    audiosocket: Annotated[str, "the server's [host:]port for AudioSocket"] = "",
    websocket: Annotated[str, "or its [host:]port for Media Streams"] = "",
    account: Annotated[str, "the account that the callers ask about"] = "",
    agent: Annotated[str, "the agent who takes the calls"] = "",
    details: Annotated[str, "for AudioSocket, the server's --details folder, in which to leave those two"] = "",
    token_file: Annotated[str, "the file of the server's token"] = "",
    public_url: Annotated[str, f"or the server's --public-url, to sign with {SECRET_VARIABLE}"] = "",
    caller_channel: Annotated[int, "the stereo channel, 0 or 1, to send as the inbound track"] = 0,
    speed: Annotated[float, "play so many times as fast"] = 1.0,
) -> None:
    if bool(audiosocket) == bool(websocket) or not speed > 0 or caller_channel not in (0, 1):
        raise InputError(
            "give either --audiosocket or --websocket, a --speed above 0, and a --caller-channel of 0 or 1"
        )
    if audiosocket and (account or agent) and not details:
        raise InputError("AudioSocket has no room for an account or an agent; give the server's --details folder")
    token = read_token(Path(token_file)) if token_file else ""
    signature = twilio.signature(os.environ.get(SECRET_VARIABLE, ""), public_url)
    headers = {"X-Twilio-Signature": signature} if public_url else {}

    async def play(path: Path) -> None:
        call = uuid4()
        print(name := str(call) if audiosocket else f"CA{call.hex}", path, flush=True)
        samples = sounds[path]
        if audiosocket:
            if details:
                write_text(Path(details, name), f"account={account}&agent={agent}\n")
            await player.play_audiosocket(audiosocket, call, samples, speed)
        else:
            tracks = samples.reshape(len(samples), -1)[:, :2][:, :: 1 - 2 * caller_channel]
            await player.play_twilio(websocket, name, tracks, Details(account, agent), token, headers, speed)

    async def play_all() -> None:
        await asyncio.gather(*map(play, files))

    sounds = {
        x: audio.read_audio(x, player.RATE, audio.ALL_CHANNELS if audiosocket else audio.EACH_CHANNEL) for x in files
    }
    try:
        asyncio.run(play_all())
    except (OSError, WebSocketException) as error:
        raise InputError(
            f"{audiosocket or websocket}: no server is there, or it refused a call; see its log"
        ) from error


if __name__ == "__main__":
    run(main)
