#!/usr/bin/env python3
"""Find who speaks when in each recording, from its raw MFCCs, and write RTTM.

Speakers are named <recording>-1, <recording>-2, ... as they first appear. Turns overlap where people talk at once.

Example:
  diarize-feats.py exp/system/diarizer scp:exp/features/feats.scp exp/rttm
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import Progress, run, warn
from twowire.io import archives, tables
from twowire.io.places import open_text_output
from twowire.io.rttm import format_rttm
from twowire.storage.diarizer import load_diarizer, read_regions, read_speaker_counts, region_mask


def main(
    diarizer_dir: Path,
    feats_rspecifier: str,
    rttm_out: str,
    *,
    num_speakers: Annotated[int, "speakers in every recording; 0 takes them from --reco2num-spk, or counts them"] = 0,
    reco2num_spk: Annotated[str, "table of the number of speakers, for the recordings where it is known"] = "",
    reco2regions: Annotated[str, "table of `recording start end start end...`, outside which nothing is heard"] = "",
) -> None:
    diarizer = load_diarizer(diarizer_dir)
    counts = read_speaker_counts(reco2num_spk) if reco2num_spk else {}
    regions = read_regions(reco2regions) if reco2regions else {}
    with Progress("recordings") as progress, open_text_output(rttm_out) as out:
        for key, mfcc in progress.over(tables.read_matrices(feats_rspecifier)):
            mask = region_mask(regions[key], len(mfcc)) if key in regions else None
            with archives.blame(key):
                turns = diarizer.diarize(mfcc, num_speakers or counts.get(key), mask)
            if not turns:
                warn(f"{key}: no speech was found")
            out.write(format_rttm(key, (turn._replace(speaker=f"{key}-{turn.speaker}") for turn in turns)))


if __name__ == "__main__":
    run(main)
