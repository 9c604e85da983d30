#!/usr/bin/env python3
"""Find who speaks when in each recording, from its raw MFCCs, and write RTTM.

Speakers are named <recording>-1, <recording>-2, ... as they first appear. Turns overlap where people talk at once.
<diarizer-dir> may also be a system that has such a diarizer, or `starter`. The MFCCs must be made with its options,
which are in its final.conf or else in the system's mfcc.conf.

Example:
  diarize-feats.py exp/system/diarizer scp:exp/features/feats.scp exp/rttm
"""

from itertools import chain, islice
from pathlib import Path
from typing import Annotated

from twowire.cli import Progress, run, warn
from twowire.errors import InputError, blame
from twowire.features.provenance import require_options
from twowire.io.kaldi import tables
from twowire.io.kaldi.rttm import format_rttm
from twowire.io.kaldi.sources import read_regions, read_speaker_counts
from twowire.io.kaldi.specifiers import parse_rspecifier
from twowire.io.places import open_text_output
from twowire.storage.diarizer import load_frame_diarizer, mfcc_config
from twowire.storage.extractor import read_mfcc_options
from twowire.storage.provided import locate
from twowire.types import Array

CHECKED = 9  # recordings


def require_features(head: list[Array], rspecifier: str, config: Path) -> None:
    """Refuse features of other options than those in `config`. steps/make_features.sh records its own."""
    wanted, table = read_mfcc_options(config), Path(parse_rspecifier(rspecifier).place)
    try:
        if table.name == "feats.scp" and table.with_name("mfcc.conf").exists():
            found = read_mfcc_options(table.with_name("mfcc.conf"))
            for name, value in vars(found).items():
                if name not in ("dither", "snip_edges", "num_linear_ceps") and value != getattr(wanted, name):
                    raise InputError(f"{table.with_name('mfcc.conf')} has another --{name.replace('_', '-')}")
        else:
            require_options(head, wanted)
    except InputError as error:
        raise InputError(
            f"{rspecifier}: not the diarizer's features: {error}. Make them with --config={config}, or if you did, "
            "give --check-features=false"
        ) from error


def main(
    diarizer_dir: str,
    feats_rspecifier: str,
    rttm_out: str,
    *,
    num_speakers: Annotated[int, "speakers in every recording; 0 takes them from --reco2num-spk, or counts them"] = 0,
    reco2num_spk: Annotated[str, "table of the number of speakers, for the recordings where it is known"] = "",
    reco2regions: Annotated[str, "table of `recording start end start end...`: the only stretches to diarize"] = "",
    check_features: Annotated[bool, "refuse MFCCs that were made with other options"] = True,
) -> None:
    folder = locate(diarizer_dir)
    folder = folder / "diarizer" if (folder / "diarizer").is_dir() else folder
    diarizer = load_frame_diarizer(folder)
    counts = read_speaker_counts(reco2num_spk) if reco2num_spk else {}
    regions = read_regions(reco2regions) if reco2regions else {}
    recordings = tables.read_matrices(feats_rspecifier)
    head = list(islice(recordings, CHECKED))
    if check_features and mfcc_config(folder).exists():
        require_features([mfcc for _, mfcc in head], feats_rspecifier, mfcc_config(folder))
    with Progress("recordings") as progress, open_text_output(rttm_out) as out:
        for key, mfcc in progress.over(chain(head, recordings)):
            with blame(key):
                turns = diarizer.diarize(mfcc, num_speakers or counts.get(key), regions.get(key))
            if not turns:
                warn(f"{key}: no speech was found")
            out.write(format_rttm(key, (turn._replace(speaker=f"{key}-{turn.speaker}") for turn in turns)))


if __name__ == "__main__":
    run(main)
