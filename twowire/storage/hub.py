"""The pretrained models of the `neural` system, pinned, and their download from the Hugging Face hub."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from twowire.errors import InputError


class Pin(NamedTuple):
    role: str
    repository: str
    file: str
    revision: str
    sha256: str

    @property
    def address(self) -> str:
        endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
        return f"{endpoint}/{self.repository}/resolve/{self.revision}/{self.file}"


SEGMENTATION = Pin(
    "segmentation",
    "onnx-community/pyannote-segmentation-3.0",
    "onnx/model.onnx",
    "733a93b6473d019a773298e08cefa686894b1854",
    "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
)
EMBEDDING = Pin(
    "embedding",
    "csukuangfj/speaker-embedding-models",
    "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
    "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
    "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
)


class FetchError(InputError):
    """A model is not on this machine, and cannot be had."""


def fetch(pins: Sequence[Pin]) -> Iterator[Path]:
    """Yield each file in the hub's cache, downloading it if need be. No token is sent.

    The time-outs and retries are the hub client's, and it tells the user of each retry.
    """
    from huggingface_hub import hf_hub_download  # slow to import

    for number, pin in enumerate(pins):
        try:
            path = Path(hf_hub_download(pin.repository, pin.file, revision=pin.revision, token=False))
        except Exception as error:  # those of its HTTP library, which changes between versions, pass through it
            addresses = " and ".join(each.address for each in pins[number:])
            options = " ".join(f"--{each.role} FILE" for each in pins[number:])
            raise FetchError(
                f"cannot fetch the {pin.role} model ({_cause(error)}); copy {addresses} to this machine, "
                f"and run steps/make_neural_system.sh {options} neural"
            ) from error
        if hashlib.sha256(path.read_bytes()).hexdigest() != pin.sha256:
            raise FetchError(f"{path.resolve()}: not the {pin.role} model that is pinned; delete it, and try again")
        yield path


def _cause(error: BaseException) -> str:
    if type(error).__name__ == "LocalEntryNotFoundError":  # the client blames its cache for any failure to ask the hub
        error = error.__cause__ or error
    if status := getattr(getattr(error, "response", None), "status_code", None):
        from http.client import responses  # slow to import

        return f"the server answered {status} {responses.get(status, '')}".strip()
    if type(error).__name__ == "OfflineModeIsEnabled":
        return "HF_HUB_OFFLINE is set"
    return " ".join(str(error).split()) or type(error).__name__
