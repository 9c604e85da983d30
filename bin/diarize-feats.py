#!/usr/bin/env python3
"""Find who speaks when in each recording, from its raw MFCCs, and write RTTM.

Speakers are named <recording>-1, <recording>-2, ... as they first appear. Turns overlap where people talk at once.
<diarizer-dir> may also be a system that has such a diarizer, or `starter`.

Example:
  diarize-feats.py exp/system/diarizer scp:exp/features/feats.scp exp/rttm
"""

from typing import Annotated

from twowire.cli import Progress, run, warn
from twowire.errors import blame
from twowire.io.kaldi import tables
from twowire.io.kaldi.rttm import format_rttm
from twowire.io.kaldi.sources import read_regions, read_speaker_counts
from twowire.io.places import open_text_output
from twowire.storage.diarizer import load_frame_diarizer
from twowire.storage.provided import locate


def main(
    diarizer_dir: str,
    feats_rspecifier: str,
    rttm_out: str,
    *,
    num_speakers: Annotated[int, "speakers in every recording; 0 takes them from --reco2num-spk, or counts them"] = 0,
    reco2num_spk: Annotated[str, "table of the number of speakers, for the recordings where it is known"] = "",
    reco2regions: Annotated[str, "table of `recording start end start end...`: the only stretches to diarize"] = "",
) -> None:
    folder = locate(diarizer_dir)
    diarizer = load_frame_diarizer(folder / "diarizer" if (folder / "diarizer").is_dir() else folder)
    counts = read_speaker_counts(reco2num_spk) if reco2num_spk else {}
    regions = read_regions(reco2regions) if reco2regions else {}
    with Progress("recordings") as progress, open_text_output(rttm_out) as out:
        for key, mfcc in progress.over(tables.read_matrices(feats_rspecifier)):
            with blame(key):
                turns = diarizer.diarize(mfcc, num_speakers or counts.get(key), regions.get(key))
            if not turns:
                warn(f"{key}: no speech was found")
            out.write(format_rttm(key, (turn._replace(speaker=f"{key}-{turn.speaker}") for turn in turns)))


if __name__ == "__main__":
    run(main)
