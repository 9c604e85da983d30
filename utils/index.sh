# shellcheck shell=bash disable=SC2154
# What the steps that work on an index share. Source it after step.sh.

# hold_index DIR: wait until no other run is writing to an index, and keep the others out until this step ends.
hold_index() {
  mkdir -p -- "$1/log"
  lock "$1/log/lock" "$1" --wait
}

# begin_results INDEX DIR: as `begin`, once the index is known to be one, and not to be DIR.
begin_results() {
  [[ -e $1/catalogue.sqlite ]] || die "$1: not an index; steps/index_calls.sh makes one"
  [[ ! $1 -ef $2 ]] || die "$2: this is the index; name another folder for the results"
  begin "$2"
}

# add_calls INDEX FOLDER [OPTIONS...]: list a folder, then analyse and commit what is new, a batch at a time.
add_calls() {
  local batch=$1/batch known='' common=(--channel="$channel" --batch-size=$((nj > 20 ? 100 * nj : 2000)))
  supervise add_calls.py "${common[@]}" "${@:3}" -- list "$1" "$2"
  while [[ -e $batch/data/wav.scp ]]; do
    [[ ! -e $1/repeats ]] || known=$1/repeats
    # The index accounts for the files that fail.
    step steps/extract_sides.sh --max-skipped 2 --channel "$channel" --known-repeats "$known" --remember true \
      -- "$system" "$batch/data" "$batch/sides"
    supervise add_calls.py "${common[@]}" -- commit "$1"
  done
}

# conclude TOOL ARGUMENTS...: run a step's last tool, and give what it prints as the step's result.
conclude() {
  supervise "$@" >"$TWOWIRE_JOURNAL/.result"
  tell "$(<"$TWOWIRE_JOURNAL/.result")"
}
