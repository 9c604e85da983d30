"""The parts of NumPy whose import a tool puts off."""

import subprocess
import sys

SCRIPT = """
import sys
import numpy as np
from twowire.cli.startup import tune_process
tune_process()
import scipy.linalg, scipy.sparse
print("numpy.f2py.rules" in sys.modules)
from numpy.polynomial import Polynomial
print(np.ma.masked_less([1, 2, 4], 2).mean(), Polynomial([1, 2])(3))
"""


def test_they_are_loaded_when_used_and_not_for_scipy():
    result = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    assert result.stdout.splitlines() == ["False", "3.0 7.0"]
