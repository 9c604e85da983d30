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
print(np.testing.assert_equal.__name__)
"""


def test_they_are_loaded_when_used_and_not_for_scipy():
    result = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    assert result.stdout.splitlines() == ["False", "assert_equal"]
