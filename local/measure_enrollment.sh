#!/usr/bin/env bash
# Usage: local/measure_enrollment.sh [options] <system> <data> <out>
#
# Measure enrolment on simulated calls that break the paper's assumptions, and write <out>/results.
# <data> holds single speakers whom the system has not heard: wav.scp, utt2spk, utt2session and spk2gender.
#
# Example:
#   local/measure_enrollment.sh starter data/dev_clean exp/enrollment
num_cases=100    # Targets to simulate
num_calls=3      # Calls in an enrolment
one_session=true # Take a speaker's calls from one session; false spreads them
. "$(dirname "$0")/../utils/step.sh"
(($# == 3)) || usage
open_system "$1"
data=$2 dir=$3
begin "$dir"

if stage 0 "Simulating calls"; then
  once simulate "$TWOWIRE_ROOT/local/summed/simulate_enrollments.py" --num-cases="$num_cases" --num-calls="$num_calls" --one-session="$one_session" \
    -- "$data" "$dir/data"
fi
if stage 1 "Finding their sides"; then
  step steps/extract_sides.sh -- "$system" "$dir/data/calls" "$dir/sides_calls"
  step steps/extract_sides.sh --summed false -- "$system" "$dir/data/samples" "$dir/sides_samples"
fi
once measure "$TWOWIRE_ROOT/local/summed/measure_enrollment.py" -- "$system" "$dir/sides_calls" "$dir/sides_samples" "$dir/data/key.rttm" \
  "$dir/results"
cat "$dir/results"
finish "$data/wav.scp"
