"""A step starts hundreds of short processes. This spares each the costs that are no part of its work."""

import gc
import importlib.util
import sys

# SciPy imports every part of NumPy, and these are most of the time that takes. No tool uses them. One that tools do
# use, such as `ma`, must not be listed: Python 3.11 cannot finish a deferred import safely among threads.
_DEFERRED = ("f2py", "testing")


def tune_process() -> None:
    gc.set_threshold(100_000)  # arrays hold no cycles, and collecting during imports is a tenth of a short run
    bytes(30 << 20)  # having freed this much, glibc reuses smaller blocks, where each would fault in fresh pages
    if "numpy" in sys.modules:
        for part in _DEFERRED:
            _import_when_used(part)


def _import_when_used(part: str) -> None:
    if (name := f"numpy.{part}") not in sys.modules and (spec := importlib.util.find_spec(name)) and spec.loader:
        spec.loader = importlib.util.LazyLoader(spec.loader)
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        setattr(sys.modules["numpy"], part, module)
