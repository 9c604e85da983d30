"""What every executable shares: options, logging, progress and the exit status."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from itertools import takewhile

from twowire.errors import InputError, JobError, in_one_line
from twowire.io import journal
from twowire.io.log import log, logger, skip, start_logging, warn
from twowire.io.options import CommandLine
from twowire.jobs.progress import Progress

__all__ = ["Progress", "log", "run", "skip", "warn"]


def run(main: Callable[..., object], command_line: CommandLine | None = None) -> None:
    """Call `main` with the command line. Its signature defines the options, and its module's docstring the help."""
    if sys.getfilesystemencoding() != "utf-8":  # the paths in lists are UTF-8, whatever the locale
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    program, words = os.path.basename(sys.argv[0]), sys.argv[1:]
    command_line = command_line or CommandLine(main)
    asked = bool({"--help", "-h"} & set(takewhile("--".__ne__, words)))
    if asked or (not words and command_line.arguments):
        usage = command_line.usage(program, sys.modules[main.__module__].__doc__ or "")
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `--help | head` ends quietly
        print(usage, file=sys.stdout if asked else sys.stderr)
        sys.exit(0 if asked else 1)
    start_logging(program)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # unwinds, removing partial outputs
    gc.set_threshold(100_000)  # arrays hold no cycles, and collecting during imports is a tenth of a short run
    try:
        arguments, options = command_line.parse(program, words)
        journal.note_code()
        main(*arguments, **options)
        sys.stdout.flush()
        gc.freeze()  # nothing need be collected on the way out
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # dying of the signal stops a calling script too
        signal.raise_signal(signal.SIGINT)
    except BrokenPipeError:
        os._exit(128 + signal.SIGPIPE)
    except JobError as error:
        sys.exit(str(error))
    except (InputError, OSError, MemoryError) as error:
        logger.error("out of memory: " * isinstance(error, MemoryError) + in_one_line(error))
        sys.exit(1)
