#!/usr/bin/env bash
# Usage: local/benchmark.sh [options] <calls> <work-dir>
#
# Time each stage beside Kaldi's, and at ten times the size: whole processes, one thread, alternating.
# The row `neural`, which is not one of `all`, times a neural system's diarization beside sherpa-onnx's.
# <calls> is a data directory of two-person calls, each a minute or so long. It needs GNU time.
# The tables go to the terminal and to <work-dir>/results.md. Earlier rows for the same calls are kept.
#
# Example:
#   local/benchmark.sh --rows "mfcc ubm" data/task/test exp/benchmark
rows=all           # Rows to run, by the names in local/benchmark/rows.sh
repeats=3          # Runs of each side, of which the median counts
num_recordings=200 # Recordings in each row; the trials and the long call grow with it
diarizer=          # Folder of the diarizer to time, if not the starter system's
kaldi=             # Folder of Kaldi's programs, if not .kaldi/bin
system=neural      # The system of the row `neural`
rttm=              # The calls' true turns, to give that row's errors too
. "$(dirname "$0")/../path.sh"
set -euo pipefail
_option_files=()
. "$TWOWIRE_ROOT/utils/parse_options.sh"
(($# == 2)) || usage
calls=$1 work=$2 helpers=$TWOWIRE_ROOT/local/benchmark kaldi=${kaldi:-$TWOWIRE_ROOT/.kaldi/bin}

set -a # each measurement is a shell of its own
. "$TWOWIRE_ROOT/local/benchmark/rows.sh"
set +a
[[ $rows != all ]] || rows=$all_rows
for row in $rows; do
  [[ " $all_rows neural " == *" $row "* ]] || die "--rows: there is no row '$row'; choose from: $all_rows neural"
done
[[ "$repeats $num_recordings" =~ ^[1-9][0-9]*\ [1-9][0-9]*$ ]] || die "--repeats and --num-recordings must be above 0"
if [[ $rows != neural ]]; then
  [[ -x $kaldi/ivector-extract ]] || die "$kaldi: Kaldi's programs are not there; docs/speed.md says how to get them"
  PATH+=:$(cd -- "$kaldi" && pwd)
fi
if [[ $rows == *neural* ]]; then
  python3 -c 'import onnx, sherpa_onnx' 2>/dev/null || die "the row neural needs: pip install onnx sherpa-onnx"
  system=$(locate_system.py -- "$system")
fi
type -P time >/dev/null || die "GNU time is not installed"
diarizer=${diarizer:-$TWOWIRE_ROOT/twowire/starter/diarizer}
[[ $diarizer == /* ]] || diarizer=$PWD/$diarizer
[[ $rows != *diarize* || -e $diarizer/final.ie ]] || die "$diarizer: not a diarizer"
export diarizer helpers system PATH
export {OMP,OPENBLAS,MKL}_NUM_THREADS=1
unset PYTHONDONTWRITEBYTECODE # or every start would compile the library again

log "Preparing $num_recordings recordings"
"$helpers/make_audio.py" --num-recordings="$num_recordings" --rttm="$rttm" -- "$calls" "$work"
cp -- "$TWOWIRE_ROOT/conf/mfcc.conf" "$work/mfcc.conf"
cd -- "$work"
rm -f ./*.made benchmark.log
timings=times/$(cksum <calls.x1.ark | tr " " _)
export timings
mkdir -p "$timings"

# measure SIDE FUNCTION...: add a line of CPU seconds and peak kilobytes to the current row's file.
measure() {
  rm -f out.* # or each side would pay for deleting the other's files
  command time -a -o "$timings/$row.part" -f "$1 %U %S %M" bash -euo pipefail -c '"$@"' _ "${@:2}"
}

run_row() {
  rm -f "$timings/$row.part"
  "prepare_${row%_scaling}"
  for ((run = 1; run <= repeats; run++)); do
    if [[ $row == *_scaling ]]; then
      measure x1 "twowire_${row%_scaling}" x1
      measure x10 "twowire_${row%_scaling}" x10
    elif [[ $row == neural ]]; then
      measure sherpa-onnx sherpa_neural
      measure twowire twowire_neural
    else
      measure kaldi "kaldi_$row"
      measure twowire "twowire_$row"
    fi
  done
  mv "$timings/$row.part" "$timings/$row"
}

exec 3>&2
trap 'tail -n 5 benchmark.log >&3; die "row $row failed (from $work/benchmark.log)" 2>&3' EXIT
for row in $rows; do
  log "Timing $row"
  run_row >>benchmark.log 2>&1
done
trap - EXIT
"$helpers/report.py" . "$timings" results.md
cat results.md
