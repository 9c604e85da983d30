#!/usr/bin/env bash
# Install twowire into .venv and run the whole chain with small models: training, diarization, enrolment and scoring.
#
# Usage: ./run.sh [<LibriSpeech-dir>]
# Without a corpus it makes synthetic voices, whose error rates say nothing about real speech. Results go to exp/.
set -euo pipefail
root=$(dirname "$0")
. "$root/utils/parse_options.sh"
(($# <= 1)) || usage
"$root/utils/install.sh"
. "$root/path.sh"
if (($#)); then
  exec "$root/local/run_librispeech.sh" --config "$root/conf/small.conf" -- "$1" "$root/exp/librispeech"
fi
corpus=$root/data/synthetic
[[ -e $corpus/SPEAKERS.TXT ]] || TWOWIRE_LOG=/dev/null make-synthetic-corpus.py -- "$corpus"
exec "$root/local/run_librispeech.sh" --config "$root/conf/tiny.conf" -- "$corpus" "$root/exp/synthetic"
