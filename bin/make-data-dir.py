#!/usr/bin/env python3
"""Make a data directory from the audio files in a folder and below it.

A file in a subfolder belongs to the speaker that the top subfolder names; any other file is its own speaker.

Example:
  make-data-dir.py recordings/ data/train
"""

import re
from pathlib import Path
from typing import Annotated

from twowire.cli import Progress, run
from twowire.io.datadir import DataDir
from twowire.io.folders import find_audio, to_key
from twowire.io.streams import write_text


def main(
    audio_dir: str, data_out: str, *, speaker: Annotated[str, "One speaker, or model, for all the files"] = ""
) -> None:
    recordings, speakers, source = {}, {}, Path(audio_dir).absolute()
    folder = source if source.is_dir() else source.parent
    with Progress("recordings") as progress:
        for key, path in progress.over(find_audio(Path(audio_dir)).items()):
            if re.search(r"[\n\r\ud800-\udfff]", str(path)):
                progress.skip(key, "wav.scp cannot hold a name with a line break, or one that is not UTF-8")
                continue
            parts = path.relative_to(folder).parts
            recordings[key] = str(path)
            speakers[key] = to_key(speaker or (parts[0] if len(parts) > 1 else key))
        DataDir({"wav.scp": recordings, "utt2spk": speakers}).write(Path(data_out))
        write_text(Path(data_out, "folder"), f"{folder}\n")


if __name__ == "__main__":
    run(main)
