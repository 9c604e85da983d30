"""Audio without a header, whose coding and rate come from the ending of its name or from the user."""

import os
import re
from pathlib import PurePath
from typing import NamedTuple

from twowire.errors import InputError

VARIABLE = "TWOWIRE_RAW_FORMAT"  # what the steps' --raw-format sets
# Named as FFmpeg names them.
CODINGS = "s16le s16be s24le s24be s32le s32be f32le s8 u8 mulaw alaw gsm g722 g726 g726le g729 vox".split()  # noqa: SIM905

_UNKNOWN = "unknown"
_CONVENTIONS = {
    **dict.fromkeys((".ulaw", ".ul", ".mulaw", ".mu", ".pcmu", ".g711u"), "mulaw:8000"),
    **dict.fromkeys((".alaw", ".al", ".pcma", ".g711a"), "alaw:8000"),
    **dict.fromkeys((".sln", ".slin", ".sln8"), "s16le:8000"),
    **{f".{name}{khz}": f"s16le:{khz}000" for name in ("sln", "slin") for khz in (12, 16, 24, 32, 48, 96, 192)},
    ".sln44": "s16le:44100",
    ".g722": "g722:16000",
    ".g729": "g729:8000",
    ".gsm": "gsm:8000",
}
_OPEN_TO_CHOICE = {".raw", ".pcm", ".vox", ".g711", ".g726"}
ENDINGS = _CONVENTIONS.keys() | _OPEN_TO_CHOICE


class Raw(NamedTuple):
    coding: str
    rate: int
    channels: int = 1

    @property
    def ffmpeg_options(self) -> dict[str, str]:
        """Only what FFmpeg does not know from the coding, since PyAV warns of an option that goes unused."""
        rate = {} if self.coding in ("g722", "g729") else {"sample_rate": str(self.rate)}
        return rate | ({"ch_layout": f"{self.channels}c"} if self.channels > 1 else {})


def is_open_to_choice(path: PurePath) -> bool:
    """Whether only the user can say how a file is coded."""
    return path.suffix.lower() in _OPEN_TO_CHOICE


def format_of(path: str | PurePath) -> str:
    """Return all that a file's name and the user say about its coding: "" if it should have a header."""
    ending = PurePath(path).suffix.lower()
    return (os.environ.get(VARIABLE) or _UNKNOWN) if ending in _OPEN_TO_CHOICE else _CONVENTIONS.get(ending, "")


def parse(text: str) -> Raw:
    """Read what `format_of` returned."""
    if text == _UNKNOWN:
        raise InputError(
            "it has no header: give its coding and rate, as in --raw-format s16le:8000 "
            f"(for a single tool or Python, {VARIABLE}=s16le:8000 in the environment)"
        )
    match = re.fullmatch(r"(\w+):([1-9]\d{3,5})(?::([1-9]\d?))?", re.sub(r"^ulaw", "mulaw", text.lower()), re.ASCII)
    if not match or match[1] not in CODINGS:
        raise InputError(
            f"--raw-format: expected CODING:HERTZ[:CHANNELS], found '{text}'; codings: {' '.join(CODINGS)}"
        )
    return Raw(match[1], int(match[2]), int(match[3] or 1))
