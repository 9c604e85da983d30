#!/usr/bin/env bash
# Make clean speech resemble the sides of calls, and give the result MFCCs (feats.scp) and speech decisions (vad.scp).
# Each speaker's speech is cut into clips, and each copy of a clip goes through its own simulated telephone line. The
# audio is not kept. <feat-dir> also gets utt2spk, utt2session, utt2uniq and utt2speed.
#
# Usage: steps/make_augmented_features.sh [options] <data> <feat-dir>
# Example: steps/make_augmented_features.sh --speeds 1,1,0.9,1.1 data/train exp/features/train
mfcc_config=     # Options of compute-mfcc-feats.py, if not conf/mfcc.conf
speeds=1,0.9,1.1 # Speed of each copy; one may be repeated
clip_seconds=30  # Length of a clip
max_clips=8      # Most clips of one speaker in each copy
seed=0           # Random seed
. "$(dirname "$0")/../utils/step.sh"
(($# == 2)) || usage
data=$1 dir=$2
work=$dir/mfcc
need "$data/wav.scp"
[[ -e $data/spk2utt ]] || need "$data/utt2spk"
[[ ! -e $dir/wav.scp ]] || die "$dir: holds a data directory that would be overwritten"
begin "$dir"

compute() { # JOB
  local part=$work/$1
  augment_speech.py --job="$1" --num-jobs="$nj" --speeds="$speeds" --clip-seconds="$clip_seconds" \
    --max-clips="$max_clips" --mfcc-config="$dir/mfcc.conf" --seed="$seed" -- "$data" ark:- "$part" |
    compute-mfcc-feats.py --config="$dir/mfcc.conf" ark:- "ark,scp:$part/feats.ark,$part/feats.scp"
  detect-speech.py "ark:$part/feats.ark" "ark,scp:$part/vad.ark,$part/vad.scp"
}

merge() {
  local list
  for list in feats.scp vad.scp utt2spk utt2session utt2uniq utt2speed; do
    merge_tables "$work/JOB/$list" "$dir/$list"
  done
}

if stage 1 "Sending copies of $data at speeds $speeds through random lines"; then
  copy "${mfcc_config:-$TWOWIRE_ROOT/conf/mfcc.conf}" "$dir/mfcc.conf"
  parallel --mem 1G augment compute
  once merge merge
  copy_lists "$data" "$dir" spk2gender
fi
finish "$data/wav.scp"
