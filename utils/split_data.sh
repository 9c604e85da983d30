#!/usr/bin/env bash
# Runs split-data-dir.py from any shell; see its --help.
. "$(dirname "$0")/../path.sh"
exec split-data-dir.py "$@"
