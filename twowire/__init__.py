"""Speaker recognition for recordings that mix two people in one channel."""

import os

from twowire.installation import watch_script

__version__ = "0.4.0"

# NumPy and SciPy each bring an OpenBLAS whose idle threads spin. Left to do so, the two starve each other, and work
# that alternates between them runs ten times slower. This takes effect on whichever has not been loaded yet.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
watch_script(__version__)
