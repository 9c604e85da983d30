#!/usr/bin/env python3
"""Print the manual's index of steps and tools, from the first sentence of each one's help.

Example:
  utils/list_tools.py >docs/tools.md
"""

import ast
import re
from itertools import takewhile
from pathlib import Path

from twowire.cli import run

ROOT = Path(__file__).resolve().parents[1]


def summary(path: Path) -> str:
    source = path.read_text("utf-8")
    if path.suffix == ".py":
        text = ast.get_docstring(ast.parse(source)) or ""
    else:
        comment = takewhile(lambda line: line.startswith("#"), source.splitlines()[1:])
        text = " ".join(line[1:] for line in comment if not line.startswith("# Usage:"))
    return re.split(r"[.:;](?: |$)", " ".join(text.split()))[0].replace("<", "&lt;")


def main() -> None:
    print("# Steps and tools\n\nEach has `--help`. `utils/list_tools.py` writes this page from it.")
    for title, pattern in ("In `steps/`", "steps/*.sh"), ("On `PATH`", "bin/*.py"):
        print(f"\n## {title}\n")
        for path in sorted(ROOT.glob(pattern)):
            print(f"- `{path.name}`: {summary(path)}.")


if __name__ == "__main__":
    run(main)
