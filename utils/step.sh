# shellcheck shell=bash
# What every step shares: the environment, the common options, stages, and the list of what was skipped.
# docs/development.md shows how a step is written.
nj=${nj:-$(env -u OMP_NUM_THREADS nproc)} # Parallel jobs
cmd=${cmd:-}                              # Job launcher, if not the one in cmd.sh
stage=${stage:-0}                         # First stage to run; finished work is reused even without this
max_skipped=${max_skipped:-0.1}           # Fail if more than one item, and more than this share, is skipped
. "$(dirname "${BASH_SOURCE[0]}")/../path.sh"
. "$(dirname "${BASH_SOURCE[0]}")/../cmd.sh"
set -euo pipefail
_option_files=("${BASH_SOURCE[0]}")
. "$(dirname "${BASH_SOURCE[0]}")/parse_options.sh"
. "$(dirname "${BASH_SOURCE[0]}")/jobs.sh"
cmd=${cmd:-$train_cmd}
[[ $nj =~ ^[1-9][0-9]*$ ]] || die "--nj: expected a whole number above 0, found '$nj'"
[[ $stage =~ ^-?[0-9]+$ ]] || die "--stage: expected a whole number, found '$stage'"

# begin DIR: start the work whose outputs, and logs, go to DIR.
begin() {
  _step_dir=$1
  mkdir -p -- "$1/log"
  log_dir=$(realpath -- "$1/log")
  _outer_journal=${TWOWIRE_JOURNAL:-}
  TWOWIRE_JOURNAL=$(mktemp -d "$log_dir/journal.XXXXXX")
  export TWOWIRE_JOURNAL
  trap 'rm -rf "$TWOWIRE_JOURNAL"' EXIT
}

# stage NUMBER MESSAGE: succeed, and say so, unless --stage starts later.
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

# open_system DIR: check a system, or `starter`, and set `system`, `system_id` and the array `genders`.
# shellcheck disable=SC2034
open_system() {
  local info
  info=$(system_info.py -- "$1")
  { read -r system_id && read -ra genders && IFS= read -r system; } <<<"$info"
}

# finish [LIST]: write DIR/skipped and show the warnings. Fail if too many of the items in LIST were skipped.
finish() {
  report_skips.py --step="${0##*/}" --max-skipped="$max_skipped" --items="${1:-}" --keep-earlier=$((stage > 0)) \
    --outer-journal="$_outer_journal" -- "$TWOWIRE_JOURNAL" "$_step_dir/skipped"
}
