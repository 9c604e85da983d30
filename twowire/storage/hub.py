"""The pretrained models of the `neural` system, pinned, and their download from the Hugging Face hub."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from twowire.errors import InputError
from twowire.io.log import log


class Pin(NamedTuple):
    role: str
    repository: str
    file: str
    revision: str
    sha256: str

    @property
    def address(self) -> str:
        return f"https://huggingface.co/{self.repository}/resolve/{self.revision}/{self.file}"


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


def fetch(pins: Sequence[Pin]) -> Iterator[Path]:
    """Yield each file in the hub's cache, downloading it if need be. No token is sent."""
    for number, pin in enumerate(pins):
        from huggingface_hub import hf_hub_download

        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # it warns at each retry
        log(f"Fetching the {pin.role} model from {pin.repository}")
        try:
            path = Path(hf_hub_download(pin.repository, pin.file, revision=pin.revision, token=False))
        except Exception as error:  # those of its HTTP library, which changes between versions, pass through it
            addresses = " and ".join(each.address for each in pins[number:])
            options = " ".join(f"--{each.role} FILE" for each in pins[number:])
            raise InputError(
                f"cannot fetch the {pin.role} model ({type(error).__name__}): copy {addresses} to this machine, "
                f"and run steps/make_neural_system.sh {options} neural"
            ) from error
        if hashlib.sha256(path.read_bytes()).hexdigest() != pin.sha256:
            raise InputError(f"{path.resolve()}: not the {pin.role} model that is pinned; delete it, and try again")
        yield path
