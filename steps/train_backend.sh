#!/usr/bin/env bash
# Usage: steps/train_backend.sh [options] <vector-dir> <out>
#
# Train LDA, Gaussian PLDA and heavy-tailed PLDA, and calibrate them on speakers kept out of their training.
# <vector-dir> needs ivector.scp or xvector.scp, from any toolkit, and utt2spk. With utt2session, utt2uniq, utt2dur
# and spk2gender the calibration gets better. <out> can stand for a system in select_targets.sh and score.sh.
#
# Example:
#   steps/train_backend.sh --lda-dim 150 exp/xvectors_train exp/backend
data=            # Data directory with utt2spk and the other labels, if they are not in <vector-dir>
lda_dim=         # Dimensions kept by LDA; see train-backends.py --help for this and the other defaults
plda_dim=        # Dimensions kept for Gaussian PLDA, if not as many
length_norm=     # Normalise lengths between LDA and PLDA: true or false
ridge=           # Least share of the mean variance added to the within-speaker covariance
smoothing=       # How far PLDA's speaker variances are pulled to their mean
speaker_factors= # If above 0, the paper's heavy-tailed PLDA: this many factors, with no LDA or length normalisation
held_out=        # Vectors of other speakers to calibrate on, instead of cross-validating
. "$(dirname "$0")/../utils/step.sh"
(($# == 2)) || usage
vectors=$1 dir=$2
need "${data:-$vectors}/utt2spk"
begin "$dir"

train() {
  train-backends.py ${lda_dim:+"--lda-dim=$lda_dim"} ${plda_dim:+"--plda-dim=$plda_dim"} \
    ${length_norm:+"--length-norm=$length_norm"} ${ridge:+"--ridge=$ridge"} ${smoothing:+"--smoothing=$smoothing"} \
    ${speaker_factors:+"--speaker-factors=$speaker_factors"} --data="$data" --held-out="$held_out" \
    -- "$vectors" "$dir"
}

if stage 0 "Training and calibrating the back ends"; then
  parallel --jobs 1 --mem 4G backend train
fi
finish "${data:-$vectors}/utt2spk"
