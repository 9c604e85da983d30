"""Recordings that were joined end to end in one file. A decoder would stop at the join, or take the rest for noise."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from twowire.io.audio.containers import after_tag, ogg_page_end, read_at, require_content, size_of, stated_end, window
from twowire.io.places import BinaryFile

_SCAN = 1 << 20

# How a recording begins, and how far into it that mark stands. None is short enough to occur in sound by chance.
_OPENINGS = {
    kind: (re.compile(pattern, re.DOTALL), offset)
    for kind, pattern, offset in (
        ("wav", rb"RIFF....WAVE", 0),
        ("aiff", rb"FORM....AIF[FC]", 0),
        ("au", rb"\.snd\0\0", 0),
        ("caf", rb"caff\0\x01\0\0desc", 0),
        ("sphere", rb"NIST_1A\n", 0),
        ("flac", rb"fLaC[\0\x80]\0\0\x22", 0),
        ("ogg", rb"OggS\0\x02\0{8}", 0),
        ("amr", rb"#!AMR(?:-WB)?\n", 0),
        ("tagged", rb"ID3[\2-\4]\0[\0\x10\x40\x80][\0-\x0f][\0-\x7f]{3}", 0),
        ("mp4", rb"ftyp(?:M4A |isom|iso\d|mp4\d|3g[p2].|qt  |dash)", 4),
        ("matroska", rb"\x1a\x45\xdf\xa3.{1,8}\x42\x86", 0),
        ("wma", rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11", 0),
    )
}

_SYNC = re.compile(rb"\xff(?=[\xe2\xe3\xf0-\xf3\xf8-\xfb])")
_TAIL = 1 << 14  # bytes, which hold a row of the largest frames
_FRAMES_IN_A_ROW = 8  # so many headers of MP3 or AAC, each where the last one says, are no accident
_MPEG1_KILOBITS = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0)
_MPEG2_KILOBITS = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)
_MPEG1_HERTZ = (44100, 48000, 32000, 0)


def has_header(file: BinaryFile) -> bool:
    """Whether a file surely begins as a recording, whatever its name says."""
    return bool(_kind_at(file, 0))


def split(file: BinaryFile) -> list[BinaryFile]:
    """Return the recordings that were joined to make a file: usually just itself."""
    require_content(file)
    kind, size = _kind_at(file, 0), size_of(file)
    # Formats that are not known here may quote a header, as WavPack does that of its source.
    if stated_end(file) == size or not (kind or _has_frames_at(file, 0)):
        return [file]
    starts = [0]
    for place, found in _find_openings(file):
        is_in_tag = place < after_tag(file, starts[-1])
        is_next_track = found == kind == "ogg" and _follows_first_pages(file, starts[-1], place)
        if place > 0 and not (is_in_tag or is_next_track) and (found == kind or _stands_alone(file, place, found)):
            starts.append(place)
            kind = found
    return [part for start, stop in pairwise([*starts, size]) for part in _split_off_frames(window(file, start, stop))]


def _kind_at(file: BinaryFile, start: int) -> str:
    head = read_at(file, start, 32)
    return next((kind for kind, (opening, offset) in _OPENINGS.items() if opening.match(head, offset)), "")


def _find_all(file: BinaryFile, *patterns: re.Pattern[bytes], first: int = 0) -> Iterator[tuple[int, int]]:
    """Yield the place of each match and its pattern's number, reading the file once."""
    for start in range(first, size_of(file), _SCAN):
        data = read_at(file, start, _SCAN + 32)
        for number, pattern in enumerate(patterns):
            yield from ((start + match.start(), number) for match in pattern.finditer(data) if match.start() < _SCAN)


def _find_openings(file: BinaryFile) -> list[tuple[int, str]]:
    """Return the place and the kind of each header that could begin a recording, in order."""
    kinds, (marks, offsets) = list(_OPENINGS), zip(*_OPENINGS.values(), strict=True)
    return sorted((at - offsets[number], kinds[number]) for at, number in _find_all(file, *marks))


def _follows_first_pages(file: BinaryFile, start: int, place: int) -> bool:
    """In Ogg, the first pages of sound and picture stand together."""
    while start < place and _kind_at(file, start) == "ogg":
        start = ogg_page_end(file, start)
        if start == place:
            return True
    return False


def _stands_alone(file: BinaryFile, place: int, kind: str) -> bool:
    """Other formats hold ID3 tags and FLAC headers as well, but there the sound does not come next."""
    if kind == "tagged":
        padded = read_at(file, place := after_tag(file, place), _TAIL)
        return _has_frames_at(file, place + len(padded) - len(padded.lstrip(b"\0")))
    if kind == "flac":
        place += 4
        while (block := read_at(file, place, 4)) and block[0] & 0x7F < 7:
            place += 4 + int.from_bytes(block[1:])
            if block[0] & 0x80:
                return read_at(file, place, 2) in (b"\xff\xf8", b"\xff\xf9")
        return False
    return True


def _split_off_frames(file: BinaryFile) -> list[BinaryFile]:
    """Split off bare MP3 or AAC, which has no file header: a run of frames that follows the first recording."""
    tail = max(size_of(file) - _TAIL, 0)
    last = next((at for at, _ in reversed([*_find_all(file, _SYNC, first=tail)]) if _has_frames_at(file, at)), 0)
    if not last:
        return [file]
    alike = re.compile(re.escape(read_at(file, last, 2)))
    first = next((at for at, _ in _find_all(file, alike) if _has_frames_at(file, at)), 0)
    is_own = first <= after_tag(file, 0) or re.search(b"data|mdat", read_at(file, max(first - 16, 0), 16))
    if is_own or not any(place >= tail for place in _frames(file, first)):
        return [file]
    return [window(file, 0, first), window(file, first)]


def _has_frames_at(file: BinaryFile, place: int) -> bool:
    return any(islice(_frames(file, place), _FRAMES_IN_A_ROW - 1, None))


def _frames(file: BinaryFile, place: int) -> Iterator[int]:
    """Yield where each frame begins, for as long as frames of one kind follow each other."""
    kind = read_at(file, place, 2)
    while (head := read_at(file, place, 6).ljust(6, b"\0"))[:2] == kind and (size := _frame_size(head)):
        yield place
        place += size


def _frame_size(head: bytes) -> int:
    """Return the bytes in the frame of MP3, or of AAC in ADTS, that begins so. Anything else has none."""
    if head[0] == 0xFF and head[1] & 0xF6 == 0xF0:
        size = int.from_bytes(head[3:]) >> 5 & 0x1FFF
        return size if size > len(head) and head[2] >> 2 & 15 < 13 else 0
    if head[0] != 0xFF or head[1] & 0xE6 != 0xE2:
        return 0
    version = head[1] >> 3 & 3  # 3 is MPEG-1, 2 MPEG-2 and 0 MPEG-2.5
    hertz = _MPEG1_HERTZ[head[2] >> 2 & 3] // {3: 1, 2: 2}.get(version, 4)
    samples, kilobits = (1152, _MPEG1_KILOBITS) if version == 3 else (576, _MPEG2_KILOBITS)
    size = hertz and 125 * samples * kilobits[head[2] >> 4] // hertz
    return size and size + (head[2] >> 1 & 1)
