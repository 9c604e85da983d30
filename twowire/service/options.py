"""The server's options."""

from dataclasses import dataclass
from typing import Annotated

from twowire.errors import InputError
from twowire.index.options import AccountColumn


@dataclass(frozen=True)
class ServeOptions:
    audiosocket: Annotated[str, "[host:]port for Asterisk's AudioSocket; the host is 127.0.0.1 unless given"] = ""
    websocket: Annotated[str, "[host:]port for Twilio's Media Streams"] = ""
    allow: Annotated[str, "the addresses or networks, with commas between, from which AudioSocket may connect"] = ""
    details: Annotated[str, "a folder with a file for each AudioSocket call's id, such as account=AC1&agent=anna"] = ""
    public_url: Annotated[
        str, "the wss:// URL in your TwiML; with TWILIO_AUTH_TOKEN, Twilio's signature is checked"
    ] = ""
    token_file: Annotated[str, "otherwise, the file of the token that a stream must give; by default <index>/token"] = (
        ""
    )
    add: Annotated[str, "a folder in which to keep the calls' audio, so as to add them to the index"] = ""
    account_column: AccountColumn = ""
    max_calls: Annotated[int, "calls at once; any more are refused"] = 100
    idle_seconds: Annotated[float, "a call that sends no audio for so long is ended"] = 60.0
    late_seconds: Annotated[float, "a look at a call that has waited so long is merged with its later ones"] = 2.0

    def __post_init__(self) -> None:
        if min(self.max_calls, self.idle_seconds, self.late_seconds) <= 0:
            raise InputError("--max-calls, --idle-seconds and --late-seconds must be above 0")


def parse_address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not (port.isascii() and port.isdecimal() and int(port) < 1 << 16):
        raise InputError(f"expected an address such as 127.0.0.1:9092, found '{text}'")
    return host.strip("[]") or "127.0.0.1", int(port)
