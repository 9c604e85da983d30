"""Listening on the two ports, admitting calls, and stopping in good order."""

import asyncio
import gc
import signal
from collections.abc import Awaitable
from contextlib import suppress
from http import HTTPStatus
from logging import CRITICAL, getLogger
from pathlib import Path

from websockets.asyncio import server as websocket
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from twowire.errors import InputError, in_one_line
from twowire.evaluation.detection import DecisionOptions
from twowire.index.folder import find
from twowire.io.log import log, logger
from twowire.service import audiosocket, recording, twilio
from twowire.service.access import TOKEN_FILE, Access
from twowire.service.calls import Call, Exchange
from twowire.service.options import ServeOptions, parse_address
from twowire.service.stream import LONGEST_MESSAGE, START_SECONDS, Stream

ADD_EVERY = 300  # seconds
STOPPED = "the server stopped"


def serve(index: Path, options: ServeOptions, costs: DecisionOptions | None, threads: int) -> None:
    """Return once SIGTERM or SIGINT has come, and every call has had its last line."""
    if not (options.audiosocket or options.websocket):
        raise InputError("give --audiosocket or --websocket, or both")
    if options.details and not Path(options.details).is_dir():
        raise InputError(f"{options.details}: no such folder")
    access = Access(options, find(index))
    if options.add:
        Path(options.add).mkdir(0o700, parents=True, exist_ok=True)
    server = _Server(Exchange(index, options, costs, threads), access)
    gc.freeze()
    gc.set_threshold(2000)  # the tools collect seldom, but an ended call's cycles hold its audio
    asyncio.run(server.run())


class _Server:
    def __init__(self, exchange: Exchange, access: Access) -> None:
        self._exchange, self._access, self._options = exchange, access, exchange.options
        self._calls, self._starting = dict[Call, asyncio.Task[None]](), set[asyncio.Timeout]()
        self._stopping, self._is_unheard = asyncio.Event(), False

    async def run(self) -> None:
        for number in signal.SIGTERM, signal.SIGINT:
            asyncio.get_running_loop().add_signal_handler(number, self._stopping.set)
        servers = await self._listen()
        if self._options.add:
            recording.drop_unfinished(Path(self._options.add))
        adding = asyncio.create_task(self._add_now_and_then())
        await self._stopping.wait()
        for server in servers:
            server.close()  # the connections that it has made stay open
        for limit in (each for each in self._starting if not each.expired()):
            limit.reschedule(0)
        for call in self._calls:
            call.stop(STOPPED)
        await asyncio.gather(*self._calls.values(), adding, return_exceptions=True)
        await self._add()
        if self._is_unheard:
            raise BrokenPipeError

    async def _listen(self) -> list[asyncio.Server]:
        servers = {}
        if address := self._options.audiosocket:
            servers["AudioSocket"] = await asyncio.start_server(self._audiosocket, *parse_address(address))
        if address := self._options.websocket:
            (quiet := getLogger("twowire.websockets")).setLevel(CRITICAL)  # it would log every stray request in full
            listening = await websocket.serve(
                self._websocket,
                *parse_address(address),
                process_request=self._check_signature,
                open_timeout=START_SECONDS,
                close_timeout=1,
                ping_interval=None,
                compression=None,
                max_size=LONGEST_MESSAGE,
                server_header=None,
                logger=quiet,
            )
            servers["Media Streams"] = listening.server
        if self._access.token:
            log(f"A stream must give the token in {self._options.token_file or self._exchange.folder / TOKEN_FILE}")
        for name, server in servers.items():
            log("Listening for {} on {}:{}".format(name, *server.sockets[0].getsockname()))
        return list(servers.values())

    async def _audiosocket(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            peer, *_ = writer.get_extra_info("peername") or ["0.0.0.0"]  # it has gone already
            if self._access.allows(peer):
                folder = Path(self._options.details) if self._options.details else None
                await self._admit(audiosocket.open_stream(reader, folder), peer)
                if not writer.is_closing():
                    writer.write(audiosocket.message(audiosocket.HANG_UP))
            else:
                logger.warning(f"Refused {peer}, which is not among the peers that --allow names")
        finally:
            writer.close()

    def _check_signature(self, connection: websocket.ServerConnection, request: Request) -> Response | None:
        if self._access.is_signed(request.headers.get_all("X-Twilio-Signature")):
            return None
        logger.warning("Refused a stream without Twilio's signature; is --public-url the very URL of the TwiML?")
        return connection.respond(HTTPStatus.FORBIDDEN, "")

    async def _websocket(self, connection: websocket.ServerConnection) -> None:
        peer, *_ = connection.remote_address or ["a peer"]
        opening = twilio.open_stream(connection, self._access.token, self._exchange.agent_channel)
        await connection.close(1000 if await self._admit(opening, peer) else 1008)

    async def _admit(self, opening: Awaitable[Stream], peer: str) -> bool:
        """Follow a call to its end, or return False. A connection counts as a call only once it has said which."""
        try:
            async with asyncio.timeout(START_SECONDS * (len(self._starting) < 2 * self._options.max_calls)) as limit:
                self._starting.add(limit)
                stream = await opening
        except (InputError, TimeoutError, OSError, EOFError, ConnectionClosed) as error:
            logger.warning(f"Refused {peer}: {error if isinstance(error, InputError) else 'it named no call'}")
            return False
        finally:
            self._starting.discard(limit)
        try:
            if self._stopping.is_set() or len(self._calls) >= self._options.max_calls:
                why = (
                    STOPPED
                    if self._stopping.is_set()
                    else f"there are {len(self._calls)} calls already; see --max-calls"
                )
                self._exchange.say("refused", stream.id, why=why)
                return False
            await self._follow(Call(self._exchange, stream))
        except BrokenPipeError:  # nobody reads the answers any more
            self._is_unheard = True
            self._stopping.set()
        return True

    async def _follow(self, call: Call) -> None:
        self._calls[call] = asyncio.create_task(call.answer())
        try:
            await self._calls[call]
        finally:
            del self._calls[call]

    async def _add_now_and_then(self) -> None:
        while self._options.add and not self._stopping.is_set():
            await self._add()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), ADD_EVERY)

    async def _add(self) -> None:
        try:
            if folder := self._options.add:
                await asyncio.to_thread(recording.add_recordings, self._exchange.folder, Path(folder))
        except (InputError, OSError) as error:
            logger.warning(f"The calls that were kept are not in the index yet: {in_one_line(error)}")
