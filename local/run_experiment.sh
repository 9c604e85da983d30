#!/usr/bin/env bash
# Run the summed-channel paper's experiment with a trained system, and write its tables to <exp-dir>/tables.
# Each diarization and each i-vector is computed once, however many tables use it. docs/librispeech.md describes the
# task directory, which the two recipes prepare.
#
# Usage: local/run_experiment.sh [options] <system-dir> <task-dir> <exp-dir>
# Example: local/run_experiment.sh exp/system data/task exp
. "$(dirname "$0")/../utils/step.sh"
(($# == 3)) || usage
task=$2 dir=$3
lists=$dir/lists
open_system "$1"
begin "$dir"
"$TWOWIRE_ROOT/local/summed/plan_experiment.py" -- "$task" "$lists"

# The lists come in on descriptor 3, since a launcher may read standard input.
if stage 1 "Finding the sides of every call, and their i-vectors"; then
  while read -ru 3 condition audio diarization; do
    log "$condition: $task/$audio, diarization $diarization"
    subset_data_dir.py --utt-list="$lists/$condition.calls" -- "$task/$audio" "$dir/calls/$condition"
    case $diarization in
      none) turns=(--summed false) ;;
      reference) turns=(--rttm "$task/key/$audio.rttm") ;;
      system) turns=(--num-speakers 2) ;;
    esac
    step steps/extract_sides.sh "${turns[@]}" -- "$system" "$dir/calls/$condition" "$dir/sides/$condition"
  done 3<"$lists/conditions"
fi

if stage 2 "Choosing the targets' sides by each objective"; then
  while read -ru 3 enrolment condition objective; do
    step steps/select_targets.sh --plain true --objective "$objective" --backend htplda \
      --model2gender "$task/enroll/model2gender" \
      -- "$system" "$dir/sides/$condition" "$lists/$condition.model2reco" "$dir/enroll/$enrolment"
  done 3<"$lists/enrolments"
fi

if stage 3 "Scoring the trials"; then
  while read -ru 3 run enrolment trials test backend combine; do
    step steps/score.sh --calibrate false --backend "$backend" --combine "$combine" \
      -- "$system" "$dir/enroll/$enrolment" "$dir/sides/$test" "$lists/$trials.trials" "$dir/scores/$run"
  done 3<"$lists/runs"
fi

finish "$task/trials"
"$TWOWIRE_ROOT/local/summed/report_experiment.py" -- "$task" "$dir" "$dir/tables"
