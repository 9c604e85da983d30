"""The options of a launcher: which take a value, and what a Kaldi configuration file turns them into."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from twowire.errors import InputError
from twowire.io.text import read_lines

# From sbatch(1): the options that take no value, and the values of those that may take one.
_FLAGS = {
    *("--contiguous", "--hold", "--ignore-pbs", "--no-requeue", "--overcommit", "--oversubscribe", "--parsable"),
    *("--quiet", "--reboot", "--requeue", "--spread-job", "--test-only", "--use-min-nodes", "--verbose", "--wait"),
    *("-H", "-k", "-O", "-Q", "-s", "-v", "-V", "-W"),
}
_OPTIONAL = {
    "--exclusive": "user|mcs|topo",
    "--get-user-env": r"\d+[SL]?",
    "--nice": r"-?\d+",
    "--no-kill": "off",
    "--oom-kill-step": "[01]",
    "--propagate": "[A-Z,]+",
}
_GRID_ENGINE = {"-tc": 1, "-sync": 1, "-pe": 2}  # the number of values; Kaldi's run.pl knows these too


class Option(NamedTuple):
    name: str
    value: str | None

    def words(self) -> list[str]:
        if self.value is None:
            return [self.name]
        return [f"{self.name}={self.value}"] if self.name.startswith("--") else [self.name, self.value]


def take_option(words: list[str]) -> tuple[Option, list[str]]:
    """Return the option that `words` begin with, and the words after it."""
    name, following = words[0], "".join(words[1:2])
    if name.startswith("--") and "=" in name:
        return Option(*name.split("=", 1)), words[1:]
    if count := _GRID_ENGINE.get(name):
        return Option(name, " ".join(words[1 : 1 + count])), words[1 + count :]
    if name in _OPTIONAL:
        has_value = bool(re.fullmatch(_OPTIONAL[name], following))
    else:
        is_whole = name in _FLAGS or (not name.startswith("--") and len(name) > 2)  # as in -pspeech
        has_value = len(words) > 1 and not is_whole and not re.fullmatch(r"-\D.*|\w+=\d+:\d+", following)
    return (Option(name, following), words[2:]) if has_value else (Option(name, None), words[1:])


def _options_in(words: list[str]) -> list[Option]:
    options = []
    while words:
        option, words = take_option(words)
        options.append(option)
    return options


class QueueConfig:
    """A file as Kaldi's conf/slurm.conf: a `command` line, `option name=value words` and `default name=value`."""

    def __init__(self, path: Path | None) -> None:
        self.program = "sbatch"
        self.options: list[Option] = []
        self.defaults: dict[str, str] = {}
        self._rules = {("--gpu", "0"): [], ("--gpu", "*"): ["--gres=gpu:$0"], ("--mem", "0"): []}
        for number, line in read_lines(path) if path else ():
            try:
                self._add(shlex.split(line, comments=True))
            except ValueError:
                raise InputError(
                    f"{path}, line {number}: expected 'command sbatch ...', 'option name=value ...' "
                    "or 'default name=value'"
                ) from None

    def _add(self, words: list[str]) -> None:
        if not words:
            return
        kind, subject, *rest = words
        if kind == "command":
            self.program, self.options = subject, _options_in(rest)
            return
        name, value = subject.split("=", 1)
        name = "--" + name.replace("_", "-")
        if kind == "option":
            self._rules[name, value] = rest
        elif kind == "default":
            self.defaults[name] = value
        else:
            raise ValueError(kind)

    def translate(self, option: Option) -> list[Option]:
        """Apply the rule for this value, or else the one for `*`, in which $0 is the value. Others pass unchanged."""
        name, value = option.name.replace("_", "-"), option.value or ""
        words = self._rules.get((name, value), self._rules.get((name, "*")))
        return [option] if words is None else _options_in([word.replace("$0", value) for word in words])
