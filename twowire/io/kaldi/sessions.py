"""Which utterances of a data directory were recorded together."""

import os

from twowire.errors import InputError
from twowire.io import journal
from twowire.io.kaldi.datadir import DataDir, Table, group
from twowire.io.places import is_command


def find_sessions(data: DataDir) -> Table | None:
    """Return each utterance's session, or None if nothing tells them apart.

    Without utt2session, a corpus in which some speaker's audio lies in several folders is taken to have a folder for
    each session, as LibriSpeech and VoxCeleb do. Target trials within one session would make the calibration
    overconfident.
    """
    if "utt2session" in data.tables:
        if missing := data.utterances.keys() - data.tables["utt2session"].keys():
            raise InputError(f"utt2session has no line for {min(missing)}")
        return data.tables["utt2session"]
    places = data.tables["wav.scp"]
    folders = {key: _folder(places.get(recording, "")) for key, recording in data.utterances.items()}
    if all(len({folders[key] for key in own}) == 1 for own in group(data.speakers).values()):
        return None
    numbers = {folder: number for number, folder in enumerate(sorted(set(folders.values())), 1)}
    return {key: f"folder{numbers[folder]}" for key, folder in folders.items()}


def _folder(place: str) -> str:
    files = journal.files_named_in(place) if is_command(place) else [place]
    return os.path.dirname(files[-1]) if files else ""
