#!/usr/bin/env bash
# Runs combine-data-dirs.py from any shell; see its --help.
. "$(dirname "$0")/../path.sh"
exec combine-data-dirs.py "$@"
