#!/usr/bin/env bash
# Usage: steps/select_targets.sh [options] <system> <sides-dir> <model2reco> <out>
#
# Find the speaker whom each model's calls share, and enrol that speaker. <out>/target.rttm has the chosen turns, and
# <out>/status each model's verdict, its posterior and the calls left out. Where several voices recur,
# <out>/alternative.rttm has the others. <system> may be `cosine`, for vectors of any toolkit with no training.
#
# Example:
#   steps/select_targets.sh exp/system exp/sides data/enroll/model2reco exp/enroll
objective=         # Pick the target's sides by one of the paper's rules: cos, like, like-bar, post or post-bar
backend=           # The PLDA that the objective uses: plda, the default, or htplda
plain=false        # As in the paper: one side from every call, by like-bar unless told, and no doubts
summed=true        # false: every recording is the target alone, and is simply taken
model2gender=      # Each model's gender, which a gender-dependent system needs
target_sample=     # Sides directory of recordings of the target alone
model2sample=      # Each model's recordings in --target-sample, if there are several models
exclude_sample=    # Sides directory of speakers who are no model's target, such as agents
. "$(dirname "$0")/../utils/step.sh"
(($# == 4)) || usage
system=$1 sides=$2 model2reco=$3 dir=$4
need "$sides" "$model2reco"
begin "$dir"

if stage 0 "Selecting each model's target"; then
  once select_targets select-targets.py --objective="$objective" --backend="$backend" --plain="$plain" \
    --summed="$summed" --model2gender="$model2gender" --target-sample="$target_sample" \
    --model2sample="$model2sample" --exclude-sample="$exclude_sample" -- "$system" "$sides" "$model2reco" "$dir"
fi
finish "$model2reco"
