#!/usr/bin/env bash
# Usage: steps/score.sh [options] <system> <enroll-dir> <sides-dir> <trials> <out>
#
# Score lines of `model call [target|nontarget]`, in their order. <out>/scores has `model call log-likelihood-ratio`,
# <out>/probabilities `model call probability`, <out>/decisions `model call yes|no|unsure closest-side`, and
# <out>/skipped the trials that could not be scored. Scores come from a model that is fitted to the calls themselves,
# and kept as <out>/collection. <system> may be `cosine`.
#
# Example:
#   steps/score.sh exp/system exp/enroll exp/sides_test data/trials exp/verify
backend=          # For independent or raw scores: lda (with cosine), plda or htplda; plda by default
combine=          # Over a call's sides: sum or max; by default, likelihood ratios are summed
calibrate=true    # false gives the paper's raw scores, and no decisions
snorm=            # true or false: s-norm by the system's own cohort, for independent or raw scores
p_target=         # Your own prior probability that the speaker is in a call, for a Bayes decision
c_miss=           # Cost of missing the speaker, for a Bayes decision
c_fa=             # Cost of a false alarm, for a Bayes decision
independent=false # Learn nothing from the other calls, as NIST's rules demand
collection=       # Use this `collection` file of an earlier run, and do not learn from these calls
alternative=false # Where several voices recur in an enrolment, score one that was not chosen
voice=2           # The voice that --alternative scores; 1 is the chosen target
. "$(dirname "$0")/../utils/step.sh"
(($# == 5)) || usage
system=$1 enrolled=$2 sides=$3 trials=$4 dir=$5
need "$enrolled" "$sides" "$trials"
begin "$dir"

score() {
  score-calls.py --backend="$backend" --combine="$combine" --calibrate="$calibrate" ${snorm:+"--snorm=$snorm"} \
    --p-target="$p_target" --c-miss="$c_miss" --c-fa="$c_fa" --alternative="$alternative" --voice="$voice" \
    --independent="$independent" --collection="$collection" --write-collection="$dir/collection" \
    --write-probabilities="$dir/probabilities" \
    -- "$system" "$enrolled" "$sides" "$trials" "$dir/scores" "$dir/decisions"
}

if stage 0 "Scoring the trials"; then
  parallel --jobs 1 score score
fi
finish "$trials"
