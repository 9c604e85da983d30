#!/usr/bin/env bash
# Runs split_data_dir.py from any shell; see its --help.
. "$(dirname "$0")/../path.sh"
exec split_data_dir.py "$@"
