#!/usr/bin/env bash
# Train a diarizer on calls simulated from one-speaker recordings. <data> needs wav.scp and utt2spk, and should not be
# augmented. Time and memory depend on the options, not on the size of <data>.
# The diarizer is <out>/final.*; the rest of <out> can be deleted.
#
# Usage: steps/train_diarizer.sh [options] <data> <out>
# Example, as a quick trial of the data:
#   steps/train_diarizer.sh --num-calls 10 --num-updates 20 --num-iters 1 --num-gauss 16 data/train exp/diarizer
mfcc_config=conf/mfcc.conf # Options of compute-mfcc-feats.py
music=                     # Data directory of recorded music without voices, to train on besides the synthetic music
num_calls=1500             # Calls to simulate, each of about 40 s
width=96                   # Units in each layer of the network that detects speech and overlap
num_updates=12000          # Training updates of that network
num_gauss=256              # Gaussians in the UBM
ivector_dim=120            # Dimension of the i-vectors
num_iters=5                # Iterations of the extractor's training
seed=0                     # Random seed
. "$(dirname "$0")/../utils/step.sh"
(($# == 2)) || usage
data=$1 dir=$2
work=$dir/work
mfcc_config=$(find_conf "$mfcc_config")
need "$data/wav.scp" "$mfcc_config" ${music:+"$music/wav.scp"}
[[ -e $data/spk2utt ]] || need "$data/utt2spk"
begin "$dir"

simulate() { # JOB
  local calls=$work/calls/$1 sides=$work/sides/$1
  mix-calls.py --job="$1" --num-jobs="$nj" --num-calls="$num_calls" --seed="$seed" --min-speakers=1 --max-speakers=4 \
    --min-seconds=8 --max-seconds=24 --speed-range=0.12 --one-line-share=0.35 --sound-share=0.45 --gated-share=0.2 \
    --heated-share=0.5 --lively-share=0.7 --recorder-share=0.35 --music="$music" -- "$data" ark:- "$calls.rttm" |
    compute-mfcc-feats.py --config="$mfcc_config" --num-linear-ceps=0 ark:- "ark,scp:$calls.ark,$calls.scp"
  prepare-diarizer-feats.py -- "ark:$calls.ark" "$calls.rttm" "ark,scp:$sides.ark,$sides.scp"
}

merge() {
  merge_tables "$work/calls/JOB.rttm" "$work/calls/rttm"
  merge_tables "$work/calls/JOB.scp" "$work/calls/feats.scp"
  merge_tables "$work/sides/JOB.scp" "$work/sides/feats.scp"
}

# Stored at one byte a value, the extractor diarizes as well as in float32.
train_within() {
  ivector-extractor-compact.py -- "$work/extractor/final.ie" "$work/final.ie"
  train-segment-variability.py -- "$work/ubm/final.ubm" "$work/final.ie" "scp:$work/sides/feats.scp" "$work/final.within"
}

train_counter() {
  train-voice-counter.py --width="$width" --num-updates="$num_updates" --seed="$seed" \
    -- "scp:$work/calls/feats.scp" "$work/calls/rttm" "$work/final.counter"
}

if stage 1 "Simulating $num_calls calls"; then
  parallel --mem 1G simulate simulate
  once merge merge
fi

if stage 2 "Training the speaker models"; then
  step steps/train_ubm.sh --num-gauss "$num_gauss" --num-frames $((num_gauss < 256 ? 1000 * num_gauss : 256000)) \
    --num-iters 0 --seed "$seed" -- "$work/sides" "$work/ubm"
  step steps/train_extractor.sh --ivector-dim "$ivector_dim" --num-iters "$num_iters" --seed "$seed" \
    -- "$work/ubm/final.ubm" "$work/sides" "$work/extractor"
  parallel --jobs 1 --mem 1G within train_within
fi

if stage 3 "Training the voice counter"; then
  parallel --jobs 1 --mem "$((500 + num_calls))M" counter train_counter
fi
copy "$mfcc_config" "$dir/final.conf"
copy "$work/ubm/final.ubm" "$dir/final.ubm"
for name in final.{ie,within,counter}; do copy "$work/$name" "$dir/$name"; done
finish "$data/wav.scp"
