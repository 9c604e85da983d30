# shellcheck shell=bash disable=SC2034,SC2154
# What local/benchmark.sh times. Row R is prepare_R (not timed), then kaldi_R against twowire_R.
# Row R_tuned gives Kaldi its fastest flags, where R has those of its recipes.
# Row R_scaling is twowire_R on the inputs named x1 against those named x10.
all_rows="mfcc mfcc_tuned ubm train train_tuned train_many extract extract_tuned extract_large extract_large_tuned"
all_rows+=" plda htplda summed metrics diarize"
all_rows+=" mfcc_scaling train_scaling extract_scaling plda_scaling htplda_scaling summed_scaling"
all_rows+=" metrics_scaling diarize_scaling"

# made NAME: run make_NAME unless another row already has.
made() {
  [[ ! -e $1.made ]] || return 0
  "make_$1"
  touch "$1.made"
}

# tenfold NAME: list each entry of NAME.x1.scp under ten keys in NAME.x10.scp.
tenfold() { for copy in {0..9}; do sed "s/^/$copy-/" "$1.x1.scp"; done >"$1.x10.scp"; }

make_features() {
  compute-mfcc-feats.py --config=mfcc.conf scp:calls.x1.scp ark:mfcc.ark
  detect-speech.py ark:mfcc.ark ark:vad.ark
  add-deltas.py --delta-window=3 ark:mfcc.ark ark:- | apply-cmvn-sliding.py --center=true --cmn-window=300 ark:- ark:- |
    select-voiced-frames.py ark:- ark:vad.ark ark,scp:feats.ark,feats.x1.scp
  tenfold feats
}

make_ubm() {
  made features
  gmm-global-init-from-feats.py --num-gauss=2048 --num-iters=10 scp:feats.x1.scp 2048.ubm
}

# kaldi_extractor UBM OPTION OUT: the weight regression is off, as in Kaldi's speaker recipes.
kaldi_extractor() { gmm-global-to-fgmm "$1" - | ivector-extractor-init --use-weights=false "$2" - "$3"; }

# kaldi_posteriors UBM FEATURES: the recipes' Gaussian selection and pruning, with a diagonal UBM for their full one.
kaldi_posteriors() {
  gmm-gselect --n=20 "$1" "$2" ark:- | gmm-global-gselect-to-post --min-post=0.025 "$1" "$2" ark,s,cs:- ark:-
}

make_extractors() {
  made features
  gmm-global-init-from-feats.py --num-gauss=512 --num-iters=10 scp:feats.x1.scp 512.ubm
  kaldi_extractor 512.ubm --ivector-dim=200 kaldi.ie
  ivector-extractor-init.py --ivector-dim=200 512.ubm twowire.ie
}

make_stats() {
  made extractors
  gmm-global-get-post --n=20 --min-post=0.025 512.ubm scp:feats.x1.scp ark,scp:posteriors.ark,posteriors.x1.scp
  compute-baum-welch-stats.py 512.ubm scp:feats.x1.scp ark,scp:stats.ark,stats.x1.scp
  tenfold posteriors
  tenfold stats
}

make_backends() {
  "$helpers/make_trials.py" --num-models=$((5 * num_recordings)) .
  train-backends.py --lda-dim=150 vectors backends
  ivector-compute-plda ark:vectors/spk2utt scp:vectors/ivector.scp plda
  ivector-mean ark:spk2utt ark:enroll.ark ark:means.ark ark,t:num_utts
}

prepare_mfcc() { tenfold calls; }
kaldi_mfcc() { compute-mfcc-feats --config=mfcc.conf scp:calls.x1.scp ark:/dev/null; }
twowire_mfcc() { compute-mfcc-feats.py --config=mfcc.conf "scp:calls.${1:-x1}.scp" ark:/dev/null; }

prepare_mfcc_tuned() { :; }
kaldi_mfcc_tuned() { compute-mfcc-feats --config=mfcc.conf --dither=0 scp:calls.x1.scp ark:/dev/null; }
twowire_mfcc_tuned() { compute-mfcc-feats.py --config=mfcc.conf --dither=0 scp:calls.x1.scp ark:/dev/null; }

prepare_ubm() { made ubm; }
kaldi_ubm() {
  gmm-gselect --n=30 2048.ubm scp:feats.x1.scp ark:- |
    gmm-global-acc-stats --gselect=ark,s,cs:- 2048.ubm scp:feats.x1.scp out.acc
  gmm-global-est 2048.ubm out.acc out.ubm
}
twowire_ubm() {
  gmm-global-acc-stats.py 2048.ubm scp:feats.x1.scp out.acc
  gmm-global-est.py 2048.ubm out.acc out.ubm
}

prepare_train() { made stats; }
kaldi_train() {
  ivector-extractor-acc-stats kaldi.ie scp:feats.x1.scp ark,s,cs:posteriors.ark out.acc
  ivector-extractor-est --num-threads=1 kaldi.ie out.acc out.ie
}
twowire_train() {
  ivector-extractor-acc-from-stats.py twowire.ie "scp:stats.${1:-x1}.scp" out.acc
  ivector-extractor-est.py twowire.ie out.acc out.ie
}

prepare_train_tuned() { made stats; }
kaldi_train_tuned() {
  ivector-extractor-acc-stats --compute-auxf=false --update-variances=false kaldi.ie "scp:feats.${1:-x1}.scp" \
    "scp,s,cs:posteriors.${1:-x1}.scp" out.acc
  ivector-extractor-est --num-threads=1 --diagonalize=false kaldi.ie out.acc out.ie
}
twowire_train_tuned() { twowire_train x1; }

prepare_train_many() { made stats; }
kaldi_train_many() { kaldi_train_tuned x10; }
twowire_train_many() { twowire_train x10; }

prepare_extract() { made extractors; }
kaldi_extract() {
  kaldi_posteriors 512.ubm scp:feats.x1.scp | ivector-extract kaldi.ie scp:feats.x1.scp ark,s,cs:- ark:out.ark
}
twowire_extract() { ivector-extract-from-feats.py 512.ubm twowire.ie "scp:feats.${1:-x1}.scp" ark:out.ark; }

prepare_extract_tuned() { made extractors; }
kaldi_extract_tuned() {
  gmm-global-get-post --n=20 --min-post=0.025 "${1:-512.ubm}" scp:feats.x1.scp ark:- |
    ivector-extract --compute-objf-change=false "${2:-kaldi.ie}" scp:feats.x1.scp ark,s,cs:- ark:out.ark
}
twowire_extract_tuned() { twowire_extract x1; }

make_large_extractors() {
  made ubm
  kaldi_extractor 2048.ubm --ivector-dim=800 kaldi_large.ie
  ivector-extractor-init.py --ivector-dim=800 2048.ubm twowire_large.ie
}

prepare_extract_large() { made large_extractors; }
kaldi_extract_large() {
  kaldi_posteriors 2048.ubm scp:feats.x1.scp | ivector-extract kaldi_large.ie scp:feats.x1.scp ark,s,cs:- ark:out.ark
}
twowire_extract_large() { ivector-extract-from-feats.py 2048.ubm twowire_large.ie scp:feats.x1.scp ark:out.ark; }

prepare_extract_large_tuned() { made large_extractors; }
kaldi_extract_large_tuned() { kaldi_extract_tuned 2048.ubm kaldi_large.ie; }
twowire_extract_large_tuned() { twowire_extract_large; }

prepare_plda() { made backends; }
kaldi_plda() { ivector-plda-scoring --num-utts=ark:num_utts plda ark:means.ark ark:test.x1.ark trials.x1 out.scores; }
twowire_plda() {
  ivector-plda-scoring.py --num-utts=ark:num_utts plda ark:means.ark "ark:test.${1:-x1}.ark" "trials.${1:-x1}" out.scores
}

prepare_htplda() { made backends; }
kaldi_htplda() { kaldi_plda; }
twowire_htplda() {
  ivector-backend-scoring.py backends/htplda.backend ark:spk2utt ark:enroll.ark "ark:test.${1:-x1}.ark" \
    "trials.${1:-x1}" out.scores
}

# A call is two of the tests. Kaldi scores the sides, and is spared adding them up.
prepare_summed() {
  made backends
  for size in x1 x10; do
    awk '$1 == "s00000" { printf "%s", NR % 2 ? "call" NR " " $2 : " " $2 "\n" }' "trials.$size" >"reco2side.$size"
    awk 'NR == FNR { call[$2] = $1; next } $2 in call { print $1, call[$2] }' {reco2side,trials}."$size" >"calls.$size"
  done
}
kaldi_summed() { kaldi_plda; }
twowire_summed() {
  ivector-summed-scoring.py plda ark:spk2utt ark:enroll.ark "ark:reco2side.${1:-x1}" "ark:test.${1:-x1}.ark" \
    "calls.${1:-x1}" out.scores
}

# Kaldi's compute-eer is given the scores with their labels, which twowire has to match up.
prepare_metrics() {
  made backends
  for size in x10 x1; do
    twowire_plda "$size"
    mv out.scores "scores.$size"
    awk '{ print $1, $2, index($2, $1) ? "target" : "nontarget" }' "trials.$size" >"key.$size"
  done
  paste -d ' ' scores.x1 key.x1 | cut -d ' ' -f 3,6 >labelled
}
kaldi_metrics() { compute-eer labelled; }
twowire_metrics() { compute-metrics.py "key.${1:-x1}" "scores.${1:-x1}"; }

kaldi_speech() {
  compute-mfcc-feats --config=mfcc.conf scp:calls.x1.scp ark:calls.mfcc
  compute-vad --vad-energy-threshold=5.5 --vad-energy-mean-scale=0.5 ark:calls.mfcc ark:calls.vad
}

kaldi_window_ivectors() { # SEGMENTS
  apply-cmvn-sliding --center=true --cmn-window=300 ark:calls.mfcc ark:calls.normalised
  extract-feature-segments --snip-edges=false ark,s,cs:calls.normalised "$1" ark:windows.ark
  kaldi_posteriors "$diarizer/final.ubm" ark:windows.ark |
    ivector-extract kaldi_diarizer.ie ark:windows.ark ark,s,cs:- ark:- | ivector-normalize-length ark:- ark:windows.vec
}

# Kaldi's recipes cut the windows, and write the RTTM, with scripts. Neither is timed.
make_kaldi_diarizer() {
  kaldi_extractor "$diarizer/final.ubm" --ivector-dim="$("$helpers/extractor_dim.py" "$diarizer/final.ie")" kaldi_diarizer.ie
  kaldi_speech
  "$helpers/make_windows.py" ark:calls.vad .
  head -n 2000 windows >some_windows
  kaldi_window_ivectors some_windows
  ivector-compute-plda ark:reco2windows ark:windows.vec windows.plda
}

prepare_diarize() { [[ $row == *_scaling ]] || made kaldi_diarizer; }
kaldi_diarize() {
  kaldi_speech
  kaldi_window_ivectors windows
  ivector-plda-scoring-dense --target-energy=0.1 windows.plda ark:reco2windows ark:windows.vec ark:- |
    agglomerative-cluster --reco2num-spk-rspecifier=ark:reco2num_spk ark:- ark:reco2windows ark,t:out.labels
}
twowire_diarize() { # at scale, one call grows longer
  local listing=calls.x1
  [[ -z ${1:-} ]] || listing=long.$1
  compute-mfcc-feats.py --config=mfcc.conf "scp:$listing.scp" ark:- |
    diarize-feats.py --num-speakers=2 "$diarizer" ark:- out.rttm
}

prepare_neural() {
  mkdir -p neural
  cp calls.x1.scp neural/wav.scp
  "$helpers/sherpa_models.py" -- "$system" neural
}
sherpa_neural() { "$helpers/sherpa_diarize.py" neural scp:calls.x1.scp "$timings/sherpa-onnx.rttm"; }
twowire_neural() { # turns and vectors, where the peer gives only turns
  rm -rf sides
  extract-sides.py --num-speakers=2 -- "$system" neural sides sides/keys
  join-sides.py -- "$system" sides sides/keys
  cp sides/rttm "$timings/twowire.rttm"
}
