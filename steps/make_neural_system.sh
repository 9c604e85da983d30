#!/usr/bin/env bash
# Make a system of two pretrained ONNX models. One that is not given is fetched from the Hugging Face hub.
# A system named `neural` in the working directory is used in place of the one that would be fetched.
#
# Usage: steps/make_neural_system.sh [options] <system-dir>
# Example: steps/make_neural_system.sh --embedding resnet34.onnx --segmentation segmentation.onnx exp/resnet34
embedding=    # A speaker embedding model, as WeSpeaker or 3D-Speaker export them
segmentation= # An export of pyannote's segmentation 3.0
. "$(dirname "$0")/../utils/step.sh"
(($# == 1)) || usage
need ${embedding:+"$embedding"} ${segmentation:+"$segmentation"}
begin "$1"

# Not a job, so that a download shows its progress.
make_neural_system.py --embedding="$embedding" --segmentation="$segmentation" -- "$1"
