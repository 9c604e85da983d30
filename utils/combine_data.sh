#!/usr/bin/env bash
# Runs combine_data_dirs.py from any shell; see its --help.
. "$(dirname "$0")/../path.sh"
exec combine_data_dirs.py "$@"
