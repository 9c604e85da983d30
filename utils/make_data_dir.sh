#!/usr/bin/env bash
# Runs make-data-dir.py from any shell; see its --help.
. "$(dirname "$0")/../path.sh"
exec make-data-dir.py "$@"
