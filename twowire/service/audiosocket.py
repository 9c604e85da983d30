"""Asterisk's AudioSocket. A message is a byte for its kind, two for its length, and that many more."""

import re
import struct
from asyncio import IncompleteReadError, StreamReader
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from uuid import UUID

import numpy as np

from twowire.errors import InputError
from twowire.io.audio import FULL_SCALE
from twowire.io.audio.decoders import Block
from twowire.service.stream import Details, Stream

HANG_UP, ID, AUDIO, ERROR = 0x00, 0x01, 0x10, 0xFF
_RATES = dict(enumerate((8000, 12000, 16000, 24000, 32000, 44100, 48000, 96000, 192000), AUDIO))
_DTMF = 0x03
_HEADER = struct.Struct(">BH")


def message(kind: int, payload: bytes = b"") -> bytes:
    return _HEADER.pack(kind, len(payload)) + payload


async def open_stream(reader: StreamReader, folder: Path | None) -> Stream:
    """The protocol has no room for an account or an agent, so they are read from a file in a `folder`."""
    kind, size = _HEADER.unpack(await reader.readexactly(_HEADER.size))
    if (kind, size) != (ID, 16):
        raise InputError("it does not begin with a call's id, as AudioSocket does")
    name = str(UUID(bytes=await reader.readexactly(size)))
    return Stream(name, partial(_read_details, folder / name) if folder else Details, _audio(reader))


async def _audio(reader: StreamReader) -> AsyncIterator[Block]:
    """To close the connection between two messages is to hang up too."""
    rest = b""  # half a sample
    try:
        while header := await reader.read(1):
            kind, size = _HEADER.unpack(header + await reader.readexactly(2))
            payload = await reader.readexactly(size)
            if kind == HANG_UP:
                return
            if kind in _RATES:
                samples = np.frombuffer(data := rest + payload, "<i2", len(data) // 2)
                rest = data[samples.nbytes :]
                yield Block(samples[:, None] / np.float32(FULL_SCALE), _RATES[kind])
            elif kind == ERROR:
                raise InputError(f"Asterisk reported the error 0x{payload[:4].hex() or '00'}")
            elif kind != _DTMF:
                raise InputError(f"a message is of the unknown kind 0x{kind:02x}")
    except (IncompleteReadError, OSError) as error:
        raise InputError("the connection was cut off") from error


def _read_details(path: Path) -> Details:
    with suppress(FileNotFoundError), open(path, encoding="utf-8-sig", errors="replace") as file:
        pairs = (each.partition("=") for each in re.split("[&\n]", file.read(4096)))
        return Details.of({name: value for name, _, value in pairs})
    return Details()
