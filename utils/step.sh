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
export TWOWIRE_CMD=$cmd TWOWIRE_RAW_FORMAT=$raw_format
# TWOWIRE_DEVICE is passed on to the jobs. If they run on a cluster, this machine need not have a GPU.
export TWOWIRE_JOB_DEVICE=${TWOWIRE_DEVICE:-${TWOWIRE_JOB_DEVICE:-}}
[[ ${cmd%% *} =~ (^|/)run\.p[ly]$ ]] || unset TWOWIRE_DEVICE
[[ $nj =~ ^[1-9][0-9]*$ ]] || die "--nj: expected a whole number above 0, found '$nj'"
[[ $stage =~ ^-?[0-9]+$ ]] || die "--stage: expected a whole number, found '$stage'"

# begin DIR: start the work whose outputs, and logs, go to DIR. Other runs are kept out of it until this one ends.
begin() {
  _step_dir=$1
  unset TWOWIRE_ITEMS
  _ask begin "$1"
  log_dir=${TWOWIRE_JOURNAL%/*}
  trap _end EXIT
}

# The step that the user ran ends with a result: its own, or else where its outputs are.
_end() {
  local status=$?
  _release
  [[ $status != 0 || ${TWOWIRE_DEPTH:-} || ${_told:-} ]] || tell "Wrote $_step_dir in $SECONDS s"
}

# tell MESSAGE: give the user a short result. That of a step within a step goes to the log.
tell() {
  _told=true
  if ((${TWOWIRE_DEPTH:-0})); then log "$*"; else printf '%s\n' "$*" >&2; fi
}

# tell_from LOG PATTERN: `tell` the messages in a log that match a regular expression, except `Done N...`.
tell_from() { tell "$(grep -aE -- "$2" "$1" | sed -n '/) Done [0-9]/d; s/^LOG ([^)]*) //p')"; }

# lock FILE DIR: wait until no other run has the lock FILE, which stands for DIR, and hold it until this step ends.
lock() { _ask lock "$@"; }

# stage NUMBER MESSAGE: succeed, and log it, unless --stage starts later.
stage() { ((stage <= $1)) && log "Stage $1: $2"; }

# step SCRIPT ARGUMENTS...: run another step, named from the root, with the common options.
step() {
  local shared=
  [[ $_runner_subshell != "$BASH_SUBSHELL" ]] || shared=$_runner
  TWOWIRE_DEPTH=$((${TWOWIRE_DEPTH:-0} + 1)) TWOWIRE_RUNNER=$shared \
    supervise "$TWOWIRE_ROOT/$1" --nj "$nj" --cmd "$cmd" --max-skipped "$max_skipped" "${@:2}"
}

# need FILE...: stop unless each exists.
need() {
  local file
  for file; do [[ -e $file ]] || die "$file: no such file or directory"; done
}

# open_system DIR: check a system, or `starter` or `neural`, and set `system` to its folder.
# shellcheck disable=SC2034
open_system() { system=$(locate_system.py -- "$1"); }

# has_backends DIR: whether the system in that folder has them.
has_backends() {
  local file
  for file in "$1"/{.,any,f,m}/calibration; do [[ ! -e $file ]] || return 0; done
  return 1
}

# finish [LIST]: write DIR/skipped and show the warnings. Fail if too many of the items in LIST were skipped.
finish() { _ask finish "${1:-}" "$max_skipped" "$stage"; }
