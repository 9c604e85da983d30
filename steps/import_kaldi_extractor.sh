#!/usr/bin/env bash
# Make a system of an i-vector extractor that Kaldi's sid/train_ivector_extractor.sh wrote: final.ubm, final.ie and
# delta_opts. <kaldi-conf-dir> holds the mfcc.conf and vad.conf that it was trained with.
#
# Usage: steps/import_kaldi_extractor.sh [options] <extractor-dir> <kaldi-conf-dir> <system-dir>
# Example: steps/import_kaldi_extractor.sh --vectors sre10/exp/ivectors_sre sre10/exp/extractor sre10/conf exp/system
vectors=          # Folder of its ivector.scp and their utt2spk, to train back ends on; otherwise scores are cosines
diarizer=starter  # A trained diarizer, or a system with one
apply_cmn=        # true or false, as in its training; by default this is worked out from its UBM
num_gselect=20    # Gaussians selected for each frame, as in sid/extract_ivectors.sh
min_post=0.025    # Posteriors below this are dropped
posterior_scale=1 # Factor on the posteriors
. "$(dirname "$0")/../utils/step.sh"
. "$TWOWIRE_ROOT/utils/internal/system_dir.sh"
(($# == 3)) || usage
model=$1 conf=$2 dir=$3
work=$dir/work
need "$model"/final.{ubm,ie} "$conf"/{mfcc,vad}.conf ${vectors:+"$vectors/utt2spk"}
[[ ! -e $dir/final.ie && ! -e $dir/wav.scp ]] || die "$dir: holds an extractor or data; name another folder"
find_diarizer
# A diarizer with no final.conf would use the system's MFCC options, which here are Kaldi's and not those it learnt.
diarizer_conf=$diarizer/final.conf
[[ -e $diarizer_conf ]] || diarizer_conf=$diarizer/../mfcc.conf
need "$diarizer_conf"
begin "$work"
cmn=(--find-cmn=true)
[[ -z $apply_cmn ]] || cmn=(--apply-cmn="$apply_cmn")

assemble() {
  local name
  copy_lists "$diarizer" "$work/diarizer" final.{counter,ie,ubm,within}
  copy "$diarizer_conf" "$work/diarizer/final.conf"
  for name in final.{ubm,ie}; do copy "$model/$name" "$dir/any/$name"; done
  copy "$work/final.conf" "$dir/any/final.conf"
  copy "$conf/mfcc.conf" "$dir/mfcc.conf"
  copy_backends "$work/${vectors:+backend}" "$dir/any"
  seal "$work/diarizer" kaldi "$dir" any
}

if stage 1 "Checking $model"; then
  once check check_kaldi_extractor.py --config="$conf/vad.conf" --num-gselect="$num_gselect" --min-post="$min_post" \
    --posterior-scale="$posterior_scale" --vectors="$vectors" "${cmn[@]}" \
    -- "$model" "$conf/mfcc.conf" "$work/final.conf"
fi

if [[ $vectors ]] && stage 2 "Training the back ends"; then
  step steps/train_backend.sh -- "$vectors" "$work/backend"
fi

if stage 3 "Putting the system together in $dir"; then
  once assemble assemble
fi
finish
tell "Wrote the system $dir in $SECONDS s"
