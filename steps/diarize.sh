#!/usr/bin/env bash
# Find who speaks when in each recording. <out> gets an rttm, and the same turns as Kaldi's segments and utt2spk.
# Speakers are counted, unless --num-speakers or <data>/reco2num_spk gives their number. If <data> has segments,
# only those stretches are diarized.
#
# Usage: steps/diarize.sh [options] <system-dir> <data> <out>
# Example: steps/diarize.sh starter data/test exp/diarize
num_speakers=0      # Speakers in every recording, from 1 to 20; 0 if not known
channel=auto        # Channel to use, from 0; -1 sums them; auto keeps them apart if each has its own speaker
remove_repeats=true # Leave out greetings and other recordings that the calls repeat
known_repeats=      # The file `repeats` of other calls, whose recordings are left out too
. "$(dirname "$0")/../utils/step.sh"
(($# == 3)) || usage
system=$1 data=$2 dir=$3
[[ $num_speakers =~ ^(1?[0-9]|20)$ ]] || die "--num-speakers: expected a whole number up to 20, found '$num_speakers'"
need "$data" ${known_repeats:+"$known_repeats"}
[[ ! -e $dir/wav.scp ]] || die "$dir: holds a data directory whose segments and utt2spk would be overwritten"
begin "$dir"

diarize() {
  python3 -P -m twowire.cli.extract --result=turns --num-speakers="$num_speakers" --channel="$channel" \
    --remove-repeats="$remove_repeats" --known-repeats="$known_repeats" --nj="$nj" -- "$system" "$data" "$dir"
  rttm-to-segments.py -- "$dir/rttm" "$dir/segments" "$dir/utt2spk"
}

if stage 2 "Diarizing $data"; then
  once extract diarize
fi
finish "$data/wav.scp"
