#!/usr/bin/env bash
# Split each call into its speakers, the sides, and give each side a vector. <out> gets reco2side, side2dur, an rttm
# whose speakers are the sides, and <gender>/ivector.scp for each gender of the system.
# Run it again after adding, renaming or moving audio, and only what is new is analysed.
#
# Usage: steps/extract_sides.sh [options] <system-dir> <data> <out>
# Example: steps/extract_sides.sh starter data/test exp/sides_test
summed=true         # false: each utterance is one side, and nothing is diarized
rttm=               # Reference turns, to use instead of diarizing
num_speakers=       # Speakers in every call, if known
channel=auto        # Channel to use, from 0; -1 sums them; auto keeps them apart if each has its own speaker
remove_repeats=true # Leave out greetings and other recordings that the calls repeat
known_repeats=      # The file `repeats` of other calls, whose recordings are left out too
remember=false      # Also keep the latest calls' fingerprints in `repeats`, to find greetings in a later batch
independent=false   # Compare no call with another: leave out only the known recordings, and those within a call
. "$(dirname "$0")/../utils/step.sh"
(($# == 3)) || usage
system=$1 data=$2 dir=$3
[[ $summed == true || -z $rttm ]] || die "--rttm gives the turns of summed calls; it cannot go with --summed false"
[[ $num_speakers =~ ^(1?[0-9]|20)?$ ]] || die "--num-speakers: expected a whole number up to 20, found '$num_speakers'"
need "$data" ${known_repeats:+"$known_repeats"}
begin "$dir"

extract() {
  python3 -P -m twowire.cli.extract --summed="$summed" --rttm="$rttm" --num-speakers="${num_speakers:-0}" \
    --channel="$channel" --remove-repeats="$remove_repeats" --known-repeats="$known_repeats" --remember="$remember" \
    --independent="$independent" --nj="$nj" -- "$system" "$data" "$dir"
}

if stage 2 "Finding the sides of the calls in $data"; then
  [[ -z $rttm ]] || once check_rttm check_rttm.py --max-skipped="$max_skipped" -- "$data" "$rttm"
  once extract extract
fi
finish "$dir/split/keys"
