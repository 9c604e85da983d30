#!/usr/bin/env bash
# Enrol 5,000 voices, made from LibriSpeech speakers at several speeds, then one more, and measure the time and memory
# that adding a speaker and scoring a trial take. The figures go to <work-dir>/results.txt.
#
# Usage: local/run_large_tree.sh [options] <LibriSpeech-dir> <work-dir>
# Example: local/run_large_tree.sh corpora/LibriSpeech work/large_tree
subsets= # Subsets to draw speakers from, separated by commas; without it, all
design=  # Options for prepare-multi-env.py, if not conf/large_tree.conf
. "$(dirname "$0")/../utils/step.sh"
(($# == 2)) || usage
corpus=$1 work=$2 design=${design:-$TWOWIRE_ROOT/conf/large_tree.conf}
need "$corpus" "$design"
begin "$work"

# enrol PART: run the step as a user would, and note the CPU time of all its processes. A subshell has its own runner.
enrol() {
  local TIMEFORMAT="steps/enroll_gmm.sh on the speakers in $1/: %U s user, %S s system"
  { time (step steps/enroll_gmm.sh -- "$work/data/$1" "$work/tree" 2>&3); } 3>&2 2>"$work/$1.time"
}

enrol_both() {
  remove "$work/tree/cohort.tree"
  enrol first
  enrol added
  track "$work/tree/cohort.tree"
}

measure() {
  "$TWOWIRE_ROOT/local/multi_env/time_cohort_tree.py" -- "$work/tree/cohort.tree" "scp:$work/test/feats.scp" \
    >"$work/search.time"
  concatenate "$work/results.txt" "$work/search.time" "$work/first.time" "$work/added.time"
}

if stage 1 "Recording the voices"; then
  once prepare prepare-multi-env.py --config="$design" --subsets="$subsets" -- "$corpus" "$work/data"
fi

if stage 2 "Enrolling them"; then
  once enrol enrol_both
fi

if stage 3 "Measuring"; then
  step steps/make_features.sh --mfcc-config "$TWOWIRE_ROOT/conf/mfcc_cohort.conf" -- "$work/data/test" "$work/test"
  once measure measure
  cat -- "$work/results.txt"
fi
finish
