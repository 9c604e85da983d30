# shellcheck shell=bash disable=SC2154
# Runs shell functions as jobs, and skips those that are already done. utils/internal/runner.py does the work.
#
# A job is a generated script holding the function, and the functions and variables that it mentions, quoted by bash
# itself: no file name is ever pasted into a command. A job is reused if that script, and every file that the tools
# in it read or wrote, is unchanged. Files that only the shell touches must be declared with `track`.

# parallel [--jobs N] [--mem SIZE] NAME FUNCTION [ARGUMENTS...]
# Call FUNCTION JOB ARGUMENTS... for each JOB from 1 to N (default --nj) through $cmd.
parallel() {
  local _jobs=$nj _memory=
  while [[ $1 == --* ]]; do
    if [[ $1 == --jobs ]]; then _jobs=$2; else _memory=$2; fi
    shift 2
  done
  _ask parallel "$log_dir/$1" "$(_job_script "$2 \"\$1\"" "${@:2}")" "$(_doing)" "$cmd" "$_jobs" "$_memory"
}

# once NAME FUNCTION [ARGUMENTS...]
# Call FUNCTION, or a tool, on this machine. It may use `parallel` and `once`, and delete files that they made.
once() { _ask once "$log_dir/$1" "$(_job_script "$2" "${@:2}")" "$(_doing)"; }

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
  _ask split_table "$1" "${parts[@]}"
}

# merge_tables PATTERN TABLE: join the jobs' text tables in order.
merge_tables() {
  local parts
  job_files parts "$1"
  concatenate "$2" "${parts[@]}"
}

# concatenate TARGET SOURCE...: as cat, but tracked, and whole or not at all.
concatenate() { _ask concatenate "$@"; }

# copy SOURCE TARGET: the same for cp.
copy() { concatenate "$2" "$1"; }

# remove PATH...: as rm -rf, but only what twowire wrote.
remove() { _ask remove "$@"; }

# copy_lists FROM TO NAME...: give the folder TO those of the lists that FROM has, and none of the others.
copy_lists() { _ask copy_lists "$@"; }

# copy_labels FROM TO [NAME...]: the same for the labels that a back end is trained with, and any further lists.
copy_labels() { copy_lists "$1" "$2" utt2spk utt2session utt2uniq utt2speed spk2gender "${@:3}"; }

# track FILE...: make the current job depend on files that no tool of ours reads or writes.
track() { _ask track "$@"; }

# supervise COMMAND...: run it so that a signal to this shell stops it too.
supervise() {
  (trap - INT && exec "$@") &
  _child=$!
  local status=0
  wait "$_child" || status=$?
  _child=
  return $status
}

# The runner reads requests from descriptor 100, and replies on 101. A step within a step shares the outer runner.
# A subshell may run beside its parent, so it starts its own.
_runner=${TWOWIRE_RUNNER:-} _runner_subshell=$BASH_SUBSHELL _owns_runner=false
unset TWOWIRE_RUNNER

_start_runner() {
  local _pipes
  _pipes=$(mktemp -d)
  mkfifo "$_pipes/requests" "$_pipes/replies"
  (trap - INT && exec runner.py <"$_pipes/requests" >"$_pipes/replies" 100>&- 101<&-) &
  _runner=$! _runner_subshell=$BASH_SUBSHELL _owns_runner=true
  exec 100>"$_pipes/requests" 101<"$_pipes/replies"
  rm -r "$_pipes"
}

# _ask METHOD ARGUMENTS...: have the runner do something, and stop if it fails.
_ask() {
  local _name _reply _words=()
  [[ $_runner && $_runner_subshell == "$BASH_SUBSHELL" ]] || _start_runner
  for _name in $(compgen -e); do _words+=("$_name=${!_name:-}"); done
  _words=("$$" "${0##*/}" "$PWD" "$(umask)" "${_words[@]}" -- "$@")
  printf '%s\0' "${#_words[@]}" "${_words[@]}" >&100
  IFS= read -r -d '' _reply <&101 || exit 1
  eval "$_reply"
}

# _release: give up this script's locks and journal.
_release() {
  if $_owns_runner; then
    { kill "$_runner" && wait "$_runner"; } 2>/dev/null || true
  elif [[ $_runner ]]; then
    _ask end
  fi
  _runner='' _owns_runner=false
}

# _stop STATUS: end on a signal. The runner stops its jobs, and releases what every script holds.
_stop() {
  trap '' INT TERM HUP
  # shellcheck disable=SC2086  # either may be empty
  kill ${_child:-} $_runner 2>/dev/null || true
  _runner='' _owns_runner=false
  wait
  exit "$1"
}
trap '_stop 130' INT
trap '_stop 143' TERM HUP
trap _release EXIT

# _doing: print what goes beside the progress bar.
_doing() { printf %s "${TWOWIRE_DOING:-Starting}${_inner_doing:+ / $_inner_doing}"; }

# A job sources this file, so it needs no copy of these.
_of_this_file=' parallel once job_files split_table merge_tables concatenate copy remove copy_lists copy_labels track '
_of_this_file+='supervise '

# _declare_used NAME: print a function and, recursively, what it mentions. `_declared` holds the names already seen.
_declare_used() {
  local _text _word
  [[ $_declared != *" $1 "* && $_of_this_file != *" $1 "* ]] && declare -F "$1" >/dev/null || return 0
  _text=$(declare -f "$1")
  _declared+="$1 "
  printf '%s\n' "$_text"
  for _word in $(tr -cs A-Za-z0-9_ '\n' <<<"$_text" | sort -u); do
    [[ $_word =~ ^[a-z][a-z0-9_]*$ && ! $_word =~ ^(cmd|stage|log_dir)$ ]] || continue
    if [[ $_declared != *" =$_word "* ]]; then
      _declared+="=$_word "
      declare -p "$_word" 2>/dev/null || true
    fi
    _declare_used "$_word"
  done
}

# _job_script CALL FUNCTION ARGUMENTS...: print a job's script. It does not name the launcher, which changes no result.
_job_script() {
  local _declared=' '
  printf 'cd %q\n' "$PWD"
  printf 'set -eo pipefail\n((BASH_VERSINFO[0] < 5)) || set -u\n. %q\n' "$TWOWIRE_ROOT/utils/jobs.sh"
  # shellcheck disable=SC2016  # expanded by the job
  printf 'cmd=$TWOWIRE_CMD nj=%q log_dir=%q\n' "$nj" "$log_dir"
  [[ -z ${TWOWIRE_RAW_FORMAT:-} ]] || printf 'export TWOWIRE_RAW_FORMAT=%q\n' "$TWOWIRE_RAW_FORMAT"
  _declare_used die
  _declare_used "$2"
  printf '%s' "$1"
  (($# < 3)) || printf ' %q' "${@:3}"
}
