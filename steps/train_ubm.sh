#!/usr/bin/env bash
# Usage: steps/train_ubm.sh [options] <data> <out>
#
# Train a diagonal UBM, <out>/final.ubm, first on a sample of frames and then on them all.
# <data>/feats.scp must hold normalised features of speech only, as prepare_speaker_feats.sh writes them.
#
# Example:
#   steps/train_ubm.sh --num-gauss 2048 --num-frames 500000 --subsample 5 data/train_ready exp/ubm
num_gauss=512     # Gaussians
num_frames=200000 # Frames in the sample
num_init_iters=20 # Iterations on the sample
num_iters=4       # Iterations on all the data
subsample=1       # Those iterations take one frame in this many
seed=0            # Random seed
. "$(dirname "$0")/../utils/step.sh"
(($# == 2)) || usage
data=$1 dir=$2
work=$dir/ubm_iterations
[[ $num_iters =~ ^(0|[1-9][0-9]*)$ ]] || die "--num-iters: expected a whole number, found '$num_iters'"
need "$data/feats.scp"
begin "$dir"

initialise() {
  gmm-global-init-from-feats.py --num-gauss="$num_gauss" --num-frames="$num_frames" --num-iters="$num_init_iters" \
    --srand="$seed" "scp,p:$data/feats.scp" "$work/0.ubm"
}

accumulate() { # JOB ITERATION
  subsample-feats.py --n="$subsample" "scp,p:$work/feats.$1.scp" ark:- |
    gmm-global-acc-stats.py "$work/$(($2 - 1)).ubm" ark:- "$work/$2.$1.acc"
}

update() { # ITERATION
  local accs
  job_files accs "$work/$1.JOB.acc"
  gmm-global-sum-accs.py - "${accs[@]}" |
    gmm-global-est.py --remove-low-count-gaussians=false --min-gaussian-occupancy=3 --min-gaussian-weight=0 \
      --min-variance=0 --variance-floor=0.01 "$work/$(($1 - 1)).ubm" - "$work/$1.ubm"
}

split_table "$data/feats.scp" "$work/feats.JOB.scp"
if stage 0 "Training $num_gauss Gaussians on a sample of frames"; then
  parallel --jobs 1 --mem 2G ubm_init initialise
fi
for ((pass = 1; pass <= num_iters; pass++)); do
  if stage $pass "Iteration $pass of $num_iters"; then
    parallel --mem 500M ubm_accumulate.$pass accumulate $pass
    once ubm_update.$pass update $pass
  fi
done
copy "$work/$num_iters.ubm" "$dir/final.ubm"
finish "$data/feats.scp"
