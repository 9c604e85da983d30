#!/usr/bin/env bash
# Diarize several kinds of simulated call, without giving the number of speakers, and print the errors on each.
# <data> holds one-speaker recordings of people whom the system was not trained on, with utt2spk and utt2session.
#
# Usage: local/measure_diarization.sh [options] <system-dir> <data> <out>
# Example: local/measure_diarization.sh starter data/dev_clean exp/diarization
num_calls=60 # Calls of each kind
kinds=one,two,one_mic,three_or_four,brief,sounds,lively_one,lively,long # Kinds of call
. "$(dirname "$0")/../utils/step.sh"
(($# == 3)) || usage
open_system "$1"
data=$2 dir=$3

options_of() { # KIND
  case $1 in
  one) echo --min-speakers=1 --max-speakers=1 ;;
  two) echo --min-speakers=2 ;;
  one_mic) echo --one-line-share=1 ;;
  three_or_four) echo --min-speakers=3 --max-speakers=4 ;;
  brief) echo --min-seconds=3 --max-seconds=15 ;;
  sounds) echo --sound-share=1 --gated-share=0.3 ;;
  lively_one) echo --min-speakers=1 --max-speakers=1 --lively-share=1 ;;
  lively) echo --lively-share=1 --recorder-share=0.5 ;;
  long) echo --lively-share=1 --min-seconds=100 --max-seconds=200 ;;
  *) die "--kinds: there is no kind '$1'; --help lists them" ;;
  esac
}

IFS=, read -ra names <<<"$kinds"
for kind in "${names[@]}"; do options_of "$kind" >/dev/null; done
need "$data/wav.scp"
begin "$dir"

for kind in "${names[@]}"; do
  calls=$dir/$kind/calls turns=$dir/$kind/diarization
  read -ra words <<<"$(options_of "$kind")"
  once "mix.$kind" mix-calls.py --num-calls="$num_calls" "${words[@]}" \
    -- "$data" "ark,scp:$calls/wav.ark,$calls/wav.scp" "$calls/ref.rttm"
  step steps/diarize.sh -- "$system" "$calls" "$turns"
  echo "$kind, with a 0.25 s collar and no overlap:"
  compute-der.py --collar=0.25 --score-overlap=false -- "$calls/ref.rttm" "$turns/rttm" | paste -sd ' '
  echo "$kind, strictly:"
  compute-der.py -- "$calls/ref.rttm" "$turns/rttm" | paste -sd ' '
  compare-voices.py -- "$calls/ref.rttm" "$turns/rttm" | paste -sd ' '
done
finish "$data/wav.scp"
