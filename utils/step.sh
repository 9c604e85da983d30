# shellcheck shell=bash
# What every step shares: the environment, the common options, stages, and the list of what was skipped.
# docs/development.md shows how a step is written.
_cores=$(env -u OMP_NUM_THREADS nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
nj=${nj:-$_cores}                  # Parallel jobs
cmd=${cmd:-}                       # Job launcher, if not the one in cmd.sh
stage=${stage:-0}                  # First stage to run; finished work is reused even without this
max_skipped=${max_skipped:-0.1}    # Fail if more than one item, and more than this share, is skipped
raw_format=${TWOWIRE_RAW_FORMAT:-} # Coding and rate of .raw, .pcm and .vox files, such as s16le:8000
. "$(dirname "${BASH_SOURCE[0]}")/../path.sh"
. "$(dirname "${BASH_SOURCE[0]}")/../cmd.sh"
set -euo pipefail
_option_file=${BASH_SOURCE[0]}
. "$(dirname "${BASH_SOURCE[0]}")/parse_options.sh"
. "$(dirname "${BASH_SOURCE[0]}")/jobs.sh"
cmd=${cmd:-$train_cmd}
export TWOWIRE_RAW_FORMAT=$raw_format
# TWOWIRE_DEVICE is passed on to the jobs. If they run on a cluster, this machine need not have a GPU.
export TWOWIRE_JOB_DEVICE=${TWOWIRE_DEVICE:-${TWOWIRE_JOB_DEVICE:-}}
[[ ${cmd%% *} =~ (^|/)run\.p[ly]$ ]] || unset TWOWIRE_DEVICE
[[ $nj =~ ^[1-9][0-9]*$ ]] || die "--nj: expected a whole number above 0, found '$nj'"
[[ $stage =~ ^-?[0-9]+$ ]] || die "--stage: expected a whole number, found '$stage'"

# begin DIR: start the work whose outputs, and logs, go to DIR.
begin() {
  [[ ! $1 =~ ^[[:space:]]*[|] ]] || die "$1: Kaldi's conventions would take this name for a command; put ./ before it"
  _step_dir=$1
  mkdir -p -- "$1/log"
  log_dir=$(CDPATH='' cd -P -- "$1/log" && pwd)
  lock "$log_dir/lock" "$1"
  _outer_journal=${TWOWIRE_JOURNAL:-}
  TWOWIRE_JOURNAL=$(mktemp -d "$log_dir/journal.XXXXXX")
  export TWOWIRE_JOURNAL
  trap _end EXIT
  unset TWOWIRE_ITEMS
  if ((${TWOWIRE_DEPTH:-0} == 0)); then
    export TWOWIRE_LOG=$log_dir/${0##*/}.log
    : >"$TWOWIRE_LOG"
    if [[ -t 2 ]]; then export TWOWIRE_BAR=$log_dir/bar; fi
  fi
}

# The step that the user ran ends with a result: its own, or else where its outputs are.
_end() {
  local status=$?
  rm -rf "$TWOWIRE_JOURNAL"
  ((${TWOWIRE_DEPTH:-0} == 0)) || return 0
  rm -rf "$log_dir/bar"
  [[ $status != 0 || ${_told:-} ]] || tell "Wrote $_step_dir in $SECONDS s"
}

# tell MESSAGE: give the user a short result. That of a step within a step goes to the log.
tell() {
  _told=true
  if ((${TWOWIRE_DEPTH:-0})); then log "$*"; else printf '%s\n' "$*" >&2; fi
}

# tell_from LOG PATTERN: `tell` the messages in a log that match a regular expression, except `Done N...`.
tell_from() { tell "$(grep -aE -- "$2" "$1" | sed -n '/) Done [0-9]/d; s/^LOG ([^)]*) //p')"; }

# lock FILE DIR [--wait]: keep other runs out of DIR until this one and its jobs are gone. A step within it may enter.
lock() {
  local file held=100
  file=$(CDPATH='' cd -P -- "$(dirname -- "$1")" && pwd)/${1##*/}
  [[ ${TWOWIRE_LOCKS:-} != *"<$file>"* ]] || return 0
  while [[ -e /dev/fd/$held ]]; do held=$((held + 1)); done
  eval "exec $held>>\"\$file\""
  supervise lock.py "${@:3}" -- "$held" "$2"
  export TWOWIRE_LOCKS="${TWOWIRE_LOCKS:-}<$file>"
}

# stage NUMBER MESSAGE: succeed, and log it, unless --stage starts later.
stage() { ((stage <= $1)) && log "Stage $1: $2"; }

# step SCRIPT ARGUMENTS...: run another step, named from the root, with the common options.
step() {
  TWOWIRE_DEPTH=$((${TWOWIRE_DEPTH:-0} + 1)) \
    supervise "$TWOWIRE_ROOT/$1" --nj "$nj" --cmd "$cmd" --max-skipped "$max_skipped" "${@:2}"
}

# need FILE...: stop unless each exists.
need() {
  local file
  for file; do [[ -e $file ]] || die "$file: no such file or directory"; done
}

# open_system DIR: check a system, or `starter`, and set `system` to its folder and `memory` to what a job needs.
# A step within a step does not check the same system again.
# shellcheck disable=SC2034
open_system() {
  local info=${TWOWIRE_OPEN_SYSTEM:-}
  [[ $info && $1 == "${info#*$'\n'}" ]] || info=$(system_info.py -- "$1")
  export TWOWIRE_OPEN_SYSTEM=$info
  memory=${info%%$'\n'*} system=${info#*$'\n'}
}

# finish [LIST]: write DIR/skipped and show the warnings. Fail if too many of the items in LIST were skipped.
finish() {
  report_skips.py --step="${0##*/}" --max-skipped="$max_skipped" --items="${1:-}" --keep-earlier=$((stage > 0)) \
    --outer-journal="$_outer_journal" -- "$TWOWIRE_JOURNAL" "$_step_dir/skipped"
}
