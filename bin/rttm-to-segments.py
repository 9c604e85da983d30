#!/usr/bin/env python3
"""Write the turns of an RTTM file as Kaldi's segments and utt2spk.

An utterance is named <speaker>-<start>-<end>, in milliseconds. A speaker whose name does not start with that of the
recording gets it as a prefix, because the same name in two recordings need not mean the same person.

Example:
  rttm-to-segments.py exp/diarize/rttm data/turns/segments data/turns/utt2spk
"""

from collections import defaultdict
from typing import Annotated

from twowire.cli import log, run
from twowire.io.kaldi import tables
from twowire.io.kaldi.rttm import first_channel, read_channels, side_name
from twowire.io.kaldi.segments import Segment, format_segment


def main(
    rttm: str,
    segments_out: str,
    utt2spk_out: str,
    *,
    write_reco2side: Annotated[str, "table for each recording's speakers, its sides"] = "",
) -> None:
    segments, utt2spk, reco2side = {}, {}, defaultdict[str, dict[str, None]](dict)
    for recording, channels in read_channels(rttm).items():
        for number, (start, end, name) in ((number, turn) for number, own in channels.items() for turn in own):
            channel = number - first_channel(channels) if len(channels) > 1 else None
            speaker = side_name(recording, name)
            key = f"{speaker}-{1000 * start:08.0f}-{1000 * end:08.0f}"
            segments[key], utt2spk[key] = format_segment(Segment(recording, start, end, channel)), speaker
            reco2side[recording][speaker] = None
    tables.write_tokens(segments_out, segments)
    tables.write_tokens(utt2spk_out, utt2spk)
    if write_reco2side:
        tables.write_tokens(write_reco2side, reco2side)
    log(f"Done {len(segments)} segments")


if __name__ == "__main__":
    run(main)
