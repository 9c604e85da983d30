"""Random days of work on an index of real audio, against a plain model of what it should hold."""

import os
import random
import shutil
import signal
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import count
from pathlib import Path

import numpy as np
import pytest
import soundfile
from helpers.archive import everything_in

from twowire.api import Index
from twowire.cli import extract
from twowire.index.calls import analysing
from twowire.index.calls.fingerprints import read_repeats
from twowire.index.calls.shards import read_calls
from twowire.index.catalogue.database import Database
from twowire.index.catalogue.records import AudioOptions
from twowire.io.content import file_digest
from twowire.io.options import CommandLine
from twowire.jobs.extraction import Extraction
from twowire.simulation.voices import random_voice, speak
from twowire.storage.system_dir import SystemDir


@cache
def talk(seed):
    rng = np.random.default_rng(seed)
    samples = speak(random_voice("fm"[seed % 2], rng), 7, 8000, rng)
    return samples / np.abs(samples).max() / 2


def write(path, *pieces, coding="PCM_16"):
    """Write a greeting, and then some talk."""
    soundfile.write(path, np.hstack([talk(999)[:24000], np.zeros(4000), *map(talk, pieces)]), 8000, coding)


@dataclass(frozen=True)
class Audio:
    """The content of a file. Copies in any coding have the same `talk`."""

    talk: tuple[int, ...]
    digest: str


@dataclass
class Model:
    disk: dict[str, Audio] = field(default_factory=dict)
    files: dict[str, Audio] = field(default_factory=dict)
    accounts: dict[Audio, str] = field(default_factory=dict)
    marks: dict[Audio, bool] = field(default_factory=dict)
    forgotten: set[Audio] = field(default_factory=set)
    names: dict[Audio, set[str]] = field(default_factory=lambda: defaultdict(set))
    opted_out: set[str] = field(default_factory=set)

    def add(self):
        for name, audio in self.disk.items():
            self.names[audio].add(name)
        self.files = {name: audio for name, audio in self.disk.items() if audio not in self.forgotten}

    def forget(self, name):
        """Return the files that go, and those that hold some of the audio and stay."""
        talk = self.files[name].talk
        gone = {name for name, audio in self.files.items() if audio.talk == talk}
        self.forgotten |= {self.files.pop(name) for name in gone}
        return gone, {name for name, audio in self.files.items() if set(audio.talk) & set(talk)}


def killed_at(moment, work):
    """Do some work in a child process, which dies just before so many statements and changes to files."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        clock, run = count(), Database.run

        def tick():
            if next(clock) == moment:
                signal.raise_signal(signal.SIGKILL)

        Database.run = lambda self, text, *values: (text.startswith("SELECT") or tick(), run(self, text, *values))[1]
        sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove", "os.rmdir") and tick())
        work()
        os._exit(0)
    finally:
        os._exit(1)


class Days:
    """Does each thing to both the index and the model. One command in three is killed, and then run again."""

    def __init__(self, seed):
        self.random, self.model, self.numbers, self.kills = random.Random(seed), Model(), count(100 * seed), 0
        self.joined, self.vectors, self.place = set(), {}, "index"

    def command(self, work):
        def opened():
            with Index(self.place, create=False) as index:
                return work(index)

        if self.random.random() < 1 / 3:
            status = killed_at(int(self.random.expovariate(1 / 25)), opened)
            assert status in (0, -signal.SIGKILL)
            self.kills += status != 0
            with Index(self.place, create=False) as index:
                index.search()
            opened()
            return None
        return opened()

    def put(self, name, *talk, coding="PCM_16"):
        write(f"calls/{name}", *talk, coding=coding)
        self.model.disk[name] = Audio(talk, file_digest(f"calls/{name}"))

    def some_file(self):
        return self.random.choice(sorted(self.model.files))

    def free_name(self):
        return f"f{next(self.numbers)}.wav"

    def index(self, sheet=None):
        self.command(lambda index: index.add_calls("calls", sheet))
        self.model.add()

    def add(self, name=None):
        self.put(name := name or self.free_name(), number := next(self.numbers))
        with open("log.csv", "a") as log:  # it only grows, so old rows stay in it
            log.write(f"{name},account-{number}-\n")
        self.model.accounts[self.model.disk[name]] = f"account-{number}-"
        self.index("log.csv")

    def rename(self):
        old, new = self.some_file(), self.free_name()
        os.rename(f"calls/{old}", f"calls/{new}")
        self.model.disk[new] = self.model.disk.pop(old)
        self.add(old) if self.random.random() < 0.5 else self.index()

    def copy(self):
        old, new = self.some_file(), self.free_name()
        shutil.copy(f"calls/{old}", f"calls/{new}")
        self.model.disk[new] = self.model.disk[old]
        self.index()

    def re_encode(self):
        self.put(
            self.free_name(), *self.model.files[self.some_file()].talk, coding=self.random.choice(["ULAW", "GSM610"])
        )
        self.index()

    def join(self):
        """Speech that two different files join to other speech is a recording, so each call is joined only once."""
        free = sorted({audio.talk[0] for audio in self.model.files.values()} - self.joined)
        if len(free) > 1:
            self.joined |= set(pair := self.random.sample(free, 2))
            self.put(self.free_name(), *pair)
            self.index()

    def mark(self):
        name, verdict = self.some_file(), self.random.choice([True, False, None])
        self.command(lambda index: index.mark([("A", name, verdict)]))
        self.model.marks[self.model.files[name]] = verdict

    def forget(self):
        name = self.some_file()
        said, expected = self.command(lambda index: index.forget(calls=name)), self.model.forget(name)
        assert said is None or tuple({name for name, _ in items} for items in said[2:4]) == expected

    def some_account(self):
        named = {
            account: name for name, audio in self.model.files.items() if (account := self.model.accounts.get(audio))
        }
        return self.random.choice(sorted(named.items())) if named else (None, None)

    def forget_account(self):
        account, name = self.some_account()
        if account:
            self.command(lambda index: index.forget(where=f"account={account.upper()}", reason=f"{account} asked"))
            self.model.forget(name)

    def opt_out(self):
        account, name = self.some_account()
        if account:
            self.command(lambda index: index.opt_out(f"account={account}"))
            self.model.forget(name), self.model.opted_out.add(account)
            self.put(name := self.free_name(), next(self.numbers))
            with open("log.csv", "a") as log:
                log.write(f"{name},{account}\n")
            self.model.forgotten.add(self.model.disk[name])
            self.index("log.csv")

    def bring_back(self):
        """A forgotten call is saved in another container."""
        if gone := sorted(
            name for name, audio in self.model.disk.items() if audio in self.model.forgotten & self.vectors.keys()
        ):
            old, new = self.random.choice(gone), f"f{next(self.numbers)}.flac"
            soundfile.write(f"calls/{new}", soundfile.read(f"calls/{old}", dtype="int16")[0], 8000)
            self.model.disk[new] = Audio(self.model.disk[old].talk, file_digest(f"calls/{new}"))
            self.model.forgotten.add(self.model.disk[new])
            self.index()

    def answer(self):
        out = f"out/{next(self.numbers) % 3}"
        ask = self.random.choice([Index.search, partial(Index.search, new=True), Index.link, Index.check_accounts])
        if ask != Index.check_accounts or self.model.accounts:
            self.command(lambda index: ask(index, out))

    def move(self):
        new = f"index{next(self.numbers)}"
        self.command(lambda index: index.change_system(index.directory.system.path, new))
        shutil.rmtree(self.place)
        self.place = new

    def check(self):
        model = self.model
        with Index(self.place, create=False) as index:
            files = {each.file: (each.searched, each.metadata.get("account")) for each in index.files()}
            assert files == {name: (True, model.accounts.get(audio)) for name, audio in model.files.items()}
            marks = {
                row.file: {"confirmed": True, "rejected": False}.get(row.note.split(".")[0]) for row in index.search()
            }
            assert marks == {name: model.marks.get(audio) for name, audio in model.files.items()}
            confirmed = {audio for audio in model.files.values() if model.marks.get(audio)}
            assert [(person.person, person.calls) for person in index.people()] == [("A", 1 + len(confirmed))]
            for file in index.directory.files.all():
                [call] = read_calls(index.directory, [file.call], "any").values()
                self.vectors.setdefault(model.files[file.name], set()).update(x.vector.tobytes() for x in call.sides)
        held = everything_in(Path(self.place)) + everything_in(Path("out"))
        reused = {name for audio, own in model.names.items() if audio not in model.forgotten for name in own}
        for audio in model.forgotten:
            account = model.accounts.get(audio) if model.accounts.get(audio) not in model.opted_out else None
            words = audio.digest, AudioOptions().key(audio.digest), account, *model.names[audio] - reused
            traces = [*(word.encode() for word in words if word), *self.vectors.get(audio, ())]
            assert not [trace for trace in traces if trace in held]


@pytest.mark.parametrize("seed", range(int(os.environ.get("TWOWIRE_SEQUENCES", 4))))
def test_the_index_holds_what_the_model_does(seed, tiny_system, tmp_path, monkeypatch):
    def in_this_process(words, *_):
        (system, data, out), given = CommandLine(extract.main).parse("extract", words)
        extraction = Extraction(SystemDir(system), data, out, given["options"], 1)
        extraction.run(partial(extraction.do_share, job=1))
        return {}

    monkeypatch.setattr(analysing, "_extract", in_this_process)  # so that a kill can come in the middle of it
    monkeypatch.chdir(tmp_path)
    Path("calls").mkdir()
    Path("log.csv").write_text("file,account\n")
    soundfile.write("person.wav", talk(998), 8000)
    days = Days(seed)
    with Index("index", tiny_system) as index:
        for number in 996, 997:
            days.put(f"first{number}.wav", number)
        index.add_calls("calls"), index.add_person("A", "person.wav", summed=False), days.model.add()
    actions = days.add, days.rename, days.copy, days.re_encode, days.join, days.mark, days.forget
    actions += days.forget_account, days.opt_out, days.bring_back, days.move, days.add, *[days.answer] * 3
    for _ in range(30):
        (days.random.choice(actions) if len({x.talk for x in days.model.files.values()}) > 1 else days.add)()
        days.check()
    assert days.kills

    with Index(days.place) as index:
        assert read_repeats(index.directory).recordings
        index.forget(calls="calls", people="A")
        known = read_repeats(index.directory)
    assert not known.recordings and not known.recent and not list(Path(days.place, "sides").iterdir())
