#!/usr/bin/env bash
# Find the enrolled speakers who best match each utterance in <data>, by descending a cohort tree. <out>/matches has
# lines of `utterance rank speaker score`, and <out>/skipped the utterances that could not be used.
#
# Usage: steps/identify_gmm.sh [options] <tree-dir> <data> <out>
# Example: steps/identify_gmm.sh --num-best 3 exp/tree data/test exp/identify
num_best=5 # Speakers to list for each utterance
beam=128   # Nodes kept at each level; a wider beam is slower and misses less
channel=-1 # Channel to analyse, from 0; -1 sums them all
. "$(dirname "$0")/../utils/step.sh"
(($# == 3)) || usage
tree=$1/cohort.tree data=$2 dir=$3
need "$tree" "$data"
[[ ! $1 -ef $dir ]] || die "$dir: holds the tree; name another folder for the matches"
begin "$dir"

identify() {
  identify-speakers.py --num-best="$num_best" --beam="$beam" \
    -- "$tree" "$dir/mfcc.conf" "scp:$dir/split/feats.$1.scp" "$dir/split/matches.$1"
}

if stage 1 "Computing features"; then
  check_cohort_tree.py --level=1 -- "$tree" "$dir/mfcc.conf"
  step steps/make_features.sh --mfcc-config "$dir/mfcc.conf" --channel "$channel" -- "$data" "$dir/features"
fi

if stage 2 "Searching the tree"; then
  split_table "$dir/features/feats.scp" "$dir/split/feats.JOB.scp"
  parallel identify identify
  merge_tables "$dir/split/matches.JOB" "$dir/matches"
fi
finish "$dir/features/utt2spk"
