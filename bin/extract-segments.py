#!/usr/bin/env python3
"""Cut the stretches that a segments file lists out of recordings, into an archive of WAV files.

Example:
  extract-segments.py scp:wav.scp segments ark:- | compute-mfcc-feats.py ark:- ark:mfcc.ark
"""

from collections import defaultdict
from typing import Annotated

from twowire.cli import Progress, run
from twowire.io import audio
from twowire.io.kaldi.segments import TO_THE_END, Segment, read_segments


def main(
    wav_rspecifier: str,
    segments_file: str,
    wav_wspecifier: str,
    *,
    min_segment_length: Annotated[float, "Skip segments shorter than this, in seconds"] = 0.1,
    max_overshoot: Annotated[float, "Clip a segment that ends up to this many seconds late; skip a later one"] = 0.5,
    channel: Annotated[int, "Channel for segments that name none, from 0; -1 sums them all"] = audio.ALL_CHANNELS,
) -> None:
    sources: dict[tuple[str, int], dict[str, Segment]] = defaultdict(dict)  # each is decoded once
    for key, segment in read_segments(segments_file).items():
        sources[segment.recording, channel if segment.channel is None else segment.channel][key] = segment
    recordings = {number: audio.lookup_recordings(wav_rspecifier, None, number) for number in {n for _, n in sources}}
    with Progress("segments") as progress, audio.write_recordings(wav_wspecifier) as out:
        loaded, sound = None, None
        for source, key, segment in progress.over((s, *item) for s in sources for item in sources[s].items()):
            if source != loaded:
                loaded, sound = source, recordings[source[1]].get(segment.recording)
            if sound is None:
                progress.skip(key, f"no audio for the recording {segment.recording}")
                continue
            duration = len(sound.samples) / sound.rate
            end = duration if segment.end == TO_THE_END else segment.end
            samples = sound.samples[round(segment.start * sound.rate) : round(end * sound.rate)]
            if end > duration + max_overshoot:
                progress.skip(key, f"it ends at {end:g} s, but {segment.recording} lasts {duration:g} s")
            elif len(samples) < max(min_segment_length * sound.rate, 1):
                progress.skip(key, f"shorter than {min_segment_length:g} s")
            else:
                out.write(key, audio.Audio(samples, sound.rate))


if __name__ == "__main__":
    run(main)
