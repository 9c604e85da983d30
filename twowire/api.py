"""twowire from Python: diarize, enrol and score (docs/python.md), or keep an index of calls (docs/index.md)."""

from twowire.collection.enroll import Enrollment
from twowire.collection.matches import Match
from twowire.enrollment.sides import Call
from twowire.errors import InputError
from twowire.evaluation.detection import DecisionOptions
from twowire.index.index import Index
from twowire.jobs.launcher import Launcher
from twowire.system import System
from twowire.turns import Turn

__all__ = ["Call", "DecisionOptions", "Enrollment", "Index", "InputError", "Launcher", "Match", "System", "Turn"]
