#!/usr/bin/env bash
# Train a whole system, with its diarizer, extractors and calibrated back ends, from recordings of one speaker each.
# <train-data> needs wav.scp and utt2spk; utt2session and spk2gender improve the calibration. The defaults suit tens of
# hours of clean speech, and conf/ holds other sizes. <system-dir>/work can be deleted afterwards.
#
# Usage: steps/train_system.sh [options] <train-data> <system-dir>
# Example: steps/train_system.sh --config conf/small.conf data/train exp/system
gender_dependent=false                # Train one set of models for each gender in spk2gender
only_gender=                          # With --gender-dependent, train just f or m
mfcc_config=conf/mfcc_and_linear.conf # Options of compute-mfcc-feats.py
streams=mel,linear,joint,coarse       # Front ends, each with a UBM and an extractor: conf/stream_NAME.conf, or paths
augment=true                          # Train on copies of clips sent through random lines
speeds=1,1,1,0.9,0.9,0.9,1.1,1.1,1.1  # Speed of each copy
clip_seconds=30                       # Length of a clip
max_clips=8                           # Most clips of one speaker in each copy
num_gauss=64                          # Gaussians in each UBM
ubm_frames=200000                     # Frames that a UBM is first trained on
ubm_iters=0                           # Its further iterations, on every fifth frame of all the data
ivector_dim=250                       # Dimension of each stream's i-vectors
extractor_iters=4                     # Iterations of each extractor's training
lda_dim=200                           # Dimensions kept for cosine scoring and heavy-tailed PLDA
plda_dim=1000                         # Most dimensions kept for Gaussian PLDA, the default back end
ridge=0.7                             # Regularisation of the within-speaker covariance, 0 to 1; long vectors need more
speaker_factors=0                     # If above 0, the paper's heavy-tailed PLDA, with so many factors and no LDA
diarizer=                             # A trained diarizer, or a system with one, to copy instead of training one
paper_diarizer=false                  # Train the paper's diarizer in place of twowire's own
diarizer_options=                     # Options of train_diarizer.sh or train_paper_diarizer.sh, in quotes
seed=0                                # Random seed
. "$(dirname "$0")/../utils/step.sh"
. "$TWOWIRE_ROOT/utils/internal/system_dir.sh"
(($# == 2)) || usage
data=$1 dir=$2
work=$dir/work

mfcc_config=$(find_conf "$mfcc_config")
IFS=, read -ra names <<<"$streams"
((${#names[@]})) || die "--streams: expected one or more names, separated by commas"
stream_configs=()
for name in "${names[@]}"; do
  [[ $name == *[/.]* ]] || name=conf/stream_$name.conf
  stream_configs+=("$(find_conf "$name")")
done
read -ra diarizer_words <<<"$diarizer_options"
need "$data/wav.scp" "$mfcc_config" "${stream_configs[@]}"
[[ -e $data/spk2utt ]] || need "$data/utt2spk"
[[ -z $diarizer ]] || find_diarizer
[[ ! -e $dir/wav.scp ]] || die "$dir: is a data directory; name another folder for the system"
$paper_diarizer && trainer=paper_diarizer || trainer=diarizer
genders=(any)
if $gender_dependent; then
  need "$data/spk2gender"
  [[ $only_gender =~ ^[fm]?$ ]] || die "--only-gender: expected f or m, found '$only_gender'"
  read -ra genders <<<"${only_gender:-f m}"
elif [[ $only_gender ]]; then
  die "--only-gender needs --gender-dependent true"
fi
begin "$work"

make_features() { # GENDER
  local own=$data out=$work/$1/features
  if $gender_dependent; then
    own=$work/$1/data
    once "subset_$1" subset_data_dir.py --gender="$1" -- "$data" "$own"
  fi
  if $augment; then
    [[ ! -e $out/wav.scp ]] || remove "$out" # left by a run without augmentation
    step steps/make_augmented_features.sh --mfcc-config "$mfcc_config" --speeds "$speeds" \
      --clip-seconds "$clip_seconds" --max-clips "$max_clips" --seed "$seed" -- "$own" "$out"
  else
    [[ ! -e $out/utt2speed ]] || remove "$out"
    step steps/make_features.sh --mfcc-config "$mfcc_config" -- "$own" "$out"
  fi
}

# This is one job, reused as a whole, so that the prepared features, the largest files of all, need not be kept.
train_stream() { # GENDER INDEX CONFIG
  local out=$work/$1/stream$2
  step steps/prepare_speaker_feats.sh -- "$3" "$work/$1/features" "$out/ready"
  step steps/train_ubm.sh --num-gauss "$num_gauss" --num-frames "$ubm_frames" --num-iters "$ubm_iters" --subsample 5 \
    --seed "$seed" -- "$out/ready" "$out/ubm"
  step steps/train_extractor.sh --ivector-dim "$ivector_dim" --num-iters "$extractor_iters" --seed "$seed" \
    -- "$out/ubm/final.ubm" "$out/ready" "$out/extractor"
  step steps/extract_ivectors.sh --stats "$out/extractor/stats.scp" -- "$out/extractor" "$out/ready" "$out/vectors"
  remove "$out"/ready/split/*/feats.ark
}

train_backend() { # GENDER
  local lists=$work/$1/stream0/ready out=$work/$1/vectors tables=() index
  for index in "${!stream_configs[@]}"; do tables+=("scp:$work/$1/stream$index/vectors/ivector.scp"); done
  once "paste_$1" paste_vectors.py "${tables[@]}" "ark,scp:$out/ivector.ark,$out/ivector.scp"
  copy_labels "$lists" "$out" utt2dur
  step steps/train_backend.sh --lda-dim "$lda_dim" --plda-dim "$plda_dim" --ridge "$ridge" \
    --speaker-factors "$speaker_factors" -- "$out" "$work/$1/backend"
}

# Nothing outside work/ changes before this, so a run that fails leaves an earlier system usable.
assemble() {
  local gender index stem name
  for gender in "${genders[@]}"; do
    for index in "${!stream_configs[@]}"; do
      stem=$dir/$gender/final
      ((index == 0)) || stem+=.$((index + 1))
      copy "${stream_configs[index]}" "$stem.conf"
      for name in ubm ie; do copy "$work/$gender/stream$index/extractor/final.$name" "$stem.$name"; done
    done
    for ((index = ${#stream_configs[@]} + 1; ; index++)); do # streams of an earlier run
      [[ -e $dir/$gender/final.$index.conf ]] || break
      remove "$dir/$gender/final.$index".{conf,ubm,ie}
    done
    copy_backends "$work/$gender/backend" "$dir/$gender"
  done
  copy "$mfcc_config" "$dir/mfcc.conf"
  seal "${diarizer:-$work/$trainer}" ivector "$dir" "${genders[@]}"
}

if stage 1 "Computing features"; then
  for gender in "${genders[@]}"; do make_features "$gender"; done
fi

if stage 2 "Training the UBMs and extractors"; then
  for gender in "${genders[@]}"; do
    for index in "${!stream_configs[@]}"; do
      log "Stream ${names[index]}, gender $gender"
      once "stream$index.$gender" train_stream "$gender" "$index" "${stream_configs[index]}"
    done
  done
fi

if stage 3 "Training the back ends"; then
  for gender in "${genders[@]}"; do train_backend "$gender"; done
fi

if [[ -z $diarizer ]] && stage 4 "Training the diarizer"; then
  step "steps/train_$trainer.sh" --seed "$seed" "${diarizer_words[@]}" -- "$data" "$work/$trainer"
fi

if stage 5 "Putting the system together in $dir"; then
  once assemble assemble
fi
finish
tell "Wrote the system $dir in $SECONDS s"
