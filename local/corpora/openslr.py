"""Fetch a corpus from OpenSLR: check it against the published MD5 sums, and unpack nothing but plain files."""

import hashlib
import http.client
import shutil
import tarfile
import tempfile
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from tqdm import tqdm

from twowire.errors import InputError
from twowire.io.places import BinaryFile

TIMEOUT_SECONDS = 60


def read_checksums(url: str) -> dict[str, str]:
    """Return the MD5 sum of each archive that the resource at `url` offers."""
    with _open(f"{url}/md5sum.txt") as response:
        rows = [line.split() for line in response.read(1 << 20).decode(errors="replace").splitlines()]
    return {row[1].lstrip("*"): row[0].lower() for row in rows if len(row) == 2}


def fetch(url: str, checksum: str, folder: Path) -> None:
    """Unpack the archive's one top folder into `folder`, adding only what is not there yet.

    Each new file or subfolder is moved in whole, so an interruption never leaves part of a subset behind.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".download-", dir=folder) as scratch:
        with tempfile.TemporaryFile(dir=scratch) as archive:
            _download(url, checksum, archive)
            _unpack(url, archive, Path(scratch))
        for entry in sorted(Path(scratch).iterdir(), key=Path.is_dir):  # a subset is the sign that all is done
            if not (folder / entry.name).exists():
                entry.rename(folder / entry.name)


@contextmanager
def _open(url: str) -> Iterator[http.client.HTTPResponse]:
    if not url.startswith(("http://", "https://")):
        raise InputError(f"{url}: not an http or https address")
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            yield response
    except (OSError, http.client.HTTPException) as error:
        raise InputError(f"{url}: {error}") from error


def _download(url: str, checksum: str, archive: BinaryFile) -> None:
    digest = hashlib.md5(usedforsecurity=False)
    with _open(url) as response, tqdm(total=response.length, unit="B", unit_scale=True, disable=None) as bar:
        while block := response.read(1 << 20):
            digest.update(block)
            bar.update(archive.write(block))
    if digest.hexdigest() != checksum:
        raise InputError(f"{url}: the download does not match its published MD5 sum; run the command again")
    archive.seek(0)


def _unpack(url: str, archive: BinaryFile, folder: Path) -> None:
    try:
        with tarfile.open(fileobj=archive, mode="r|gz") as tar:
            for member in (member for member in tar if not member.isdir()):
                name = PurePosixPath(member.name)
                source = tar.extractfile(member) if member.isfile() else None
                if source is None or name.is_absolute() or ".." in name.parts or len(name.parts) < 2:
                    raise InputError(f"{url}: refused, since {member.name!r} is not a plain file inside the corpus")
                path = folder.joinpath(*name.parts[1:])
                path.parent.mkdir(parents=True, exist_ok=True)
                with open(path, "wb") as out:
                    shutil.copyfileobj(source, out)
    except tarfile.TarError as error:
        raise InputError(f"{url}: not a readable archive: {error}") from error
