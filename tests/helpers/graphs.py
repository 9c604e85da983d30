"""Tiny ONNX graphs in the shape of the pretrained models, and the hummed "voices" that they can tell apart."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from twowire.diarization.windows import CLASSES
from twowire.turns import Turn

PITCHES = {"low": 500, "middle": 1300, "high": 2700}


def _model(nodes, constants, takes, gives, metadata):
    ends = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name, shape in (takes, gives))
    arrays = [numpy_helper.from_array(np.asarray(array, np.float32), name) for name, array in constants.items()]
    graph = helper.make_graph(nodes, "tiny", *ends, arrays)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    helper.set_model_props(model, {key: str(value) for key, value in metadata.items()})
    return model.SerializeToString()


def embedding_model(bins=80, **metadata):
    """A vector is the fourth power of each filter bank's mean swing."""
    nodes = [
        helper.make_node("Abs", ["x"], ["swings"]),
        helper.make_node("ReduceMean", ["swings"], ["swing"], axes=[1], keepdims=0),
        helper.make_node("Pow", ["swing", "four"], ["embedding"]),
    ]
    return _model(nodes, {"four": 4}, ("x", ["N", "T", bins]), ("embedding", ["N", bins]), metadata)


def segmentation_model(**metadata):
    """Each of its three speakers is active while there is power at one of the PITCHES."""
    phases = 2 * np.pi * np.outer(list(PITCHES.values()), np.arange(991)) / 16000
    filters = np.concatenate([np.cos(phases), np.sin(phases)]) * np.hanning(991) / 250
    nodes = [
        helper.make_node("Conv", ["audio", "filters"], ["parts"], strides=[270]),
        helper.make_node("Mul", ["parts", "parts"], ["squares"]),
        helper.make_node("Transpose", ["squares"], ["frames"], perm=[0, 2, 1]),
        helper.make_node("MatMul", ["frames", "pairs"], ["powers"]),
        helper.make_node("Add", ["powers", "floor"], ["floored"]),
        helper.make_node("Log", ["floored"], ["odds"]),
        helper.make_node("MatMul", ["odds", "classes"], ["scores"]),
    ]
    constants = {"filters": filters[:, None], "pairs": 1e5 * np.tile(np.eye(3), (2, 1)), "floor": 1e-3}
    ends = ("audio", ["N", 1, "T"]), ("scores", ["N", "frames", 7])
    return _model(nodes, constants | {"classes": CLASSES.T}, *ends, metadata)


def hum(turns, seconds, rate=16000, seed=0):
    """Return samples in which each turn, whose speaker is one of the PITCHES, is a throbbing tone."""
    times = np.arange(round(seconds * rate)) / rate
    samples = np.random.default_rng(seed).normal(0, 10, len(times))
    for start, end, speaker in turns:
        own = slice(round(start * rate), round(end * rate))
        throb = np.exp(1.5 * np.sin(2 * np.pi * 5 * times[own]))
        samples[own] += 1500 * throb * np.sin(2 * np.pi * PITCHES[speaker] * times[own])
    return samples.astype(np.float32)


def alternate(speakers, count, seconds=2.5, gap=0.5):
    """Return `count` turns, taken in rotation."""
    starts = gap + (seconds + gap) * np.arange(count)
    return [Turn(start, start + seconds, speakers[n % len(speakers)]) for n, start in enumerate(starts.tolist())]
