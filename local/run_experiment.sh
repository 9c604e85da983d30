#!/usr/bin/env bash
# Run the summed-channel paper's experiment with a trained system, and write its tables to <exp-dir>/tables.
# Each diarization and each vector is computed once, however many tables use it. docs/librispeech.md describes the
# task directory, which the two recipes prepare.
#
# Usage: local/run_experiment.sh [options] <system-dir> <task-dir> <exp-dir>
# Example: local/run_experiment.sh exp/system data/task exp
train_data= # Recordings to train back ends on first, into <exp-dir>/system; `neural` comes with none
sides=      # Folder of sides that another toolkit made: a sides directory for each condition, such as 3summed2
. "$(dirname "$0")/../utils/step.sh"
(($# == 3)) || usage
task=$2 dir=$3
lists=$dir/lists
[[ -z $sides || -z $train_data ]] || die "--train-data is for a system that hears; with --sides, use steps/train_backend.sh"
need "$task/trials" ${sides:+"$sides"}
system=$1
[[ $sides ]] || open_system "$1"
begin "$dir"

if [[ $train_data ]]; then
  stage 0 "Training the back ends" && step steps/add_backend.sh -- "$system" "$train_data" "$dir/system"
  system=$dir/system
fi
"$TWOWIRE_ROOT/local/summed/plan_experiment.py" --sides="$sides" -- "$system" "$task" "$lists"

# Each line of `enrolments` and of `runs` is a job.
select_targets() { # JOB
  local enrolment condition objective backend method=()
  track "$lists/enrolments"
  read -r enrolment condition objective backend <<<"$(sed -n "$1p" "$lists/enrolments")"
  [[ $objective == default ]] || method=(--plain=true --objective="$objective" --backend="$backend")
  select-targets.py "${method[@]}" --model2gender="$task/enroll/model2gender" \
    -- "$system" "${sides:-$dir/sides}/$condition" "$lists/$condition.model2reco" "$dir/enroll/$enrolment"
}

# The paper's raw scores depend on nothing but their own trial, as NIST's rules require. twowire's default scores learn
# from the other calls.
score() { # JOB
  local run enrolment trials test backend combine method=()
  track "$lists/runs"
  read -r run enrolment trials test backend combine <<<"$(sed -n "$1p" "$lists/runs")"
  [[ $backend == default ]] || method=(--calibrate=false --backend="$backend" --combine="$combine")
  score-calls.py "${method[@]}" -- "$system" "$dir/enroll/$enrolment" \
    "${sides:-$dir/sides}/$test" "$lists/$trials.trials" "$dir/scores/$run/scores" "$dir/scores/$run/decisions"
}

# The list comes in on descriptor 3, since a launcher may read standard input.
if [[ -z $sides ]] && stage 1 "Finding the sides of every call, and their vectors"; then
  while read -ru 3 condition audio diarization; do
    log "$condition: $task/$audio, diarization $diarization"
    subset_data_dir.py --utt-list="$lists/$condition.calls" -- "$task/$audio" "$dir/calls/$condition"
    case $diarization in
      none) turns=(--summed false) ;;
      reference) turns=(--rttm "$task/key/$audio.rttm") ;;
      system) turns=(--num-speakers 2) ;;
    esac
    step steps/extract_sides.sh --channel -1 --remove-repeats false "${turns[@]}" \
      -- "$system" "$dir/calls/$condition" "$dir/sides/$condition"
  done 3<"$lists/conditions"
fi

if stage 2 "Choosing the targets' sides by each objective"; then
  parallel --jobs "$(grep -c . "$lists/enrolments")" select select_targets
fi

if stage 3 "Scoring the trials"; then
  parallel --jobs "$(grep -c . "$lists/runs")" score score
fi

finish "$task/trials"
"$TWOWIRE_ROOT/local/summed/report_experiment.py" --sides="$sides" -- "$task" "$dir" "$dir/tables"
