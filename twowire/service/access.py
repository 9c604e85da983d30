"""Who may send calls. Anyone who can could learn whether a voice is on the list, or spoil an account's history."""

import hmac
import os
import secrets
import socket
from contextlib import suppress
from ipaddress import ip_address, ip_network
from pathlib import Path

from twowire.errors import InputError
from twowire.service import twilio
from twowire.service.options import ServeOptions, parse_address

TOKEN_FILE, SECRET_VARIABLE = "token", "TWILIO_AUTH_TOKEN"
SHORTEST_TOKEN = 16


class Access:
    """AudioSocket goes by the peer's address. The WebSocket needs Twilio's signature, or else the `token`."""

    def __init__(self, options: ServeOptions, index: Path) -> None:
        try:
            self._peers = [ip_network(each.strip(), False) for each in options.allow.split(",") if each.strip()]
        except ValueError as error:
            raise InputError(f"--allow: {error}") from error
        if options.audiosocket and not self._peers and not _is_loopback(parse_address(options.audiosocket)[0]):
            raise InputError("AudioSocket has no password, so beyond loopback it needs --allow and Asterisk's address")
        self.token, self._signatures = "", list[str]()
        if url := options.public_url:
            if not (url.startswith("wss://") and (secret := os.environ.get(SECRET_VARIABLE))):
                raise InputError(f"--public-url must begin with wss://, and needs {SECRET_VARIABLE} in the environment")
            # Twilio may sign the URL with a slash at its end.
            self._signatures = [twilio.signature(secret, url.rstrip("/") + end) for end in ("", "/")]
        elif options.websocket:
            self.token = read_token(Path(options.token_file or index / TOKEN_FILE), create=True)

    def allows(self, peer: str) -> bool:
        address = ip_address(peer.partition("%")[0])
        return any(address in each for each in self._peers) if self._peers else address.is_loopback

    def is_signed(self, signatures: list[str]) -> bool:
        """Take a request's X-Twilio-Signature headers. With a token, none is needed."""
        given = signatures[0].encode(errors="replace") if signatures else b""
        return bool(self.token) or any(hmac.compare_digest(given, each.encode()) for each in self._signatures)


def read_token(path: Path, create: bool = False) -> str:
    with suppress(FileExistsError):
        if create:
            with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(secrets.token_hex(24) + "\n")
    if len(token := path.read_text("utf-8-sig", "replace").strip()) < SHORTEST_TOKEN:
        raise InputError(f"{path}: a token needs at least {SHORTEST_TOKEN} characters; delete it to have one made")
    return token


def _is_loopback(host: str) -> bool:
    return all(ip_address(found[4][0]).is_loopback for found in socket.getaddrinfo(host, 0))
