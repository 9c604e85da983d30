"""A step that is one Python function. It takes the options, and keeps the logs, that shell steps do."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any, TypeVar

from twowire.cli import run
from twowire.errors import InputError
from twowire.io.audio import headerless
from twowire.io.log import log, start_logging
from twowire.io.options import CommandLine
from twowire.jobs import step
from twowire.jobs.launcher import Launcher, launcher_of_step

F = TypeVar("F", bound=Callable[..., object])
_SETTING = re.compile(r"""(?:--)?([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s#]*))\s*(?:#.*)?""")


@dataclass(frozen=True)
class StepOptions:
    nj: Annotated[int | None, "parallel jobs, by default one a core"] = None
    cmd: Annotated[str, "job launcher, if not the one in cmd.sh"] = ""
    stage: Annotated[int, "first stage to run; finished work is reused even without this"] = 0
    max_skipped: Annotated[float, "fail if more than one audio file, and more than this share, cannot be used"] = 0.5
    raw_format: Annotated[str, "coding and rate of .raw, .pcm and .vox files, such as s16le:8000"] = ""

    @cached_property
    def launcher(self) -> Launcher:
        return launcher_of_step(self.cmd or os.environ.get("TWOWIRE_CMD") or Launcher.command, self.nj)

    @contextmanager
    def working_in(self, folder: Path, doing: str = "", wait: bool = False) -> Iterator[None]:
        """Lock a folder whose outputs only their owner may read. The folders above it are made as usual."""
        folder.absolute().parent.mkdir(parents=True, exist_ok=True)
        os.umask(0o77)
        os.environ["TWOWIRE_DOING"] = doing
        with step.working_in(folder, name := Path(sys.argv[0]).name, wait):
            start_logging(name)
            yield


def options_of(method: Callable[..., object]) -> Callable[[F], F]:
    """Give a step, as its `**options`, those parameters of a method that are annotated with a help text."""

    def decorate(function: F) -> F:
        vars(function)["options_of"] = method
        return function

    return decorate


def tell(message: str) -> None:
    """Give the user a short result. That of a step within a step goes to the log."""
    if os.environ.get("TWOWIRE_DEPTH"):
        log(message)
    else:
        print(message, file=sys.stderr)


def run_step(script: Path, function: Callable[..., None]) -> None:
    """Call a function with the `StepOptions` and then the command line. The script's opening comment is the help."""

    def main(*arguments: Any, step: StepOptions, **options: Any) -> None:
        os.environ[headerless.VARIABLE] = step.raw_format or os.environ.get(headerless.VARIABLE, "")
        step.launcher  # noqa: B018  # it checks --nj, and chooses this machine's device
        function(step, *arguments, **options)

    sys.argv[0] = str(script)
    run(main, _StepLine(script, function))


def _common(*, step: StepOptions = StepOptions()) -> None:
    """Declares the options of every step."""


class _StepLine(CommandLine):
    """Help and configuration files as utils/parse_options.sh has them."""

    def __init__(self, script: Path, function: Callable[..., None]) -> None:
        super().__init__(partial(function, None), *filter(None, [vars(function).get("options_of")]), _common)
        self._script = script

    def usage(self, program: str, description: str) -> str:
        comment = takewhile(lambda line: line.startswith("#"), self._script.read_text("utf-8").splitlines()[1:])
        return "\n".join([*(line[2:] for line in comment), "", "Options:", self.describe_options()])

    def split_setting(self, line: str) -> tuple[str, str | None]:
        if not (match := _SETTING.fullmatch(line)):
            raise InputError("expected name=value")
        return match[1], match[2] or match[3] or match[4] or ""
