#!/usr/bin/env bash
# Work out whose voice the calls in one folder share, and look for it in another. <out>/matches.csv ranks the files,
# and <out>/report.html lets you check them by ear. Run it again after adding files, and only those are analysed.
#
# Usage: steps/find_speaker.sh [options] <calls-with-one-shared-speaker> <folder-to-search> <out>
# Example: steps/find_speaker.sh known_calls/ all_calls/ exp/search
system=         # neural, starter or a system's folder; by default <out>'s own, or else neural if it is available
gender=any      # The target's gender, f or m, if the system is gender-dependent
target_sample=  # A file, or folder of files, with the target alone
exclude_sample= # A file, or folder of files, each with one person who is not the target, such as an agent
channel=auto    # Channel to use, from 0; -1 sums them; auto keeps them apart if each has its own speaker
forgotten=false # Also use calls that steps/forget.sh removed from <out>
p_target=       # Your own prior probability that the speaker is in a searched file, for a Bayes decision
c_miss=         # Cost of missing the speaker, for a Bayes decision
c_fa=           # Cost of a false alarm, for a Bayes decision
audio_hours=10  # Hours of matched calls to copy beside the report; it plays the others from where they are
max_skipped=0.5 # Fail if more than one audio file, and more than this share, cannot be used
. "$(dirname "$0")/../utils/step.sh"
. "$TWOWIRE_ROOT/utils/internal/index.sh"
(($# == 3)) || usage
known=$1 searched=$2 dir=$3
need "$known" "$searched" ${target_sample:+"$target_sample"} ${exclude_sample:+"$exclude_sample"}
[[ $gender =~ ^(any|f|m)$ ]] || die "--gender: expected f or m, found '$gender'"
begin_private "$dir"

options=(--channel="$channel" --p-target="$p_target" --c-miss="$c_miss" --c-fa="$c_fa")

if stage 1 "Finding the shared speaker in $known"; then
  supervise find_speaker.py "${options[@]}" --system="$system" --gender="$gender" \
    --target-sample="$target_sample" --exclude-sample="$exclude_sample" --forgotten="$forgotten" \
    -- enroll "$known" "$searched" "$dir"
fi

if stage 2 "Searching $searched"; then
  need "$dir/work/index"
  system=$(add_calls.py --system="$system" -- open "$dir/work/index")
  hold_index "$dir/work/index"
  analyse "$dir/work/index" --only=true --agent-channel=none --channel="$channel" --forgotten="$forgotten" \
    -- list "$dir/work/index" "$searched"
  conclude find_speaker.py "${options[@]}" --system="$system" --audio-hours="$audio_hours" --max-skipped="$max_skipped" \
    -- report "$known" "$searched" "$dir"
fi
