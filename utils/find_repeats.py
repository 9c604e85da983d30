#!/usr/bin/env python3
"""Find the recordings that calls repeat, and the calls that are copies, in the output of fingerprint_calls.py.

<recorded-out> gets `call start end start end...`, and <copies-out> `call first-of-its-copies`.

Example:
  find_repeats.py exp/fingerprints.ark exp/repeats exp/split/recorded exp/split/copies
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

import numpy as np

from twowire.cli import log, run
from twowire.diarization.repeats import Repeats, survey
from twowire.io import tables
from twowire.io.sources import format_regions
from twowire.storage.repeats import load_repeats, save_repeats
from twowire.types import Array


class Fingerprints(Mapping[str, Array]):
    """An archive, read by the calls' names."""

    def __init__(self, archive: Path) -> None:
        self._stored = tables.lookup_matrices(f"ark:{archive}")
        self._entries = dict(sorted((entry.partition(":")[2], entry) for entry in self._stored))

    def __getitem__(self, name: str) -> Array:
        return self._stored[self._entries[name]].astype(np.int32).reshape(-1, 3)

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


def main(
    archive: Path,
    repeats_out: Path,
    recorded_out: Path,
    copies_out: Path,
    *,
    known: Annotated[str, "the <repeats-out> of other calls, whose recordings are looked for too"] = "",
    remember: Annotated[bool, "also store the last calls' fingerprints, for later calls to be compared with"] = False,
) -> None:
    found = survey(Fingerprints(archive), load_repeats(Path(known)) if known else Repeats(), remember)
    save_repeats(repeats_out, found.repeats)
    tables.write_tokens(recorded_out, {name: format_regions(own) for name, own in found.recorded.items()})
    tables.write_tokens(copies_out, found.copies)
    log(f"Found recordings in {len(found.recorded)} calls; {len(found.copies)} calls have a copy")


if __name__ == "__main__":
    run(main)
