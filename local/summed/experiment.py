"""The experiment of the summed-channel paper: its conditions, and the run behind each cell of its tables."""

from typing import NamedTuple

from twowire.backend.kinds import KINDS
from twowire.enrollment.selection import OBJECTIVES

DEFAULT = "default"  # in place of an objective or a back end: what twowire does unless it is told to follow the paper
DEFAULT_ROW = "3summed2, twowire's default"


class Condition(NamedTuple):
    """Which audio of a task is used, and where its turns come from: `none`, `reference` or `system`."""

    audio: str
    diarization: str


# The paper's names. Its subscripts 1 and 2 are reference and system diarization; 0 is ours for none.
CONDITIONS = {
    "3conv": Condition("enroll_sides", "none"),
    "3summed0": Condition("enroll", "none"),
    "3summed1": Condition("enroll", "reference"),
    "3summed2": Condition("enroll", "system"),
    "short3": Condition("test_sides", "none"),
    "summed0": Condition("test", "none"),
    "summed1": Condition("test", "reference"),
    "summed2": Condition("test", "system"),
}


class Enrolment(NamedTuple):
    """One way of choosing the target's sides. Without diarization there is no choice, whatever the objective."""

    condition: str
    objective: str = "like-bar"

    @property
    def name(self) -> str:
        return "_".join(self)

    @property
    def backend(self) -> str:
        """The one that the paper computes its objective with."""
        return "lda" if self.objective in OBJECTIVES and OBJECTIVES[self.objective].uses_cosines else "htplda"


class Run(NamedTuple):
    """One set of scores. The defaults are the paper's best system."""

    enrolment: Enrolment = Enrolment("3summed2")
    test: str = "summed2"
    backend: str = "htplda"
    combine: str = "sum"

    @property
    def name(self) -> str:
        return "_".join([self.enrolment.name, *self[1:]])

    @property
    def pairing(self) -> tuple[str, str]:
        """The enrolment and test conditions, which decide the trials."""
        return self.enrolment.condition, self.test


# Each table is {row: {column: run}}.
Grid = dict[str, dict[str, Run]]

SCORERS = {  # eqs. 11, 9, 10 and 9
    "LDA": ("lda", "max"),
    "HT-PLDA": ("htplda", "sum"),
    "HT-PLDA max": ("htplda", "max"),
    "Gaussian PLDA": ("plda", "sum"),
}
SCORERS |= {
    name: (name, "sum" if kind.model.gives_ratios else "max")
    for name, kind in KINDS.items()
    if all(name != backend for backend, _ in SCORERS.values())
}
TABLE2 = {objective: Enrolment("3summed1", objective) for objective in (*OBJECTIVES, DEFAULT)}
TABLE3: Grid = {name: {"": Run(Enrolment("3summed0"), "summed0", *SCORERS[name])} for name in ("LDA", "HT-PLDA")}
TABLE4: Grid = {
    objective: {name: Run(Enrolment("3summed2", objective), "summed2", *scorer) for name, scorer in SCORERS.items()}
    for objective in OBJECTIVES
}
TABLE5: Grid = {
    enrolment: {test: Run(Enrolment(enrolment), test) for test in ("short3", "summed1", "summed2")}
    for enrolment in ("3conv", "3summed1", "3summed2")
}
TABLE5[DEFAULT_ROW] = {test: Run(Enrolment("3summed2", DEFAULT), test, DEFAULT) for test in TABLE5["3conv"]}


def runs_of(*grids: Grid) -> list[Run]:
    """Return the runs of some tables, each once."""
    return list(dict.fromkeys(run for grid in grids for row in grid.values() for run in row.values()))
