# shellcheck shell=bash disable=SC2154
# Kaldi-style options for the script that sources this, leaving its other arguments in "$@".
#
# Each `name=default  # help` line above the script's first `.` line is an option, set by `--name value`, by
# `--name=value`, or by a `name=value` line in `--config FILE`; the command line wins. A script that declares
# `config` itself receives the file's name instead. An option that is false by default needs no value.
# The script's opening comment is its help text.

# log MESSAGE: say what is being done. Within a step it goes to the step's log, and beside the progress bar.
log() {
  if ((${TWOWIRE_DEPTH:-0})); then _inner_doing=$*; else export TWOWIRE_DOING=$*; fi
  if [[ ${TWOWIRE_LOG:-} ]]; then
    printf 'LOG (%s) %s\n' "${0##*/}" "$*" >>"$TWOWIRE_LOG"
  else
    printf 'LOG (%s) %s\n' "${0##*/}" "$*" >&2
  fi
}

die() {
  printf 'ERROR (%s) %s\n' "${0##*/}" "$*" >&2
  exit 1
}

_declarations() {
  local file
  for file in "$0" ${_option_file:+"$_option_file"}; do sed -n '/^\. /,$d; /^[a-z][a-z0-9_]*=/p' "$file"; done
}

# Each option's default is in _default_NAME, because macOS's bash 3.2 has no associative arrays.
_is_option() { [[ $1 =~ ^[a-z0-9_]+$ ]] && declare -p "_default_$1" &>/dev/null; }

_is_switch() {
  local default=_default_${1//-/_}
  _is_option "${1//-/_}" && [[ ${!default} == false ]]
}

_help() {
  local line name default seen=' '
  sed -n '1d; /^#/!q; /shellcheck/d; s/^# \{0,1\}//p' "$0"
  printf '\nOptions:\n'
  while IFS= read -r line; do
    name=${line%%=*}
    [[ $seen == *" $name "* || $line != *' # '* ]] && continue
    seen+="$name "
    default=_default_$name
    printf '  --%-22s %s%s\n' "${name//_/-}" "${line#* # }" "${!default:+ (default ${!default})}"
  done < <(_declarations)
  _is_option config || printf '  --%-22s %s\n' config 'File of name=value lines; the command line overrides it'
}

# Stop because the arguments are wrong.
usage() {
  _help >&2
  exit 1
}

# _set_option NAME VALUE [WHERE]. Local names here and in its callers start with _, so that they hide no option.
_set_option() {
  local _name=${1//-/_} _flag=--${1//_/-} _default=_default_${1//-/_}
  _is_option "$_name" || die "${3:-}unknown option $_flag"
  if [[ ${!_default} =~ ^(true|false)$ ]]; then
    [[ $2 =~ ^(true|false)$ ]] || die "${3:-}$_flag: expected true or false, found '$2'"
  elif [[ ${!_default} =~ ^-?[0-9.]+$ ]]; then
    [[ $2 =~ ^-?[0-9]*\.?[0-9]+(e-?[0-9]+)?$ ]] || die "${3:-}$_flag: expected a number, found '$2'"
  fi
  eval "$_name=\$2" # bash 3.2's printf -v cannot assign an empty string
}

# find_conf FILE: print its path. A conf/... that is not in the current folder is twowire's own.
find_conf() {
  if [[ -e $1 || $1 != conf/* ]]; then
    printf %s "$1"
  else
    printf %s "$(CDPATH='' cd -P -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)/$1"
  fi
}

_read_config() {
  local _line _number=0 _file
  _file=$(find_conf "$1")
  local _setting='^[[:space:]]*(--)?([a-z0-9_-]+)[[:space:]]*=[[:space:]]*'
  _setting+="(\"([^\"]*)\"|'([^']*)'|([^[:space:]#]*))[[:space:]]*(#.*)?$"
  [[ -f $_file ]] || die "$1: no such file"
  while IFS= read -r _line || [[ $_line ]]; do
    _number=$((_number + 1))
    [[ $_line =~ ^[[:space:]]*(#|$) ]] && continue
    [[ $_line =~ $_setting ]] || die "$1, line $_number: expected name=value"
    _set_option "${BASH_REMATCH[2]}" "${BASH_REMATCH[4]}${BASH_REMATCH[5]}${BASH_REMATCH[6]}" "$1, line $_number: "
  done < <(LC_ALL=C sed $'s/^\xef\xbb\xbf//; s/\r$//; s/\r/\\\n/g' "$_file")
}

_parse_options() {
  local _line _name _given=()
  while IFS= read -r _line; do
    _name=${_line%%=*}
    eval "_default_$_name=\${$_name:-}"
  done < <(_declarations)
  while (($#)); do
    case $1 in
      -h | --help) _help && exit 0 ;;
      --) _arguments+=("${@:2}") && break ;;
      --config=*) set -- --config "${1#*=}" "${@:2}" ;;
      --*=*) _name=${1%%=*} && _given+=("${_name#--}" "${1#*=}") && shift ;;
      --*)
        if _is_switch "${1#--}" && [[ ! ${2:-} =~ ^([Tt]rue|[Ff]alse|yes|no|0|1)$ ]]; then set -- "$1" true "${@:2}"; fi
        (($# > 1)) || die "$1 needs a value"
        if [[ $1 == --config ]] && ! _is_option config; then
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

((BASH_VERSINFO[0] >= 5)) || set +u # older ones take an empty array for an unset variable
_arguments=()
_parse_options "$@"
set -- "${_arguments[@]}"
