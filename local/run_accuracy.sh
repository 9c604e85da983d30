#!/usr/bin/env bash
# Measure any system that takes audio, on call centres and folders that are simulated from LibriSpeech's dev-clean.
# <work-dir>/tables gets the tables of docs/accuracy.md, in Markdown. After an interruption, the same command carries on.
#
# Usage: local/run_accuracy.sh [options] <system> <LibriSpeech-dir> <work-dir>
# Example: local/run_accuracy.sh starter corpora/LibriSpeech exp/accuracy
seeds=1,2,3                     # One centre of each kind is simulated for each of these
kinds=plain,site,damage,awkward # Kinds of centre, as simulate-centre.py takes them
folders=true                    # Also measure awkward folders, and enrolment
real_calls=                     # Also measure the real calls in this folder; see local/centre/measure_real_calls.py
. "$(dirname "$0")/../utils/step.sh"
(($# == 3)) || usage
corpus=$2 work=$3
IFS=, read -ra seed_list <<<"$seeds"
IFS=, read -ra kind_list <<<"$kinds"
need "$corpus" ${real_calls:+"$real_calls"}
open_system "$1"
begin "$work"
mkdir -p -- "$work/tables"

if stage 1 "Simulating the call centres"; then
  prepare-librispeech.py -- "$corpus" "$work/data/dev_clean" dev-clean
  for kind in "${kind_list[@]}"; do
    for seed in "${seed_list[@]}"; do
      once "$kind$seed" simulate-centre.py --kind="$kind" --seed="$seed" -- "$work/data/dev_clean" "$work/data/$kind$seed"
    done
  done
fi

if stage 2 "Indexing them, and asking every question"; then
  for kind in "${kind_list[@]}"; do
    live=false
    [[ $kind != plain ]] || live=true
    supervise "$TWOWIRE_ROOT/local/centre/measure_centre.py" --system="$system" --live="$live" \
      -- "$work/indexes" "${seed_list[@]/#/"$work/data/$kind"}" >"$work/tables/$kind.md"
  done
fi

if $folders && stage 3 "Measuring awkward folders"; then
  once sites "$TWOWIRE_ROOT/local/summed/record_sites.py" --seed=1 -- "$system" "$work/data/dev_clean" "$work/sites"
  supervise "$TWOWIRE_ROOT/local/summed/measure_folders.py" -- "$system" "$work/sites" >"$work/tables/folders.md"
fi

if [[ -n $real_calls ]] && stage 4 "Measuring the real calls"; then
  supervise "$TWOWIRE_ROOT/local/centre/measure_real_calls.py" --system="$system" -- "$real_calls" "$work/real" >"$work/tables/real.md"
fi
tell "Wrote the tables to $work/tables"
