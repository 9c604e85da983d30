#!/usr/bin/env bash
# Split each call into its speakers, the sides, and give each side a vector. <out> gets reco2side, side2dur, an rttm
# whose speakers are the sides, and <gender>/ivector.scp for each gender of the system.
#
# Usage: steps/extract_sides.sh [options] <system-dir> <data> <out>
# Example: steps/extract_sides.sh starter data/test exp/sides_test
summed=true   # false: each utterance is one side, and nothing is diarized
rttm=         # Reference turns, to use instead of diarizing
num_speakers= # Speakers in every call, if known
channel=-1    # Channel to hear, from 0; -1 sums them all
. "$(dirname "$0")/../utils/step.sh"
(($# == 3)) || usage
open_system "$1"
data=$2 dir=$3
[[ $summed == true || -z $rttm ]] || die "--rttm gives the turns of summed calls; it cannot go with --summed false"
need "$data"
begin "$dir"

if [[ $summed == true && -z $rttm ]]; then
  features=$dir/diarization/features turns=$dir/diarization/rttm
else
  features=$dir/features turns=$rttm
fi

extract() {
  local gender
  for gender in "${genders[@]}"; do
    extract-side-vectors.py --rttm="$turns" --gender="$gender" -- "$system" "$features" "$dir/split/feats.$1.scp" \
      "ark,scp:$dir/$gender/ivector.$1.ark,$dir/$gender/ivector.$1.scp" "$dir/split/$gender.$1"
  done
}

merge() {
  local name
  for name in reco2side side2dur rttm; do merge_tables "$dir/split/${genders[0]}.JOB/$name" "$dir/$name"; done
  for name in "${genders[@]}"; do merge_tables "$dir/$name/ivector.JOB.scp" "$dir/$name/ivector.scp"; done
  copy "$dir/split/${genders[0]}.1/system_id" "$dir/system_id"
}

if stage 1 "Finding the speech in $data"; then
  if [[ $turns == "$rttm" ]]; then
    [[ -z $rttm ]] || once check_rttm check_rttm.py --max-skipped="$max_skipped" -- "$data" "$rttm"
    step steps/make_features.sh --mfcc-config "$system/mfcc.conf" --channel "$channel" --whole-recordings "$summed" \
      -- "$data" "$features"
  else
    step steps/diarize.sh --channel "$channel" ${num_speakers:+--num-speakers "$num_speakers"} \
      -- "$system" "$data" "$dir/diarization"
  fi
fi

if stage 2 "Extracting a vector for each side"; then
  split_table "$features/feats.scp" "$dir/split/feats.JOB.scp"
  parallel --mem "$(ivector-extractor-memory.py "$system/${genders[0]}/final.ie")" extract extract
  once merge merge
fi
finish "$features/feats.scp"
