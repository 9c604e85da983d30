#!/usr/bin/env bash
# Usage: steps/extract_ivectors.sh [options] <extractor-dir> <data> <out>
#
# Extract an i-vector for each utterance into <out>/ivector.scp, with the lists that a back end is trained from.
# <extractor-dir> holds final.ubm and final.ie, twowire's or Kaldi's. <data>/feats.scp must hold features that were
# prepared as those of training were.
#
# Example:
#   steps/extract_ivectors.sh exp/extractor data/train_ready exp/ivectors_train
stats= # The stats.scp that train_extractor.sh made from this data, to be read instead of the features
. "$(dirname "$0")/../utils/step.sh"
(($# == 3)) || usage
model=$1 data=$2 dir=$3
input=${stats:-$data/feats.scp}
need "$model/final.ubm" "$model/final.ie" "$input"
[[ -z $stats ]] || cmp -s -- "$(dirname -- "$stats")/final.ubm" "$model/final.ubm" ||
  die "$stats: the final.ubm beside it is missing, or is not the one in $model"
begin "$dir"

extract() { # JOB
  local from=scp,p:$dir/split/input.$1.scp to=ark,scp:$dir/ivector.$1.ark,$dir/split/ivector.$1.scp
  if [[ $stats ]]; then
    ivector-extract-from-stats.py "$model/final.ie" "$from" "$to"
  else
    ivector-extract-from-feats.py "$model/final.ubm" "$model/final.ie" "$from" "$to"
  fi
}

if stage 0 "Extracting i-vectors"; then
  memory=$(ivector-extractor-memory.py "$model/final.ie")
  split_table "$input" "$dir/split/input.JOB.scp"
  parallel --mem "$memory" extract extract
  merge_tables "$dir/split/ivector.JOB.scp" "$dir/ivector.scp"
fi
copy_labels "$data" "$dir" utt2dur
finish "$input"
