#!/usr/bin/env bash
# Usage: steps/train_extractor.sh [options] <ubm> <data> <out>
#
# Train an i-vector extractor, <out>/final.ie, and put a copy of the UBM beside it.
# <data>/feats.scp must hold the same prepared features as for the UBM. Their statistics are kept in <out>/stats.scp.
#
# Example:
#   steps/train_extractor.sh --ivector-dim 200 exp/ubm/final.ubm data/train_ready exp/extractor
ivector_dim=200 # Dimension of the i-vectors
num_iters=5     # Iterations of EM
seed=0          # Random seed
. "$(dirname "$0")/../utils/step.sh"
(($# == 3)) || usage
ubm=$1 data=$2 dir=$3
work=$dir/extractor_iterations
[[ $num_iters =~ ^[1-9][0-9]*$ ]] || die "--num-iters: expected a whole number above 0, found '$num_iters'"
need "$ubm" "$data/feats.scp"
begin "$dir"

compute_stats() { # JOB
  compute-baum-welch-stats.py "$ubm" "scp,p:$work/feats.$1.scp" "ark,scp:$dir/stats.$1.ark,$work/stats.$1.scp"
}

accumulate() { # JOB ITERATION
  ivector-extractor-acc-from-stats.py "$work/$(($2 - 1)).ie" "scp:$work/stats.$1.scp" "$work/$2.$1.acc"
}

update() { # JOB ITERATION
  local accs
  job_files accs "$work/$2.JOB.acc"
  ivector-extractor-sum-accs.py "${accs[@]}" "$work/$2.acc"
  ivector-extractor-est.py "$work/$(($2 - 1)).ie" "$work/$2.acc" "$work/$2.ie"
}

# This is one job, reused as a whole, so that the accumulators, which can take gigabytes each, need not be kept.
iterate() { # ITERATION
  parallel --mem "$memory" "extractor_accumulate.$1" accumulate "$1"
  parallel --jobs 1 --mem "$memory" "extractor_update.$1" update "$1"
  remove "$work/$1".*acc
}

if stage 0 "Computing Baum-Welch statistics"; then
  once extractor_init ivector-extractor-init.py --ivector-dim="$ivector_dim" --seed="$seed" "$ubm" "$work/0.ie"
  split_table "$data/feats.scp" "$work/feats.JOB.scp"
  parallel --mem 500M stats compute_stats
  merge_tables "$work/stats.JOB.scp" "$dir/stats.scp"
else
  split_table "$dir/stats.scp" "$work/stats.JOB.scp" # --nj may have changed since
fi
memory=$(ivector-extractor-memory.py --training "$work/0.ie")
for ((pass = 1; pass <= num_iters; pass++)); do
  if stage $pass "Iteration $pass of $num_iters"; then
    once extractor_iteration.$pass iterate $pass
  fi
done
copy "$ubm" "$dir/final.ubm"
copy "$work/$num_iters.ie" "$dir/final.ie"
finish "$data/feats.scp"
