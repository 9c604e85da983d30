#!/usr/bin/env bash
# Runs make_data_dir.py from any shell; see its --help.
. "$(dirname "$0")/../path.sh"
exec make_data_dir.py "$@"
