"""Agents as enrolments. With a gender-dependent system an agent may be enrolled for each, as `name@f` and `name@m`."""

from collections.abc import Mapping

from twowire.collection.archive import Staff
from twowire.collection.enroll import Enrollment, Voice
from twowire.storage.enrollments import Enrolled


def as_enrollments(staff: Staff, gender: str) -> dict[str, Enrolled]:
    return {
        f"{name}@{gender}": Enrolled(gender, Enrollment(first, alternatives=others))
        for name, voices in staff.items()
        for first, *others in [[Voice(sides, 1.0) for sides in voices]]
    }


def as_staff(models: Mapping[str, Enrolled], gender: str) -> Staff:
    """An agent has every voice of their enrolment."""
    return {
        name.removesuffix(f"@{gender}"): [voice.sides for voice in each.enrollment.voices]
        for name, each in models.items()
        if each.gender == gender
    }
