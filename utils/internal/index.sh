# shellcheck shell=bash disable=SC2154
# What the steps that work on an index share. Source it after step.sh.

# hold_index DIR: wait until no other run is writing to an index, and keep the others out until this step ends.
hold_index() {
  mkdir -p -- "$1/log"
  lock "$1/log/lock" "$1" --wait
}

# begin_private DIR: as `begin`, for outputs that only their owner may read. Folders above DIR are made as usual.
begin_private() {
  mkdir -p -- "$(dirname -- "$1")"
  umask 077
  begin "$1"
}

# begin_index DIR: as `begin`, for a step that writes to an index.
begin_index() {
  umask 077
  hold_index "$1"
  begin "$1"
}

# begin_results INDEX DIR: as `begin_private`, once the index is known to be one, and not to be DIR.
begin_results() {
  [[ -e $1/catalogue.sqlite || -e $1/work/index/catalogue.sqlite ]] ||
    die "$1: not an index; steps/index_calls.sh makes one"
  [[ ! $1 -ef $2 ]] || die "$2: this is the index; name another folder for the results"
  begin_private "$2"
}

# analyse INDEX ARGUMENTS...: run add_calls.py with the arguments, then analyse and commit what waits, batch by batch.
analyse() {
  local batch=$1/batch known='' size=${batch_size:+--batch-size=$batch_size}
  supervise add_calls.py ${size:+"$size"} "${@:2}"
  while [[ -e $batch/data/wav.scp ]]; do
    [[ ! -e $1/repeats ]] || known=$1/repeats
    # No share of failed files stops this step: `add_calls.py end` judges them.
    step steps/extract_sides.sh --max-skipped 2 --config "$batch/data/options.conf" --known-repeats "$known" \
      --remember true -- "$system" "$batch/data" "$batch/sides"
    supervise add_calls.py ${size:+"$size"} -- commit "$1"
  done
}

# delegate TOOL OPTIONS... -- INDEX OUT STEP: as `conclude`, for a tool that writes an index out as Kaldi tables, runs
# STEP on them and reads its output. The tool itself starts STEP, so that the index cannot change in between.
delegate() {
  conclude env TWOWIRE_DEPTH=1 "${@:1:$#-1}" "$TWOWIRE_ROOT/${*: -1}" --nj "$nj" --cmd "$cmd"
}

# conclude TOOL ARGUMENTS...: run a step's last tool, and give what it prints as the step's result.
conclude() {
  supervise "$@" >"$TWOWIRE_JOURNAL/.result"
  tell "$(<"$TWOWIRE_JOURNAL/.result")"
}
