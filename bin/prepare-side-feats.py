#!/usr/bin/env python3
"""Split the raw cepstra of summed calls into the features of their sides, prepared as by prepare-speaker-feats.py.

A side is a speaker of <rttm>, named as by rttm-to-segments.py. It gets the frames in which that speaker alone talks.
A side with under 0.3 s of those is left out, also from --write-reco2side.

Example:
  prepare-side-feats.py --config=exp/system/any/final.conf --write-reco2side=reco2side scp:feats.scp rttm ark:ready.ark
"""

from typing import Annotated

from twowire.cli import Progress, run
from twowire.embedding.masks import find_sides
from twowire.errors import InputError
from twowire.features.speaker import SpeakerFeatureOptions, speaker_features
from twowire.io.kaldi import tables
from twowire.io.kaldi.rttm import read_rttm, side_name


def main(
    feats_rspecifier: str,
    rttm: str,
    feats_wspecifier: str,
    *,
    options: SpeakerFeatureOptions = SpeakerFeatureOptions(),
    write_reco2side: Annotated[str, "table for each call's sides"] = "",
    write_side2dur: Annotated[str, "table for each side's seconds of speech"] = "",
) -> None:
    turns, reco2side, seconds = read_rttm(rttm), {}, {}
    with Progress("calls") as progress, tables.write_arrays(feats_wspecifier) as out:
        for call, mfcc in progress.over(tables.read_matrices(feats_rspecifier)):
            try:
                sides = {side_name(call, side.turns[0].speaker): side for side in find_sides(turns.get(call, []), mfcc)}
            except InputError as error:
                progress.skip(call, error)
                continue
            reco2side[call] = sorted(sides)
            for name in reco2side[call]:
                out.write(name, speaker_features(mfcc, sides[name].mask, options))
                seconds[name] = f"{sides[name].seconds:.2f}"
        # Before the features end, so that the next program of a pipe finds them whole.
        if write_reco2side:
            tables.write_tokens(write_reco2side, reco2side)
        if write_side2dur:
            tables.write_tokens(write_side2dur, seconds)


if __name__ == "__main__":
    run(main)
