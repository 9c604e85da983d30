#!/usr/bin/env bash
# Prepare the features that a UBM and an extractor are trained on: with deltas, of speech only, and normalised.
# <feat-dir> needs feats.scp and vad.scp. <out> gets feats.scp, utt2dur (seconds of speech) and the speakers' lists.
#
# Usage: steps/prepare_speaker_feats.sh [options] <stream-conf> <feat-dir> <out>
# Example: steps/prepare_speaker_feats.sh conf/stream_paper.conf exp/features/train exp/ready/train
. "$(dirname "$0")/../utils/step.sh"
(($# == 3)) || usage
stream=$1 data=$2 dir=$3
need "$stream" "$data/feats.scp" "$data/vad.scp"
[[ ! -e $dir/wav.scp && ! -e $dir/vad.scp ]] || die "$dir: holds a data directory that would be overwritten"
begin "$dir"

prepare() { # JOB
  local part=$dir/split/$1
  prepare-speaker-feats.py --config="$stream" --write-utt2dur="$part/utt2dur" \
    "scp,p:$part/raw.scp" "scp:$data/vad.scp" "ark,scp:$part/feats.ark,$part/feats.scp"
}

if stage 1 "Preparing the features of ${stream##*/}"; then
  split_table "$data/feats.scp" "$dir/split/JOB/raw.scp"
  parallel --mem 1G prepare prepare
  for list in feats.scp utt2dur; do merge_tables "$dir/split/JOB/$list" "$dir/$list"; done
fi
copy_labels "$data" "$dir"
finish "$data/feats.scp"
