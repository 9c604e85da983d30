# shellcheck shell=bash disable=SC2154
# Kaldi-style options for the script that sources this, leaving its other arguments in "$@".
#
# Each `name=default  # help` line above the script's first `.` line is an option, set by `--name value`, by
# `--name=value`, or by a `name=value` line in `--config FILE`; the command line wins. A script that declares
# `config` itself receives the file's name instead. The script's opening comment is its help text.

# Progress is shown for the script that the user ran and for its own steps, but not for theirs.
log() { ((${TWOWIRE_DEPTH:-0} > 1)) || printf 'LOG (%s) %s\n' "${0##*/}" "$*" >&2; }

die() {
  printf 'ERROR (%s) %s\n' "${0##*/}" "$*" >&2
  exit 1
}

_declarations() { sed -sn '/^\. /,$d; /^[a-z][a-z0-9_]*=/p' "$0" "${_option_files[@]}"; }

_help() {
  local line name seen=' '
  sed -n '1d; /^#/!q; /shellcheck/d; s/^# \{0,1\}//p' "$0"
  printf '\nOptions:\n'
  while IFS= read -r line; do
    name=${line%%=*}
    [[ $seen == *" $name "* || $line != *' # '* ]] && continue
    seen+="$name "
    printf '  --%-22s %s%s\n' "${name//_/-}" "${line#* # }" "${_defaults[$name]:+ (default ${_defaults[$name]})}"
  done < <(_declarations)
  [[ -v _defaults[config] ]] || printf '  --%-22s %s\n' config 'File of name=value lines; the command line overrides it'
}

# Stop because the arguments are wrong.
usage() {
  _help >&2
  exit 1
}

# _set_option NAME VALUE [WHERE]
_set_option() {
  local name=${1//-/_} flag=--${1//_/-}
  [[ $name =~ ^[a-z0-9_]+$ && -v _defaults[$name] ]] || die "${3:-}unknown option $flag"
  if [[ ${_defaults[$name]} =~ ^(true|false)$ ]]; then
    [[ $2 =~ ^(true|false)$ ]] || die "${3:-}$flag: expected true or false, found '$2'"
  elif [[ ${_defaults[$name]} =~ ^-?[0-9.]+$ ]]; then
    [[ $2 =~ ^-?[0-9]*\.?[0-9]+(e-?[0-9]+)?$ ]] || die "${3:-}$flag: expected a number, found '$2'"
  fi
  printf -v "$name" %s "$2"
}

# find_conf FILE: print its path. A conf/... that is not in the current folder is twowire's own.
find_conf() {
  if [[ -e $1 || $1 != conf/* ]]; then printf %s "$1"; else printf %s "$(dirname "${BASH_SOURCE[0]}")/../$1"; fi
}

_read_config() {
  local line number=0 file
  file=$(find_conf "$1")
  local setting='^[[:space:]]*(--)?([a-z0-9_-]+)[[:space:]]*=[[:space:]]*'
  setting+="(\"([^\"]*)\"|'([^']*)'|([^[:space:]#]*))[[:space:]]*(#.*)?$"
  [[ -f $file ]] || die "$1: no such file"
  while IFS= read -r line || [[ $line ]]; do
    number=$((number + 1))
    [[ $line =~ ^[[:space:]]*(#|$) ]] && continue
    [[ $line =~ $setting ]] || die "$1, line $number: expected name=value"
    _set_option "${BASH_REMATCH[2]}" "${BASH_REMATCH[4]}${BASH_REMATCH[5]}${BASH_REMATCH[6]}" "$1, line $number: "
  done < <(sed $'s/^\xef\xbb\xbf//; s/\r$//; s/\r/\\\n/g' "$file")
}

_parse_options() {
  local _line _name _given=()
  while IFS= read -r _line; do
    _name=${_line%%=*}
    _defaults[$_name]=${!_name:-}
  done < <(_declarations)
  while (($#)); do
    case $1 in
      -h | --help) _help && exit 0 ;;
      --) _arguments+=("${@:2}") && break ;;
      --*=*) _name=${1%%=*} && set -- "$_name" "${1#*=}" "${@:2}" ;;
      --*)
        (($# > 1)) || die "$1 needs a value"
        if [[ $1 == --config && ! -v _defaults[config] ]]; then
          [[ -z $2 ]] || _read_config "$2"
        else
          _given+=("${1#--}" "$2")
        fi
        shift 2
        ;;
      *) _arguments+=("$1") && shift ;;
    esac
  done
  set -- "${_given[@]}"
  while (($#)); do
    _set_option "$1" "$2"
    shift 2
  done
}

declare -A _defaults=()
_arguments=()
_parse_options "$@"
set -- "${_arguments[@]}"
