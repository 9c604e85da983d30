# shellcheck shell=bash disable=SC2154
# Runs shell functions as jobs, and skips those that are already done.
#
# A job is a generated script holding the function, and the functions and variables that it mentions, quoted by bash
# itself: no file name is ever pasted into a command. A job is reused if that script, and every file that the tools
# in it read or wrote, is unchanged. Files that only the shell touches must be declared with `track`.

# parallel [--jobs N] [--mem SIZE] NAME FUNCTION [ARGUMENTS...]
# Call FUNCTION JOB ARGUMENTS... for each JOB from 1 to N (default --nj) through $cmd.
parallel() {
  local _jobs=$nj _launcher
  read -ra _launcher <<<"$cmd"
  while [[ $1 == --* ]]; do
    if [[ $1 == --jobs ]]; then
      _jobs=$2
    elif [[ $1 != --mem || ! "$cmd " =~ \ --mem(-per-[cg]pu)?[\ =] ]]; then # the user's own memory request wins
      _launcher+=("$1" "$2")
    fi
    shift 2
  done
  # Kaldi's launchers paste the name of the log into a shell command.
  [[ ${_launcher[0]} == *.py || $log_dir != *[^a-zA-Z0-9_./+=:,@%$'\x80'-$'\xff'-]* ]] ||
    die "$log_dir: ${_launcher[0]} cannot quote this path; rename it, or use run.py or slurm.py"
  _write_job "$1" "$2 \"\$1\"" "${@:2}"
  _run_job "$1" "$_jobs" "${_launcher[@]}"
}

# once NAME FUNCTION [ARGUMENTS...]
# Call FUNCTION, or a tool, on this machine. It may use `parallel` and `once`, and delete files that they made.
once() {
  _write_job "$1" "$2" "${@:2}"
  _run_job "$1" 1 run.py
}

# In the three functions below, the last JOB in PATTERN stands for each job's number.

# job_files ARRAY PATTERN: fill ARRAY with one name for each job.
job_files() {
  local _job _names=()
  for ((_job = 1; _job <= nj; _job++)); do _names+=("${2%JOB*}$_job${2##*JOB}"); done
  eval "$1=(\"\${_names[@]}\")"
}

# split_table TABLE PATTERN: share the lines of a text table among the jobs. A share may be empty.
split_table() {
  local parts
  job_files parts "$2"
  split_table.py -- "$1" "${parts[@]}"
  [[ -z ${TWOWIRE_BAR:-} ]] || export TWOWIRE_ITEMS="$(($(wc -l <"$1")))"
}

# merge_tables PATTERN TABLE: join the jobs' text tables in order.
merge_tables() {
  local parts
  job_files parts "$1"
  concatenate.py -- "$2" "${parts[@]}"
}

# copy SOURCE TARGET: as cp, but tracked, and whole or not at all.
copy() { concatenate.py -- "$2" "$1"; }

# remove PATH...: as rm -rf, but only what twowire wrote.
remove() { remove_outputs.py -- "$@"; }

# copy_lists FROM TO NAME...: give the folder TO those of the lists that FROM has, and none of the others.
copy_lists() { copy_lists.py -- "$@"; }

# copy_labels FROM TO [NAME...]: the same for the labels that a back end is trained with, and any further lists.
copy_labels() { copy_lists "$1" "$2" utt2spk utt2session utt2uniq utt2speed spk2gender "${@:3}"; }

# track FILE...: make the current job depend on files that no tool of ours reads or writes.
track() { reuse.py --track -- "$@"; }

# supervise COMMAND...: run it so that a signal to this shell stops it too.
supervise() {
  (trap - INT && exec "$@") &
  _child=$!
  local status=0
  wait "$_child" || status=$?
  _child=
  return $status
}

_stop() {
  trap '' INT TERM HUP
  [[ -z ${_child:-} ]] || kill "$_child" 2>/dev/null || true
  _hide_bar
  wait
  exit "$1"
}
trap '_stop 130' INT
trap '_stop 143' TERM HUP

# _show_bar JOBS: name the work that is starting. The outermost job on the terminal draws it, also for those within.
_show_bar() {
  [[ ${TWOWIRE_BAR:-} ]] || return 0
  mkdir -p "$TWOWIRE_BAR"
  rm -f "$TWOWIRE_BAR"/job.*
  printf '%s %s %s\n' "$1" "${TWOWIRE_ITEMS:-0}" "${TWOWIRE_DOING:-Starting}${_doing:+ / $_doing}" \
    >"$TWOWIRE_BAR/work"
  [[ -t 2 ]] || return 0
  show_progress.py -- "$TWOWIRE_BAR" "$$" &
  _bar=$!
}

_hide_bar() {
  [[ ${_bar:-} ]] || return 0
  { kill "$_bar" && wait "$_bar"; } 2>/dev/null || true
  printf '\r\033[K' >&2
  _bar=
}

# _declare_used NAME: print a function and, recursively, what it mentions. `_declared` holds the names already seen.
_declare_used() {
  local _text _word
  [[ $_declared != *" $1 "* ]] && declare -F "$1" >/dev/null || return 0
  _text=$(declare -f "$1")
  _declared+="$1 "
  printf '%s\n' "$_text"
  for _word in $(tr -cs A-Za-z0-9_ '\n' <<<"$_text" | sort -u); do
    [[ $_word =~ ^[a-z][a-z0-9_]*$ && ! $_word =~ ^(cmd|stage|log_dir|once|parallel|supervise)$ ]] || continue
    if [[ $_declared != *" =$_word "* ]]; then
      _declared+="=$_word "
      declare -p "$_word" 2>/dev/null || true
    fi
    _declare_used "$_word"
  done
}

# _write_job NAME CALL FUNCTION ARGUMENTS...: NAME.job identifies the work, and NAME.sh is what a launcher runs.
_write_job() {
  local _base=$log_dir/$1 _declared=' '
  {
    printf 'cd %q\n' "$PWD"
    printf 'set -eo pipefail\n((BASH_VERSINFO[0] < 5)) || set -u\n. %q\n' "$TWOWIRE_ROOT/utils/jobs.sh"
    declare -p nj
    [[ -z ${TWOWIRE_RAW_FORMAT:-} ]] || printf 'export TWOWIRE_RAW_FORMAT=%q\n' "$TWOWIRE_RAW_FORMAT"
    _declare_used die
    _declare_used "$3"
    printf '%s' "$2"
    (($# < 4)) || printf ' %q' "${@:4}"
    echo
  } >"$_base.job"
  {
    printf 'export PATH=%q PYTHONPATH=%q\n' "$PATH" "$PYTHONPATH"
    printf '. %q\n' "$TWOWIRE_ROOT/path.sh"
    printf 'export cmd=%q log_dir=%q TWOWIRE_LOCKS=%q\n' "$cmd" "$log_dir" "$TWOWIRE_LOCKS"
    echo 'unset TWOWIRE_LOG'
    [[ $2 == "$3" ]] || printf 'export TWOWIRE_DEVICE=%q\n' "${TWOWIRE_JOB_DEVICE:-}"
    # shellcheck disable=SC2016  # expanded by the job
    {
      echo 'export {OMP,OPENBLAS,MKL}_NUM_THREADS=${TWOWIRE_THREADS:-1}'
      [[ $2 == "$3" ]] || echo 'export TWOWIRE_JOB=$1'
      printf 'exec reuse.py -- %q "$1"\n' "$_base"
    }
  } >"$_base.sh"
}

# _run_job NAME JOBS LAUNCHER...
_run_job() {
  local base=$log_dir/$1 jobs=$2 job variable=JOB status=0
  if [[ ! -e $base.1.done ]] || ! reuse.py --check -- "$base" "$jobs"; then
    while [[ $base == *$variable* ]]; do variable+=X; done
    for ((job = 1; job <= jobs; job++)); do [[ -e $base.$job.done ]] || rm -f "$base.$job.log"; done
    _show_bar "$jobs"
    supervise "${@:3}" "$variable=1:$jobs" "$base.$variable.log" bash "$base.sh" "$variable" 2>"$base.launcher" ||
      status=$?
    _hide_bar
    ((status == 0)) || _explain_failure "$base" "$jobs"
    rm -f "$base.launcher"
  fi
  _note_stamps "$base" "$jobs"
}

# _note_stamps BASE JOBS: add the jobs' stamps to the journal, under a name that sorts after all that it holds so far.
_note_stamps() {
  local job file last=$TWOWIRE_JOURNAL/0 stamps=() deadline=$((SECONDS + 75))
  for file in "$TWOWIRE_JOURNAL"/*; do [[ ! -e $file ]] || last=$file; done
  for ((job = 1; job <= $2; job++)); do
    # A network file system may be slow to show what another machine wrote.
    while [[ ! -e $1.$job.done ]] && ((SECONDS < deadline)); do sleep 1; done
    stamps+=("$1.$job.done")
  done
  cat "${stamps[@]}" >>"${last%.jobs}.jobs"
}

# _explain_failure BASE JOBS: show the cause from the first failed job's log, or else what the launcher said.
_explain_failure() {
  local job cause
  for ((job = 1; job <= $2; job++)); do
    [[ ! -e $1.$job.done && -s $1.$job.log ]] || continue
    cause=$(grep -a -m 1 '^ERROR' "$1.$job.log" || grep -av '^#' "$1.$job.log" | tail -n 5) || true
    [[ $cause ]] || break
    [[ $cause == *'.log)' ]] || cause+=" (from $1.$job.log)"
    printf '%s\n' "$cause" >&2
    exit 1
  done
  die "${1##*/} failed: $(tail -n 5 "$1.launcher")"
}
