#!/usr/bin/env bash
# Work out whose voice the calls in one folder share, and look for it in another. <out>/matches.csv ranks the files,
# and <out>/report.html lets you check them by ear. Run it again after adding files, and only those are analysed.
#
# Usage: steps/find_speaker.sh [options] <calls-with-one-shared-speaker> <folder-to-search> <out>
# Example: steps/find_speaker.sh known_calls/ all_calls/ exp/search
system=starter  # A folder that steps/train_system.sh wrote, or the system that ships with twowire
gender=any      # The target's gender, f or m, if the system is gender-dependent
target_sample=  # A file, or folder of files, with the target alone
exclude_sample= # A file, or folder of files, each with one person who is not the target, such as an agent
channel=-1      # Channel of the calls to hear, from 0; -1 sums them all
p_target=0.01   # Prior probability that the speaker is in a searched file
c_miss=10       # Cost of missing the speaker
c_fa=1          # Cost of a false alarm
max_skipped=0.5 # Fail if more than one file, and more than this share, cannot be used
. "$(dirname "$0")/../utils/step.sh"
(($# == 3)) || usage
known=$1 searched=$2 dir=$3
need "$known" "$searched" ${target_sample:+"$target_sample"} ${exclude_sample:+"$exclude_sample"}
[[ $gender =~ ^(any|f|m)$ ]] || die "--gender: expected f or m, found '$gender'"
open_system "$system"
begin "$dir"
work=$dir/work

costs=(--p-target="$p_target" --c-miss="$c_miss" --c-fa="$c_fa")

if stage 1 "Finding the shared speaker in $known"; then
  once list_known make_data_dir.py --speaker=target --gender="$gender" -- "$known" "$work/data/known"
  for sample in target_sample exclude_sample; do
    if [[ ${!sample} ]]; then
      once "list_$sample" make_data_dir.py -- "${!sample}" "$work/data/$sample"
    else
      remove "$work/data/$sample" "$dir/enrollment/$sample"
    fi
  done
  step steps/enroll.sh --channel "$channel" --target-sample "${target_sample:+$work/data/target_sample}" \
    --exclude-sample "${exclude_sample:+$work/data/exclude_sample}" -- "$system" "$work/data/known" "$dir/enrollment"
fi

if stage 2 "Searching $searched"; then
  once list_searched make_data_dir.py -- "$searched" "$work/data/searched"
  step steps/extract_sides.sh --channel "$channel" -- "$system" "$work/data/searched" "$work/sides"
  sed 's/ .*//; s/^/target /' "$work/sides/reco2side" | copy /dev/stdin "$work/trials"
  step steps/score.sh "${costs[@]}" -- "$system" "$dir/enrollment" "$work/sides" "$work/trials" "$work/voice1"
  [[ ! -s $dir/enrollment/alternative2side ]] || step steps/score.sh "${costs[@]}" --alternative true \
    -- "$system" "$dir/enrollment" "$work/sides" "$work/trials" "$work/voice2"
  once report report_matches.py "${costs[@]}" --channel="$channel" -- "$system" "$dir"
fi
finish
log "Wrote $dir/matches.csv and $dir/report.html"
