#!/usr/bin/env bash
# Train a model for each speaker in <data> and put them in the cohort tree <tree-dir>/cohort.tree, which is made if it
# is not there. Speakers who are already enrolled keep their models. If another run is changing the tree, this one
# waits.
#
# Usage: steps/enroll_gmm.sh [options] <data> <tree-dir>
# Example: steps/enroll_gmm.sh data/enroll exp/tree
replace=false    # Give a new model to a speaker who is already enrolled from other audio
method=bottom-up # How a new tree groups its speakers: bottom-up or top-down
mfcc_config=     # Options of compute-mfcc-feats.py for a new tree, if not conf/mfcc_cohort.conf
channel=-1       # Channel to analyse, from 0; -1 sums them all
. "$(dirname "$0")/../utils/step.sh"
. "$TWOWIRE_ROOT/utils/internal/tree_dir.sh"
(($# == 2)) || usage
data=$1 dir=$2
need "$data"
[[ $method =~ ^(bottom-up|top-down)$ ]] || die "--method: expected bottom-up or top-down, found '$method'"
lock_tree_dir "$dir"
begin "$dir"
tree=$dir/cohort.tree work=$dir/unfinished old_tree=
if [[ -e $tree ]]; then
  old_tree=$tree
else
  mfcc_config=${mfcc_config:-$TWOWIRE_ROOT/conf/mfcc_cohort.conf}
fi

train() {
  train-speaker-gmms.py --tree="$old_tree" --replace="$replace" \
    -- "$work/mfcc.conf" "scp:$work/features/feats.scp" "$work/spk2utt.$1" "$work/models.$1"
}

enrol() {
  local models
  job_files models "$work/models.JOB"
  if [[ $old_tree ]]; then
    grow-cohort-tree.py --replace="$replace" -- "$tree" "${models[@]}"
  else
    build-cohort-tree.py --method="$method" -- "$tree" "${models[@]}"
  fi
}

if stage 1 "Computing features"; then
  plan_gmm_enrollment.py --mfcc-config="$mfcc_config" -- "$data" "$tree" "$work/mfcc.conf"
  step steps/make_features.sh --mfcc-config "$work/mfcc.conf" --channel "$channel" -- "$data" "$work/features"
fi

if stage 2 "Training the speakers' models"; then
  split_table "$work/features/spk2utt" "$work/spk2utt.JOB"
  parallel train train
fi
finish "$work/features/utt2spk" # before the tree changes: a run that skipped too much leaves it as it was

if stage 3 "Putting them in the tree"; then
  parallel --jobs 1 enrol enrol
  tell_from "$log_dir/enrol.1.log" .
fi
clear_tree_dir "$dir"
