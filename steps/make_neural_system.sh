#!/usr/bin/env bash
# Make a system of two pretrained ONNX models and the starter. The embedding model is first tested on a few known
# voices. A model that is not given is fetched from the Hugging Face hub. A system named `neural` in the working
# directory is used in place of the one that would be fetched.
#
# Usage: steps/make_neural_system.sh [options] <system-dir>
# Example: steps/make_neural_system.sh --embedding resnet34.onnx --segmentation segmentation.onnx exp/resnet34
embedding=        # A speaker embedding model, as WeSpeaker or 3D-Speaker export them
segmentation=     # An export of pyannote's segmentation 3.0
framework=        # wespeaker or 3d-speaker: who trained the embedding model, if it does not say
companion=starter # A trained system whose vectors are added to the networks'; give '' for none
check=true        # false: use an embedding model that fails that test
. "$(dirname "$0")/../utils/step.sh"
(($# == 1)) || usage
need ${embedding:+"$embedding"} ${segmentation:+"$segmentation"}
begin "$1"

# Not a job, so that a download shows its progress.
make_neural_system.py --embedding="$embedding" --segmentation="$segmentation" --framework="$framework" \
  --companion="$companion" --check="$check" -- "$1"
