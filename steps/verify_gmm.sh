#!/usr/bin/env bash
# Score lines of `speaker utterance [target|nontarget]` against a cohort tree. <out>/scores has `speaker utterance
# score` in the same order, <out>/decisions `speaker utterance yes|no|unsure log-likelihood-ratio`,
# <out>/probabilities `speaker utterance probability`, and <out>/skipped the trials that could not be scored.
#
# Usage: steps/verify_gmm.sh [options] <tree-dir> <test-data> <trials> <out>
# Example: steps/verify_gmm.sh --background cohort --level 4 exp/tree data/test data/trials exp/verify_gmm
background='test' # test (the speakers who fit the test best), cohort (the paper's), pooled, all or none
level=4           # The background has about 2^level speakers
channel=-1        # Channel to analyse, from 0; -1 sums them all
p_target=         # Your own prior probability that a claim is true, for a Bayes decision
c_miss=           # Cost of rejecting a true claim, for a Bayes decision
c_fa=             # Cost of accepting a false claim, for a Bayes decision
. "$(dirname "$0")/../utils/step.sh"
(($# == 4)) || usage
tree=$1/cohort.tree data=$2 trials=$3 dir=$4
need "$tree" "$data" "$trials"
[[ ! $1 -ef $dir ]] || die "$dir: holds the tree; name another folder for the scores"
begin "$dir"

score() {
  score-cohort.py --background="$background" --level="$level" --write-decisions="$dir/split/decisions.$1" \
    -- "$tree" "$dir/mfcc.conf" "scp:$dir/features/feats.scp" "$dir/split/trials.$1" "$dir/split/scores.$1"
}

if stage 1 "Computing features"; then
  check_cohort_tree.py --background="$background" --level="$level" --trials="$trials" -- "$tree" "$dir/mfcc.conf"
  step steps/make_features.sh --mfcc-config "$dir/mfcc.conf" --channel "$channel" -- "$data" "$dir/features"
fi

if stage 2 "Scoring the trials"; then
  split_table "$trials" "$dir/split/trials.JOB"
  parallel score score
  merge_tables "$dir/split/scores.JOB" "$dir/scores"
  merge_tables "$dir/split/decisions.JOB" "$dir/split/decisions"
  once decide decide_claims.py --p-target="$p_target" --c-miss="$c_miss" --c-fa="$c_fa" \
    -- "$tree" "$dir/split/decisions" "$dir/decisions" "$dir/probabilities"
fi
finish "$trials"
