#!/usr/bin/env bash
# The summed-channel paper's experiment on open data. It trains <work-dir>/exp/system on every LibriSpeech subset
# present but dev-clean, simulates calls from dev-clean, and writes the tables to <work-dir>/exp/tables.
# After an interruption, the same command carries on.
#
# Usage: local/run_librispeech.sh [options] <LibriSpeech-dir> <work-dir>
# Example: local/run_librispeech.sh --download train-clean-100 corpora/LibriSpeech work
config=                                  # Model sizes, as a file of options for steps/train_system.sh
system=                                  # Use this system, `starter` or `neural`; only missing back ends are trained
download=                                # Fetch dev-clean and these subsets, separated by commas, if they are absent
url=https://www.openslr.org/resources/12 # Where to fetch them from
seed=0                                   # Picks the simulated calls
. "$(dirname "$0")/../utils/step.sh"
(($# == 2)) || usage
corpus=$1 work=$2
[[ -z $system || -z $config ]] || die "--config sizes a new system, so it cannot go with --system"
[[ -z $system ]] || open_system "$system"
train_data=$work/data/train
[[ -z $system ]] || ! has_backends "$system" || train_data=
[[ -n $download ]] || need "$corpus"
begin "$work"

if [[ -n $download ]] && stage 0 "Downloading what $corpus lacks"; then
  IFS=, read -ra subsets <<<"dev-clean,$download"
  supervise "$TWOWIRE_ROOT/local/corpora/download_librispeech.py" --url="$url" -- "$corpus" "${subsets[@]}"
fi

if stage 1 "Preparing the data, and simulating calls between the held-out speakers"; then
  prepare-librispeech.py -- "$corpus" "$work/data/dev_clean" dev-clean
  [[ -z $train_data ]] || prepare-librispeech.py -- "$corpus" "$train_data"
  voices="LibriSpeech dev-clean"
  [[ ! -e $corpus/SYNTHETIC.TXT ]] || voices="synthetic voices, which say nothing about accuracy on people"
  once simulate simulate-task.py --voices="$voices" --seed="$seed" -- "$work/data/dev_clean" "$work/data/task"
fi

if [[ -z $system ]] && stage 2 "Training the system"; then
  step steps/train_system.sh --config "$config" -- "$train_data" "$work/exp/system"
fi

if stage 3 "Running the experiment"; then
  step local/run_experiment.sh --train-data "${system:+$train_data}" \
    -- "${system:-$work/exp/system}" "$work/data/task" "$work/exp"
fi
finish
