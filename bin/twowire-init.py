#!/usr/bin/env python3
"""Lay out a working directory, with steps/, local/, utils/ and conf/, in which the installed twowire runs.

Example:
  twowire-init.py work && cd work && steps/find_speaker.sh --help
"""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import twowire
from twowire.cli import Progress, run
from twowire.errors import InputError
from twowire.io.places import open_output

PATTERNS = ("path.sh", "cmd.sh", "steps/*.sh", "local/*.*", "local/*/*.*", "utils/*.*", "conf/*.conf")


def originals() -> dict[Path, bytes]:
    package = Path(twowire.__file__).parent
    source = package / "layout" if (package / "layout").is_dir() else package.parent  # a wheel, or a checkout
    files = {
        path.relative_to(source): path.read_bytes()
        for pattern in PATTERNS
        for path in source.glob(pattern)
        if path.suffix != ".pyc"
    }
    programs = f"{Path(__file__).resolve().parent}:{Path(sys.executable).parent}"
    files[Path("path.sh")] += f"export PATH={shlex.quote(programs)}:$PATH\n".encode()
    return files


def main(
    work_dir: str, *, update: Annotated[bool, "Replace scripts that differ; cmd.sh and conf/ are always kept"] = False
) -> None:
    folder, files = Path(work_dir), originals()
    if (folder / "twowire" / "__init__.py").exists():
        raise InputError(f"{folder}: a checkout is a working directory already")
    files = {n: data for n, data in files.items() if not (n.parts[0] in ("cmd.sh", "conf") and (folder / n).exists())}
    for name, data in files.items():
        if not update and (folder / name).exists() and (folder / name).read_bytes() != data:
            raise InputError(f"{folder / name}: differs from twowire's own; --update replaces it")
    with Progress("files") as progress:
        for name, data in progress.over(files.items()):
            with open_output(folder / name) as out:
                out.write(data)
            if data.startswith(b"#!"):
                (folder / name).chmod(0o755)


if __name__ == "__main__":
    run(main)
