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
system_info.py -- "$system" >/dev/null
begin "$dir"
work=$dir/work

analyse_share() {
  analyse-calls.py --gender="$gender" "${@:3}" -- "$system" "$work/$2/wav.$1.scp" "$work/cache" "$work/$2/analyses.$1.scp"
}

# analyse NAME FOLDER OPTIONS...
analyse() {
  once "list_$1" make_data_dir.py -- "$2" "$work/$1"
  split_table "$work/$1/wav.scp" "$work/$1/wav.JOB.scp"
  parallel "analyse_$1" analyse_share "$1" "${@:3}"
  merge_tables "$work/$1/analyses.JOB.scp" "$work/$1/analyses.scp"
}

if stage 1 "Finding the shared speaker in $known"; then
  analyse enroll "$known" --channel="$channel"
  for sample in target_sample exclude_sample; do
    if [[ ${!sample} ]]; then analyse "$sample" "${!sample}" --summed=false; else rm -rf "${work:?}/$sample"; fi
  done
  once enroll enroll-analysed.py --gender="$gender" --target-sample="${target_sample:+$work/target_sample}" \
    --exclude-sample="${exclude_sample:+$work/exclude_sample}" -- "$system" "$work/enroll" "$dir/enrollment"
fi

if stage 2 "Searching $searched"; then
  analyse search "$searched" --channel="$channel"
  once report report_matches.py --gender="$gender" --p-target="$p_target" --c-miss="$c_miss" --c-fa="$c_fa" \
    -- "$system" "$dir/enrollment" "$work/enroll" "$work/search" "$dir"
  once prune prune-analyses.py -- "$work/cache" "$work"/*/analyses.scp
fi
concatenate.py -- "$work/files" "$work"/{enroll,search}/wav.scp
finish "$work/files"
log "Wrote $dir/matches.csv and $dir/report.html"
