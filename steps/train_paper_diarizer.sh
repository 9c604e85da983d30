#!/usr/bin/env bash
# Train the summed-channel paper's diarizer: a UBM and an extractor on the unnormalised MFCCs of the speech in <data>,
# whose utterances hold one speaker each. The diarizer is <out>/final.*; the rest of <out> can be deleted.
#
# Usage: steps/train_paper_diarizer.sh [options] <data> <out>
# Example: steps/train_paper_diarizer.sh data/train exp/diarizer
mfcc_config=conf/mfcc.conf # Options of compute-mfcc-feats.py
num_gauss=1024             # Gaussians in the UBM
ubm_frames=500000          # Frames that it is first trained on
ubm_iters=4                # Its further iterations, on every fifth frame of all the data
ivector_dim=100            # Dimension of the i-vectors
num_iters=5                # Iterations of the extractor's training
seed=0                     # Random seed
. "$(dirname "$0")/../utils/step.sh"
(($# == 2)) || usage
data=$1 dir=$2
work=$dir/work
mfcc_config=$(find_conf "$mfcc_config")
need "$data/wav.scp" "$mfcc_config"
begin "$dir"

select_speech() { # JOB
  local part=$work/speech/$1
  select-voiced-frames.py "scp,p:$part.raw.scp" "scp:$work/features/vad.scp" "ark,scp:$part.ark,$part.scp"
}

if stage 1 "Computing the diarizer's features"; then
  step steps/make_features.sh --mfcc-config "$mfcc_config" -- "$data" "$work/features"
  split_table "$work/features/feats.scp" "$work/speech/JOB.raw.scp"
  parallel speech select_speech
  merge_tables "$work/speech/JOB.scp" "$work/speech/feats.scp"
fi

if stage 2 "Training the diarizer's UBM and extractor"; then
  step steps/train_ubm.sh --num-gauss "$num_gauss" --num-frames "$ubm_frames" --num-iters "$ubm_iters" --subsample 5 \
    --seed "$seed" -- "$work/speech" "$work/ubm"
  step steps/train_extractor.sh --ivector-dim "$ivector_dim" --num-iters "$num_iters" --seed "$seed" \
    -- "$work/ubm/final.ubm" "$work/speech" "$work/extractor"
fi
copy "$mfcc_config" "$dir/final.conf"
for name in final.{ubm,ie}; do copy "$work/extractor/$name" "$dir/$name"; done
finish "$work/features/feats.scp"
