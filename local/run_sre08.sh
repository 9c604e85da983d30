#!/usr/bin/env bash
# The summed-channel paper's experiment on NIST SRE 2008, from the LDC's discs to <work-dir>/exp/tables.
# It trains on whichever training corpora are given. A corpus option may name several folders, separated by colons.
# After an interruption, the same command carries on. docs/sre08.md gives the layouts.
#
# Usage: local/run_sre08.sh --sre08-train DIR --sre08-test DIR [options] <work-dir>
# Example: local/run_sre08.sh --sre08-train ldc/LDC2011S05 --sre08-test ldc/LDC2011S08 --switchboard ldc/swbd work
sre08_train=           # LDC2011S05 and LDC2011S07
sre08_test=            # LDC2011S08
fisher=                # LDC2004S13 and LDC2005S13, with the tables of LDC2004T19 and LDC2005T19
switchboard=           # Switchboard-2 and Switchboard Cellular
sre04=                 # LDC2006S44
sre05=                 # LDC2011S01 and LDC2011S04
sre06=                 # LDC2011S09, LDC2011S10 and LDC2012S01
speaker_list=          # The speakers of SRE 2004 to 2006, from https://www.openslr.org/15
train_data=            # A ready data directory to train on, with utt2spk and spk2gender
gender=female          # Of the target speakers: female or male
rttm=                  # Reference turns of the summed calls
config=conf/paper.conf # Options of steps/train_system.sh: the paper's method, or conf/telephone.conf for ours
system=                # Use this system; nothing is trained, but for back ends if it has none
check_only=false       # Stop after checking the inputs and estimating memory and disk
telephone_only=true    # Keep only the 3conv-short3 trials that the key flags as telephone speech
summed_trn=            # In place of <gender>/3summed.trn
summed_trial_key=      # In place of NIST_SRE08_3summed-summed.trial.key
summed_model_key=      # In place of NIST_SRE08_3summed.model.key
conv_trn=              # In place of <gender>/3conv.trn
conv_trial_key=        # In place of NIST_SRE08_3conv-short3.trial.key
conv_model_key=        # In place of NIST_SRE08_3conv.model.key
. "$(dirname "$0")/../utils/step.sh"
(($# == 1)) || usage
work=$1
data=$work/data tools=$TWOWIRE_ROOT/local/corpora
corpora=$fisher$switchboard$sre04$sre05$sre06
[[ $sre08_train && $sre08_test ]] || die "give the SRE 2008 discs with --sre08-train and --sre08-test"
[[ -z $system ]] || open_system "$system"
if [[ $system ]] && has_backends "$system"; then
  [[ -z $corpora$train_data ]] || die "--system is trained already, so the training corpora would go unused"
elif [[ -z $corpora$train_data ]] && ! $check_only; then
  die "give --fisher, --switchboard, --sre04, --sre05, --sre06 or --train-data, or a --system that has back ends"
fi
[[ -z $system || $config == conf/paper.conf ]] || die "--config sizes a new system, so it cannot go with --system"
config=$(find_conf "$config")
need "$config" ${rttm:+"$rttm"} ${train_data:+"$train_data/spk2gender"}
begin "$work"

# size NAME: print the number that steps/train_system.sh will use for an option: the config's, or else its own.
size() {
  cat -- "$TWOWIRE_ROOT/steps/train_system.sh" "$config" |
    sed -nE "s/^[ -]*${1//_/[_-]} *= *[\"']?([0-9]+).*/\1/p" | tail -n 1
}

prepare_training() {
  local sizes=(--num-gauss="$(size num_gauss)" --ivector-dim="$(size ivector_dim)")
  [[ -z $system ]] || sizes=(--estimate=false)
  [[ -z $corpora ]] || supervise "$tools/prepare_telephone_corpora.py" --fisher="$fisher" \
    --switchboard="$switchboard" --sre04="$sre04" --sre05="$sre05" --sre06="$sre06" --speaker-list="$speaker_list" \
    --held-out="$data/task/key/model2spk" -- "$data/ldc"
  [[ -z $train_data ]] || validate_data_dir.py --speakers -- "$train_data"
  combine_data_dirs.py -- "$data/train" ${corpora:+"$data/ldc"} ${train_data:+"$train_data"}
  "$tools/check_training_plan.py" --evaluation="$sre08_train:$sre08_test" --gender="${gender::1}" --num-jobs="$nj" \
    "${sizes[@]}" -- "$data/train" "$data/task" "$work"
}

if stage 1 "Checking and preparing the corpora"; then
  supervise "$tools/prepare_sre08.py" --gender="$gender" --telephone-only="$telephone_only" \
    --summed-trn="$summed_trn" --summed-trial-key="$summed_trial_key" --summed-model-key="$summed_model_key" \
    --conv-trn="$conv_trn" --conv-trial-key="$conv_trial_key" --conv-model-key="$conv_model_key" \
    -- "$sre08_train" "$sre08_test" "$data/task"
  [[ -z $corpora$train_data ]] || prepare_training
  tell_from "$TWOWIRE_LOG" '^LOG \((prepare_|check_)'
fi

if stage 2 "Finding the reference turns"; then
  once reference "$tools/make_reference_turns.py" --rttm="$rttm" --train-root="$sre08_train" \
    --test-root="$sre08_test" -- "$data/task"
  tell_from "$log_dir/reference.1.log" 'have reference turns'
fi

if ! $check_only && [[ $corpora$train_data ]]; then
  if [[ $system ]]; then
    stage 3 "Training the back ends" && step steps/add_backend.sh --augment false --speeds 1 --max-clips 16 \
      -- "$system" "$data/train" "$work/exp/system"
  elif stage 3 "Training the system"; then
    step steps/train_system.sh --config "$config" --gender-dependent true --only-gender "${gender::1}" \
      -- "$data/train" "$work/exp/system"
  fi
  system=$work/exp/system
fi

if ! $check_only && stage 4 "Running the experiment"; then
  step local/run_experiment.sh -- "$system" "$data/task" "$work/exp"
fi
finish
