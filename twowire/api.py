"""twowire from Python: load a system, diarize, enrol and score. docs/python.md has an example."""

from twowire.enrollment.enroll import Enrollment
from twowire.enrollment.matches import Match
from twowire.enrollment.sides import Call
from twowire.errors import InputError
from twowire.metrics.detection import DecisionOptions
from twowire.system import System
from twowire.turns import Turn

__all__ = ["Call", "DecisionOptions", "Enrollment", "InputError", "Match", "System", "Turn"]
