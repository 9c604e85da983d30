#!/usr/bin/env python3
"""Extract a vector for each speaker of each recording in <feats-scp>, a part of the feats.scp of <feat-dir>.

The sides are named <recording>-1, -2, ... and <lists-out> gets reco2side, side2dur, rttm and system_id. Overlapped
speech is left out of the vectors. Without --rttm, each recording is one side.

Example:
  extract-side-vectors.py --rttm=exp/diarize/rttm starter exp/feats exp/feats/feats.scp ark:ivector.ark exp/sides
"""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from twowire.cli import Progress, run
from twowire.diarization.sides import find_sides, lone_side
from twowire.errors import InputError
from twowire.io import journal, lists, tables
from twowire.io.places import open_text_output
from twowire.io.rttm import format_rttm, read_rttm
from twowire.storage.extractor import load_embedder
from twowire.storage.system import open_system
from twowire.turns import Turn
from twowire.types import Array


def main(
    system_dir: str,
    feat_dir: str,
    feats_scp: str,
    vector_wspecifier: str,
    lists_out: str,
    *,
    rttm: Annotated[str, "Who speaks when"] = "",
    gender: Annotated[str, "Which of the system's extractors to use"] = "any",
) -> None:
    system, out = open_system(system_dir), Path(lists_out)
    embedder = load_embedder(system.path / gender)
    speech = tables.lookup_vectors(f"scp:{feat_dir}/vad.scp")
    turns = read_rttm(Path(rttm)) if rttm else None
    segments = lists.read_segments(Path(feat_dir, "segments")) if journal.exists(Path(feat_dir, "segments")) else {}
    reco2side: dict[str, list[str]] = {}
    side2dur: dict[str, str] = {}
    waiting: deque[str] = deque()  # the embedder works in batches

    def sides() -> Iterator[tuple[Array, Array]]:
        for key, mfcc in progress.over(tables.read_matrices(f"scp:{feats_scp}")):
            try:
                found = lone_side(speech[key]) if turns is None else find_sides(turns.get(key, []), mfcc)
            except InputError as error:
                progress.skip(key, error)
                continue
            recording, offset = segments[key][:2] if key in segments else (key, 0.0)
            reco2side[key] = [f"{key}-{number + 1}" for number in range(len(found))]
            for name, side in zip(reco2side[key], found, strict=True):
                side2dur[name] = f"{side.seconds:.2f}"
                rttm_out.write(format_rttm(recording, (Turn(offset + a, offset + b, name) for a, b, _ in side.turns)))
                waiting.append(name)
                yield mfcc, side.mask

    with (
        Progress("recordings") as progress,
        open_text_output(out / "rttm") as rttm_out,
        tables.write_arrays(vector_wspecifier) as vector_out,
    ):
        for vector in embedder.embed(sides()):
            vector_out.write(waiting.popleft(), vector)
        tables.write_tokens(out / "reco2side", reco2side)
        tables.write_tokens(out / "side2dur", side2dur)
        system.mark(out)


if __name__ == "__main__":
    run(main)
