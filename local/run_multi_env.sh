#!/usr/bin/env bash
# The multi-environment paper's experiment, on LibriSpeech speakers in babble through eight microphones. Each draw of
# speakers and microphones enrols 125 speakers, grows the tree to 222, and scores the same trials against both trees.
# The result is <work-dir>/report/index.html. After an interruption, the same command carries on.
#
# Usage: local/run_multi_env.sh [options] <LibriSpeech-dir> <work-dir>
# Example: local/run_multi_env.sh --microphones corpora/impulse_responses corpora/LibriSpeech work/multi_env
microphones=       # Folder of measured impulse responses; without it they are generated
subsets=           # Subsets to draw speakers from, separated by commas; without it, all
num_draws=5        # Draws of speakers and microphones
seed=1             # Seed of the first draw
level=4            # Cohort level at which the backgrounds are compared
levels='1 2 3 4 5' # Levels at which the paper's cohort is measured too
design=            # Other sizes than the paper's, as a file of options for prepare-multi-env.py
. "$(dirname "$0")/../utils/step.sh"
(($# == 2)) || usage
corpus=$1 work=$2
need "$corpus" ${microphones:+"$microphones"} ${design:+"$design"}
[[ $num_draws =~ ^[1-9][0-9]*$ && $seed =~ ^(0|[1-9][0-9]*)$ ]] || die "--num-draws and --seed: expected whole numbers"
[[ $levels =~ ^[0-9\ ]*$ ]] || die "--levels: expected whole numbers separated by spaces, found '$levels'"
begin "$work"
# shellcheck disable=SC2086  # a list of numbers
read -ra systems <<<"$(printf 'cohort-%s\n' $levels "$level" | sort -u | tr '\n' ' ')"
systems=(none-0 "${systems[@]}" "pooled-$level" "test-$level")

prepare() {
  local own_seed=$((seed + $1 - 1))
  prepare-multi-env.py --config="$design" --microphones="$microphones" --subsets="$subsets" --seed="$own_seed" \
    -- "$corpus" "$work/draw$own_seed/data"
}

# enrol DRAW: both trees start afresh, so that neither keeps a speaker of an earlier design.
enrol() {
  remove "$1"/{first,grown}/tree/cohort.tree
  step steps/enroll_gmm.sh -- "$1/data/first" "$1/first/tree"
  copy "$1/first/tree/cohort.tree" "$1/grown/tree/cohort.tree"
  step steps/enroll_gmm.sh -- "$1/data/added" "$1/grown/tree"
}

# score JOB DRAW: each job takes one system, on both trees. All of them share one set of features.
score() {
  local system=${systems[$1 - 1]} tree
  for tree in "$2/first" "$2/grown"; do
    score-cohort.py --background="${system%-*}" --level="${system#*-}" -- "$tree/tree/cohort.tree" \
      "$2/test/mfcc.conf" "scp:$2/test/feats.scp" "$2/data/trials" "$tree/scores.$system"
  done
}

if stage 1 "Recording the speakers of $num_draws draws"; then
  parallel --jobs "$num_draws" prepare prepare
fi

draws=()
for ((number = seed; number < seed + num_draws; number++)); do
  draw=$work/draw$number
  draws+=("$draw")
  if stage 2 "Draw $number: enrolling"; then
    once "enrol$number" enrol "$draw"
  fi
  if stage 3 "Draw $number: scoring"; then
    step steps/make_features.sh --mfcc-config "$TWOWIRE_ROOT/conf/mfcc_cohort.conf" -- "$draw/data/test" "$draw/test"
    parallel --jobs "${#systems[@]}" "score$number" score "$draw"
  fi
done

if stage 4 "Writing $work/report/index.html"; then
  "$TWOWIRE_ROOT/local/multi_env/report_multi_env.py" --level="$level" -- "${systems[*]}" "$work/report" "${draws[@]}"
  cat -- "$work/report/results.txt"
fi
finish
