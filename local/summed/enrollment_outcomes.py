"""How enrolment fares on calls whose speakers are known, when its assumptions hold and when they fail."""

from collections.abc import Mapping, Sequence

from twowire.backend.verifier import Verifier
from twowire.collection.enroll import Enrollment, EnrollOptions, Voice, enroll
from twowire.enrollment.sides import Side

Sides = Sequence[Side]
TARGET, OTHER = "target", "other"


def try_case(verifier: Verifier, case: Mapping[str, Sides], truth: Mapping[Side, str | None]) -> dict[str, bool]:
    """Enrol from one case of `enrollment_cases` in several ways, and say what happened.

    `case` has the sides of each recording by the name it has there. `truth` calls each side TARGET or OTHER.
    """

    def enrol(names: Sequence[str], targets: Sides = (), excluded: Sides = (), plain: bool = False) -> Enrollment:
        return enroll(verifier, {name: case[name] for name in names}, EnrollOptions(plain=plain), targets, excluded)

    def speakers(voice: Voice | None) -> set[str | None]:
        return {truth[side] for side in voice.sides} if voice else set()

    def is_right(found: Enrollment) -> bool:
        return speakers(found.target) == {TARGET}

    different, same = (["first", *(name for name in case if name.startswith(kind))] for kind in ("sound", "same"))
    sound, stuck = enrol(different), enrol(same)
    offered = speakers(stuck.target), speakers(stuck.alternative)
    by_target, by_partner = enrol(same, targets=case["target"]), enrol(same, excluded=case["partner"])
    return {
        "sound: every call right": is_right(sound) and not sound.left_out,
        "sound: every call right with --plain true": is_right(enrol(different, plain=True)),
        "sound: flagged, or a call left out": bool(sound.warnings()),
        "stray call: it alone is left out": enrol([*different, "stray"]).left_out == ["stray"],
        "same partner: flagged, both voices offered": offered in (({TARGET}, {OTHER}), ({OTHER}, {TARGET})),
        "same partner: wrong voice, unflagged": stuck.status == "ok" and not is_right(stuck),
        "same partner: settled by the target's sample": by_target.status == "ok" and is_right(by_target),
        "same partner: settled by the partner's sample": by_partner.status == "ok" and is_right(by_partner),
        "same partner: misled by either sample": any(
            e.status == "ok" and not is_right(e) for e in (by_target, by_partner)
        ),
        "two calls that share nobody: flagged": enrol(["first", "stray"]).status != "ok",
    }
