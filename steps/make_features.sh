#!/usr/bin/env bash
# Copy a data directory and give the copy MFCCs (feats.scp) and speech decisions (vad.scp).
#
# Usage: steps/make_features.sh [options] <data> <feat-dir>
# Example: steps/make_features.sh data/test exp/features/test
mfcc_config=           # Options of compute-mfcc-feats.py, if not conf/mfcc.conf
channel=-1             # Channel to analyse, from 0; -1 sums them all
whole_recordings=false # Analyse whole recordings, and keep their segments as reco2regions
. "$(dirname "$0")/../utils/step.sh"
(($# == 2)) || usage
data=$1 dir=$2
need "$data"
[[ ! $data -ef $dir ]] || die "$dir: the features go into a copy of the data directory; name another folder"
[[ ! -e $dir/wav.scp || -d $dir/mfcc ]] || die "$dir: holds a data directory that would be overwritten"
begin "$dir"
work=$dir/mfcc

compute() {
  local part=$work/$1 features="ark,scp:$work/$1.feats.ark,$work/$1.feats.scp"
  track "$part/segments"
  if [[ -e $part/segments ]]; then
    extract-segments.py --channel="$channel" "scp,p:$part/wav.scp" "$part/segments" ark:- |
      compute-mfcc-feats.py --config="$dir/mfcc.conf" ark:- "$features"
  else
    compute-mfcc-feats.py --config="$dir/mfcc.conf" --channel="$channel" "scp,p:$part/wav.scp" "$features"
  fi
  detect-speech.py "ark:$work/$1.feats.ark" "ark,scp:$work/$1.vad.ark,$work/$1.vad.scp"
}

if stage 1 "Computing the features of $data"; then
  copy "${mfcc_config:-$TWOWIRE_ROOT/conf/mfcc.conf}" "$dir/mfcc.conf"
  once plan plan_features.py --config="$dir/mfcc.conf" --whole-recordings="$whole_recordings" \
    -- "$data" "$nj" "$work"
  parallel mfcc compute
  once collect collect_features.py -- "$work" "$nj" "$dir"
fi
finish "$work/all/utt2spk"
