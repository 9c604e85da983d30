"""What is known of repeated recordings, on disk."""

from twowire.diarization.repeats import Repeats
from twowire.io.places import Place
from twowire.storage import store

FILE, KIND = "repeats", "catalogue of repeated recordings"


def save_repeats(place: Place, repeats: Repeats) -> None:
    fingerprints = [*repeats.recordings, *repeats.recent.values()]
    store.save(place, KIND, {str(n): peaks for n, peaks in enumerate(fingerprints)}, recent=list(repeats.recent))


def load_repeats(place: Place) -> Repeats:
    stored = store.load(place, KIND)
    fingerprints, names = [peaks.copy() for peaks in stored.arrays.values()], stored.meta["recent"]
    count = len(fingerprints) - len(names)
    return Repeats(fingerprints[:count], dict(zip(names, fingerprints[count:], strict=True)))
