"""The container for twowire's own models: named arrays with a kind, a format version and a content id.

A file is a line of JSON and then the raw little-endian arrays, each aligned so that it can be mapped into memory
and shared between jobs. Nothing in it is executable.
"""

import hashlib
import json
import math
import mmap
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from twowire.errors import InputError
from twowire.io.places import Place, open_input, open_output
from twowire.types import Array

MAGIC = b"twowire "
_ALIGNMENT = 64


class Stored(NamedTuple):
    """What `load` found. The arrays are read-only; `id` is a hash of everything else."""

    kind: str
    version: int
    id: str
    arrays: dict[str, Array]
    meta: dict[str, Any]


def _padding(size: int) -> int:
    return -size % _ALIGNMENT


def save(place: Place, kind: str, arrays: Mapping[str, Array], *, version: int = 1, **meta: Any) -> str:
    """Write numeric arrays and JSON-able `meta`, and return the content id."""
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    raw = [array.reshape(-1).view(np.uint8).data for array in arrays.values()]
    layout = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
    header = {"kind": kind, "version": version, "arrays": layout, "meta": meta}
    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for data in raw:
        digest.update(data)
    content_id = digest.hexdigest()[:16]
    line = MAGIC + json.dumps(header | {"id": content_id}).encode()
    with open_output(place) as out:
        out.write(line + b" " * _padding(len(line) + 1) + b"\n")
        for data in raw:
            out.write(data)
            out.write(bytes(_padding(len(data))))
    return content_id


def load(place: Place, kind: str | tuple[str, ...], *, version: int = 1) -> Stored:
    """Open a file of the given kind, or of one of them. A format newer than `version` is refused."""
    with open_input(place) as stream:
        if os.path.isfile(place) and os.path.getsize(place):
            data: bytes | mmap.mmap = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        else:
            data = stream.read()
    return parse(data, place, kind, version=version)


def parse(data: bytes | mmap.mmap, place: Place, kind: str | tuple[str, ...], *, version: int = 1) -> Stored:
    """As `load`, for bytes that have already been read from `place`."""
    kinds = (kind,) if isinstance(kind, str) else kind
    if data[: len(MAGIC)] != MAGIC:
        raise InputError(f"{place}: not a twowire {' or '.join(kinds)} file")
    offset = data.find(b"\n") + 1
    try:
        header = json.loads(data[len(MAGIC) : offset])
        stored = Stored(header["kind"], int(header["version"]), header["id"], {}, header["meta"])
        if stored.kind not in kinds:
            raise InputError(f"{place}: holds a {stored.kind}, not a {' or '.join(kinds)}")
        if stored.version > version:
            raise InputError(f"{place}: format version {stored.version} needs a newer twowire")
        for name, dtype, shape in header["arrays"]:
            array = np.frombuffer(data, np.dtype(dtype), math.prod(shape), offset).reshape(shape)
            stored.arrays[name] = array
            offset += array.nbytes + _padding(array.nbytes)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise InputError(f"{place}: truncated or damaged") from error
    if offset != len(data):
        raise InputError(f"{place}: truncated or damaged")
    return stored
