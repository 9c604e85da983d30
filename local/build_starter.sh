#!/usr/bin/env bash
# Build the starter system: steps/train_system.sh with its defaults, and extractors shrunk to a quarter for shipping.
# It trains on every LibriSpeech subset present but dev-clean, and on <more-speakers-dir>, which holds one audio file
# for each speaker and a spk2gender. The result is <work-dir>/starter, to be copied over twowire/starter.
#
# Usage: local/build_starter.sh [options] <LibriSpeech-dir> <more-speakers-dir> <work-dir>
# Example: local/build_starter.sh corpora/LibriSpeech corpora/more_speakers exp/starter
diarizer= # Folder of a diarizer trained on the same speech, to copy instead of training one
keep_extractors=false # Train only the back ends, into <work-dir>/backend, so that users' enrolments stay valid
. "$(dirname "$0")/../utils/step.sh"
. "$TWOWIRE_ROOT/utils/internal/system_dir.sh"
(($# == 3)) || usage
librispeech=$1 more=$2 work=$3
data=$work/data system=$work/system starter=$work/starter
need "$librispeech" "$more/spk2gender"
begin "$work"

pack() { # FILE...
  local file name
  for file; do
    name=${file#"$system"/}
    if [[ $name == any/*.ie ]]; then
      ivector-extractor-compact.py -- "$file" "$starter/$name"
    else
      copy "$file" "$starter/$name"
    fi
  done
  seal_system.py -- "$starter" any
}

if stage 1 "Preparing the data"; then
  prepare-librispeech.py -- "$librispeech" "$data/librispeech"
  make_data_dir.py -- "$more" "$data/more"
  copy "$more/spk2gender" "$data/more/spk2gender"
  copy "$data/more/utt2spk" "$data/more/utt2session"
  combine_data_dirs.py -- "$data/train" "$data/librispeech" "$data/more"
fi

if $keep_extractors; then
  stage 2 "Training the back ends" && step steps/add_backend.sh --speeds 1,1,1,0.9,0.9,0.9,1.1,1.1,1.1 --max-clips 8 \
    -- starter "$data/train" "$work/retrained"
  copy_backends "$work/retrained/any" "$work/backend"
  finish
  exit
fi
if stage 2 "Training the system"; then
  step steps/train_system.sh --diarizer "$diarizer" -- "$data/train" "$system"
fi

if stage 3 "Packing it into $starter"; then
  once pack pack "$system"/mfcc.conf "$system"/{any,diarizer}/*
fi
finish
