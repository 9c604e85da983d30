#!/usr/bin/env bash
# Copy a system, with back ends that are trained on your recordings of one speaker each. `neural` comes with none, and
# needs them for independent scores and for the paper's PLDA. <train-data> needs wav.scp and utt2spk.
# Enrolments and sides made with the old system stay valid for the new one. <new-system>/work can be deleted afterwards.
#
# Usage: steps/add_backend.sh [options] <system> <train-data> <new-system>
# Example: steps/add_backend.sh neural data/train exp/neural_plda
augment=true    # Send the speech through random telephone lines; false for speech that came down real ones
speeds=1,1      # Speed of each copy of the speech
clip_seconds=30 # Length of a clip
max_clips=4     # Most clips of one speaker in each copy
lda_dim=200     # Dimensions kept for cosine scoring and heavy-tailed PLDA
plda_dim=1000   # Most dimensions kept for Gaussian PLDA, the default back end
ridge=0.7       # Regularisation of the within-speaker covariance, 0 to 1
seed=0          # Random seed
. "$(dirname "$0")/../utils/step.sh"
(($# == 3)) || usage
data=$2 dir=$3
work=$dir/work
need "$data/wav.scp"
[[ -e $data/spk2utt ]] || need "$data/utt2spk"
[[ ! -e $dir/wav.scp ]] || die "$dir: is a data directory; name another folder for the system"
open_system "$1"
add_backend.py -- "$system" "$dir"
begin "$work"

embed() { # JOB
  local part=$work/vectors/$1
  augment_speech.py --job="$1" --num-jobs="$nj" --lines="$augment" --speeds="$speeds" --clip-seconds="$clip_seconds" \
    --max-clips="$max_clips" --seed="$seed" -- "$data" ark:- "$part" |
    embed_speech.py -- "$system" ark:- "ark,scp:$part/ivector.ark,$part/ivector.scp" "$part/utt2dur"
}

merge() {
  local list
  for list in ivector.scp utt2{dur,spk,session,uniq,speed}; do
    merge_tables "$work/vectors/JOB/$list" "$work/vectors/$list"
  done
}

if stage 1 "Extracting vectors from clips of $data"; then
  parallel --mem 2G embed embed
  once merge merge
  copy_lists "$data" "$work/vectors" spk2gender
fi

if stage 2 "Training the back ends"; then
  step steps/train_backend.sh --lda-dim "$lda_dim" --plda-dim "$plda_dim" --ridge "$ridge" \
    -- "$work/vectors" "$work/backend"
  once assemble add_backend.py -- "$system" "$dir" "$work/backend"
fi
finish "$data/wav.scp"
tell "Wrote the system $dir"
