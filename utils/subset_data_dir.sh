#!/usr/bin/env bash
# Runs subset_data_dir.py from any shell; see its --help.
. "$(dirname "$0")/../path.sh"
exec subset_data_dir.py "$@"
