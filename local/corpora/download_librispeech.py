#!/usr/bin/env python3
"""Download subsets of LibriSpeech (CC BY 4.0) from OpenSLR. Those already present are left alone.

Example:
  local/corpora/download_librispeech.py corpora/LibriSpeech dev-clean train-clean-100
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import Progress, log, run
from twowire.errors import InputError


def main(
    librispeech_dir: Path,
    *subsets: str,
    url: Annotated[str, "the resource on OpenSLR or a mirror"] = "https://www.openslr.org/resources/12",
) -> None:
    from local.corpora import openslr

    url = url.rstrip("/")
    absent = [subset for subset in subsets if not (librispeech_dir / subset).exists()]
    checksums = openslr.read_checksums(url) if absent else {}
    for subset in absent:
        if f"{subset}.tar.gz" not in checksums:
            raise InputError(f"{url} has no {subset}.tar.gz; it offers {', '.join(checksums) or 'nothing'}")
    with Progress("subsets") as progress:
        for subset in progress.over(subsets):
            if subset in absent:
                log(f"Downloading {url}/{subset}.tar.gz")
                openslr.fetch(f"{url}/{subset}.tar.gz", checksums[f"{subset}.tar.gz"], librispeech_dir)


if __name__ == "__main__":
    run(main)
