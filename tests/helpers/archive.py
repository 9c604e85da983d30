"""Calls to index: simulated audio for the steps, and sampled vectors where only the index itself is on trial."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from twowire.diarization.repeats import Repeats
from twowire.enrollment.sides import Call, Side
from twowire.index.calls.analysing import Analysed
from twowire.io import audio
from twowire.io.corpora.librispeech import list_utterances
from twowire.simulation.calls import cut_phrases, simulate_call
from twowire.simulation.voices import random_voice, speak
from twowire.turns import Turn

HOSTILE = '=1+1 <img src=x onerror=alert(1)> "é", $(touch x).wav'


def synthetic_speech(rng):
    voices = [random_voice("fm"[number % 2], rng) for number in range(8)]
    return lambda speaker: cut_phrases(speak(voices[speaker], 25, 8000, rng))


def real_speech(corpus, seconds=25):
    files = {}
    for utterance in list_utterances(corpus, "dev-clean"):
        files.setdefault(utterance.speaker, []).append(utterance.path)
    sources = [iter(paths) for _, paths in sorted(files.items())]

    def phrases(speaker):
        found = []
        while sum(map(len, found)) < seconds * 8000:
            found += cut_phrases(audio.read_audio(next(sources[speaker]), 8000))
        return found

    return phrases


def write_calls(folder, speech, rng):
    """Speaker 0 is the target. Returns that speaker's turns in each file."""
    cast = {
        "known/1.wav": (0, 1),
        "known/2.wav": (2, 0),
        "known/3.wav": (0, 3),
        "pair/1.wav": (0, 1),
        "pair/2.wav": (1, 0),
    }
    cast |= {
        f"all/{HOSTILE}": (0, 4),
        "all/deep/with.wav": (5, 0),
        "all/partner.wav": (1, 6),
        "all/without.wav": (6, 7),
    }
    turns = {}
    for name, speakers in (cast | {"agent.wav": (1,)}).items():
        call = simulate_call({str(speaker): speech(speaker) for speaker in speakers}, rng)
        audio.write_wav(folder / name, call.summed, 8000)
        turns[name] = [turn for turn in call.turns if turn.speaker == "0"]
    (folder / "all/broken.wav").write_text("not audio")
    return turns


def read_csv(path, delimiter=","):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def everything_in(folder):
    """The names and the bytes of all that is below a folder."""
    return b"".join(bytes(path) + (path.read_bytes() if path.is_file() else b"") for path in folder.rglob("*"))


def matched(rows, person):
    return sorted(row.file for row in rows if row.person == person and row.decision == "yes" and row.score > 8)


class Sampled:
    """Stands in for the analysis of audio. A file holds its speakers' numbers, and each side is a draw near its own."""

    def __init__(self, dim):
        self.dim, self.analysed, self._count = dim, [], 0

    def write(self, path, *speakers):
        self._count += 1
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps([self._count, speakers]))
        return path

    def vectors(self, path):
        number, speakers = json.loads(path.read_text())
        noise = np.random.default_rng([1, number]).normal(size=(len(speakers), self.dim))
        voices = [np.random.default_rng([0, speaker]).normal(size=self.dim) for speaker in speakers]
        return (voices + 0.5 * noise).astype(np.float32)

    def call(self, name, path):
        """Side n speaks from 5 n to 5 n + 4 s, and again half a minute later. In a `stereo` file it has channel n."""
        self.analysed.append(path.resolve().name)
        if not path.read_bytes().startswith(b"["):
            return "cannot be decoded"
        turns = [[Turn(start, start + 4, str(n)) for start in (5.0 * n, 5.0 * n + 30)] for n in range(5)]
        sides = [Side("", "", vector, 20.0, own) for vector, own in zip(self.vectors(path), turns, strict=False)]
        sides = [replace(side, channel=n if "stereo" in path.name else None) for n, side in enumerate(sides)]
        return Call(name, 60.0, sides).renamed(name)

    def analyse_together(self, system, extractor, sources, known):
        """Do what `analysis.together.analyse_together` does."""
        return [self.call(source.name, Path(source.place)) for source in sources], known

    def run_jobs(self, index, batch, launcher):
        """Do what `index.calls.analysing.run_jobs` does."""
        outcomes = {audio.key: self.call(audio.key, audio.path) for audio in batch}
        problems = {key: outcome for key, outcome in outcomes.items() if isinstance(outcome, str)}
        calls = {key: outcome for key, outcome in outcomes.items() if key not in problems}
        return Analysed(calls, problems, {}, Repeats() if batch[0].options.summed else None)
