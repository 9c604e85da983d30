"""A pretrained network of one input, run by ONNX Runtime.

OMP_NUM_THREADS sets its threads, as it does NumPy's, and TWOWIRE_DEVICE=cuda asks for the GPU.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType

from twowire import threads
from twowire.errors import InputError
from twowire.turns import FRAMES_PER_SECOND
from twowire.types import Array

PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
RATES = range(8000, 48001, FRAMES_PER_SECOND)
OLDEST_RUNTIME = 1, 29  # setup.cfg says why; pip cannot enforce it where it has only older ones
_ONLY_FATAL = 4


class NoRuntimeError(InputError):
    """ONNX Runtime is missing, or too old to give the right vectors."""


def import_runtime() -> ModuleType:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or the import starts reporting to Microsoft
    need = "the networks need onnxruntime {}.{} or later".format(*OLDEST_RUNTIME)
    try:
        import onnxruntime
    except ImportError as error:
        raise NoRuntimeError(f"{need}, which pip leaves out on Intel Macs and from Python 3.15 ({error})") from error
    if tuple(map(int, onnxruntime.__version__.split(".")[:2])) < OLDEST_RUNTIME:
        raise NoRuntimeError(f"{need}; {onnxruntime.__version__} is installed, and computes wrong embeddings")
    return onnxruntime


class Graph:
    """`shape` is that of the input, with None for a size that is free. `rate` is that of the audio behind it."""

    def __init__(self, model: bytes) -> None:
        onnxruntime = import_runtime()
        device = os.environ.get("TWOWIRE_DEVICE") or "cpu"
        if device not in PROVIDERS:
            raise InputError(f"TWOWIRE_DEVICE: expected {' or '.join(PROVIDERS)}, found '{device}'")
        if PROVIDERS[device] not in onnxruntime.get_available_providers():
            raise InputError(f"TWOWIRE_DEVICE={device} needs onnxruntime-gpu in place of onnxruntime")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads.allowed()  # left to itself, it takes every core, whatever the CPU mask
        options.log_severity_level = _ONLY_FATAL
        options.enable_mem_pattern = False  # it would keep a plan for every length of input
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        with _explained("not a usable ONNX model"):
            self._session = onnxruntime.InferenceSession(model, options, providers=[PROVIDERS[device]])
        if PROVIDERS[device] not in self._session.get_providers():
            raise InputError(f"TWOWIRE_DEVICE={device}: ONNX Runtime could not start on that device")
        if len(inputs := self._session.get_inputs()) != 1:
            raise InputError(f"the model takes {len(inputs)} inputs, where one is expected")
        output = self._session.get_outputs()[-1]
        self.names, self.output_shape = (inputs[0].name, output.name), output.shape
        self.shape = tuple(size if isinstance(size, int) else None for size in inputs[0].shape)
        self.metadata: Mapping[str, str] = self._session.get_modelmeta().custom_metadata_map
        if not (rate := self.metadata.get("sample_rate", "16000")).isdecimal() or int(rate) not in RATES:
            raise InputError(f"its sample_rate, '{rate}', is not a multiple of 100 from {RATES[0]} to {RATES[-1]}")
        self.rate = int(rate)

    def run(self, batch: Array) -> Array:
        """Return the last output for a float32 batch."""
        with _explained("the model failed"):
            return self._session.run(None, {self.names[0]: batch})[-1]


@contextmanager
def _explained(failure: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # ONNX Runtime's errors have no other base in common
        raise InputError(f"{failure}: {' '.join(str(error).split())}") from error
