# shellcheck shell=bash disable=SC2154
# What the steps that put a system together share.

# find_diarizer: make `diarizer`, which may name a system, the folder of a trained diarizer.
find_diarizer() {
  if [[ ! -e $diarizer/final.ubm ]]; then
    open_system "$diarizer"
    diarizer=$system/diarizer
  fi
  need "$diarizer"/final.{ie,ubm}
  if [[ -e $diarizer/final.counter ]]; then need "$diarizer/final.within"; else need "$diarizer/final.conf"; fi
}

# copy_backends FROM TO: give TO the back ends of FROM, or none if FROM has none.
copy_backends() {
  local files=("$1"/*.backend "$2"/*.backend)
  copy_lists "$1" "$2" "${files[@]##*/}" calibration cohort
}

# seal DIARIZER EXTRACTOR-KIND DIR GENDER...: copy a diarizer into the system DIR, and declare it complete.
seal() {
  local kind=paper
  [[ ! -e $1/final.counter ]] || kind=ivector
  copy_lists "$1" "$3/diarizer" final.{conf,counter,ie,ubm,within}
  seal_system.py --diarizer="$kind" --extractor="$2" -- "${@:3}"
}
