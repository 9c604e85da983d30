#!/usr/bin/env bash
# Score trials of enrolled models against calls. <out>/scores has `model call log-likelihood-ratio` in the order of
# the trials, <out>/probabilities and <out>/decisions the answers, and <out>/skipped whatever could not be scored.
#
# Usage: steps/verify.sh [options] <system-dir> <enroll-out> <test-data> <trials> <out>
# Example: steps/verify.sh starter exp/enroll data/test data/trials exp/verify
summed=true       # false: each recording is one speaker
rttm=             # Reference turns, to use instead of diarizing
num_speakers=     # Speakers in every call, if known
channel=auto      # Channel to use, from 0; -1 sums them; auto keeps them apart if each has its own speaker
remove_repeats=true # Leave out greetings and other recordings that the calls repeat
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
system=$1 enrolled=$2 data=$3 trials=$4 dir=$5
method=(--backend "$backend" --combine "$combine" --calibrate "$calibrate" --snorm "$snorm" --independent "$independent"
  --p-target "$p_target" --c-miss "$c_miss" --c-fa "$c_fa" --alternative "$alternative" --voice "$voice"
  --collection "$collection")
need "$enrolled" "$data" "$trials"
known=$enrolled/repeats
[[ -e $known ]] || known=
$calibrate || remove_repeats=false # the paper's scores are of whole calls
begin "$dir"

check_trials.py "${method[@]}" --summed="$summed" --max-skipped="$max_skipped" -- "$system" "$enrolled" "$data" "$trials"

if stage 1 "Finding the sides of each call"; then
  step steps/extract_sides.sh --summed "$summed" --rttm "$rttm" --num-speakers "$num_speakers" --channel "$channel" \
    --remove-repeats "$remove_repeats" --known-repeats "$known" --independent "$independent" \
    -- "$system" "$data" "$dir/sides"
fi

if stage 2 "Scoring"; then
  step steps/score.sh "${method[@]}" -- "$system" "$enrolled" "$dir/sides" "$trials" "$dir"
fi
finish
