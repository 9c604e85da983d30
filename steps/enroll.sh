#!/usr/bin/env bash
# Enrol each model of <data>/model2reco (or spk2utt) from calls in which others speak too. <out>/target.rttm has the
# chosen turns, and <out>/status each model's verdict and posterior.
#
# Usage: steps/enroll.sh [options] <system-dir> <data> <out>
# Example: steps/enroll.sh starter data/enroll exp/enroll
objective=         # Pick the target's sides by one of the paper's rules: cos, like, like-bar, post or post-bar
backend=           # The PLDA that the objective uses: plda, the default, or htplda
plain=false        # As in the paper: one side from every call, by like-bar unless told, and no doubts
summed=true        # false: each recording is the target alone
rttm=              # Reference turns, to use instead of diarizing
num_speakers=      # Speakers in every call, if known
channel=auto       # Channel to use, from 0; -1 sums them; auto keeps them apart if each has its own speaker
remove_repeats=true # Leave out greetings and other recordings that the calls repeat
target_sample=     # Data directory of recordings of the target alone
model2sample=      # Each model's recordings in --target-sample, if there are several models
exclude_sample=    # Data directory of recordings of people who are no model's target, one to a recording
. "$(dirname "$0")/../utils/step.sh"
(($# == 3)) || usage
system=$1 data=$2 dir=$3
method=(--objective "$objective" --backend "$backend" --plain "$plain" --summed "$summed")
need "$data" ${target_sample:+"$target_sample"} ${model2sample:+"$model2sample"} ${exclude_sample:+"$exclude_sample"}
begin "$dir"

[[ $target_sample$exclude_sample ]] && has_samples=true || has_samples=false
once list_models list_models.py "${method[@]}" --has-samples="$has_samples" -- "$system" "$data" "$dir/lists"

if stage 1 "Finding the sides of each call"; then
  step steps/extract_sides.sh --summed "$summed" --rttm "$rttm" --num-speakers "$num_speakers" --channel "$channel" \
    --remove-repeats "$remove_repeats" -- "$system" "$data" "$dir/sides"
  copy_lists "$dir/sides" "$dir" repeats
  for sample in target_sample exclude_sample; do
    [[ -z ${!sample} ]] || step steps/extract_sides.sh --summed false -- "$system" "${!sample}" "$dir/$sample"
  done
fi

if stage 2 "Enrolling"; then
  step steps/select_targets.sh "${method[@]}" --model2gender "$dir/lists/model2gender" --model2sample "$model2sample" \
    --target-sample "${target_sample:+$dir/target_sample}" --exclude-sample "${exclude_sample:+$dir/exclude_sample}" \
    -- "$system" "$dir/sides" "$dir/lists/model2reco" "$dir"
fi
finish
