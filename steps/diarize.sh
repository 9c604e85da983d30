#!/usr/bin/env bash
# Find who speaks when in each recording. <out> gets an rttm, and the same turns as Kaldi's segments and utt2spk.
# Speakers are counted, unless --num-speakers or <data>/reco2num_spk gives their number. If <data> has segments,
# nothing outside them is heard.
#
# Usage: steps/diarize.sh [options] <system-dir> <data> <out>
# Example: steps/diarize.sh starter data/test exp/diarize
num_speakers=0 # Speakers in every recording, from 1 to 20; 0 if not known
channel=-1     # Channel to hear, from 0; -1 sums them all
. "$(dirname "$0")/../utils/step.sh"
(($# == 3)) || usage
open_system "$1"
data=$2 dir=$3
features=$dir/features
[[ $num_speakers =~ ^(1?[0-9]|20)$ ]] || die "--num-speakers: expected a whole number up to 20, found '$num_speakers'"
need "$data" "$system/diarizer"
[[ ! -e $dir/wav.scp ]] || die "$dir: holds a data directory whose segments and utt2spk would be overwritten"
begin "$dir"

diarize() { # JOB
  local name known=()
  for name in reco2num_spk reco2regions; do
    track "$features/$name"
    [[ ! -e $features/$name ]] || known+=("--$name=$features/$name")
  done
  diarize-feats.py --num-speakers="$num_speakers" "${known[@]}" \
    -- "$system/diarizer" "scp,p:$dir/split/feats.$1.scp" "$dir/split/$1.rttm"
}

merge() {
  merge_tables "$dir/split/JOB.rttm" "$dir/rttm"
  rttm-to-segments.py -- "$dir/rttm" "$dir/segments" "$dir/utt2spk"
}

if stage 1 "Computing features"; then
  step steps/make_features.sh --mfcc-config "$system/mfcc.conf" --channel "$channel" --whole-recordings true \
    -- "$data" "$features"
fi

if stage 2 "Diarizing $data"; then
  split_table "$features/feats.scp" "$dir/split/feats.JOB.scp"
  parallel --mem 2G diarize diarize
  once merge merge
fi
finish "$features/mfcc/all/utt2spk"
