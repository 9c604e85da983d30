"""What phones and call recorders write, made by the ffmpeg and sox programs."""

import socket
import subprocess

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from twowire.errors import InputError
from twowire.io import audio
from twowire.io.audio import headerless, joins

PICTURE = "-f lavfi -i color=s=16x16:r=2:d=9"
FORMS = {
    "phone.m4a": "-movflags faststart",
    "fragments.m4a": "-movflags frag_keyframe+empty_moov -frag_duration 500000",
    "bare.aac": "",
    "a.wma": "-b:a 32k",
    "a.webm": "-c:a libopus -metadata:s title=caf\udce9",
    "a.spx": "",
    "film.mp4": f"{PICTURE} -movflags faststart",
    "film.mkv": PICTURE,
    "film.ogv": PICTURE,
    "g722.wav": "-ar 16000 -c:a g722",
    "g726.wav": "-c:a g726 -b:a 32k -metadata title=caf\udce9",
    "ima.wav": "-c:a adpcm_ima_wav",
    "ms.wav": "-c:a adpcm_ms",
    "mp3.wav": "-c:a libmp3lame",
    "no_index.mp3": "-ar 44100 -q:a 2 -write_xing 0",
}
UNLIKE = {name: FORMS[name] for name in ("phone.m4a", "bare.aac", "a.wma", "a.webm", "mp3.wav")} | {
    "plain.wav": "",
    "tagged.mp3": "",
    "bare.mp3": "-id3v2_version 0",
    "plain.flac": "",
    "plain.opus": "",
    "plain.caf": "",
}
QUOTING = {
    "flac.oga": "-c:a flac",
    "flac.mka": "-c:a flac",
    "mp3.mka": "-c:a libmp3lame",
    "mp3.caf": "-c:a libmp3lame",
    "mp3.mp4": "-ar 16000 -c:a libmp3lame -movflags faststart",
    "mp3_film.mp4": f"{PICTURE} -ar 16000 -c:a libmp3lame -movflags faststart",
    "mp3.asf": "-c:a libmp3lame",
    "streamed_mp3.wav": "-c:a libmp3lame -seekable 0",
}
HEADERLESS = {
    "a.ulaw": "-f mulaw",
    "a.ALAW": "-f alaw",
    "a.sln": "-f s16le",
    "a.sln16": "-f s16le -ar 16000",
    "a.g722": "-ar 16000",
    "a.gsm": "-c:a libgsm",
    "has_a_header.gsm": "-f wav",
    "has_a_header.raw": "-f wav",
}


@pytest.fixture(scope="module")
def make(program, tmp_path_factory):
    """Return a function that saves a buzz at 200 Hz, two seconds of silence, and a buzz at 300 Hz, to make 6 s."""
    folder, time = tmp_path_factory.mktemp("forms"), np.arange(16000) / 8000
    buzzes = [sum(np.sin(2 * np.pi * n * pitch * time) / 5 / n for n in range(1, 9)) for pitch in (200, 0, 300)]
    soundfile.write(folder / "source.wav", np.concatenate(buzzes), 8000)

    def save(name, options=""):
        if not (folder / name).exists():
            command = [program("ffmpeg"), "-v", "error", "-i", "source.wav", *options.split(), name]
            subprocess.run(command, cwd=folder, check=True)
        return folder / name

    return save


def pitches(samples):
    """The strongest frequency of each two seconds, or 0 for silence, judged on its middle."""
    middles = [samples[start + 6400 : start + 14400] for start in range(0, len(samples) - 14400, 16000)]
    return [int(np.abs(np.fft.rfft(each, 8000)).argmax()) if 3000 < each.std() < 9000 else 0 for each in middles]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FORMS | HEADERLESS)
def test_each_form_is_read_to_its_end(make, name):
    samples, _, note, _ = audio.read_recording(make(name, (FORMS | HEADERLESS)[name]), 8000)
    assert (pitches(samples), note) == ([200, 0, 300], "") and abs(len(samples) - 48000) < 2400


@pytest.mark.parametrize("name", FORMS)
def test_content_decides_and_joined_files_are_read_whole(make, name, tmp_path):
    (tmp_path / "joined").write_bytes(make(name, FORMS[name]).read_bytes() * 2)
    audio.probe(tmp_path / "joined")
    samples, _, note, _ = audio.read_recording(tmp_path / "joined", 8000)
    assert (pitches(samples), note) == ([200, 0, 300] * 2, "")


@pytest.mark.parametrize("first", UNLIKE)
def test_files_of_different_formats_that_were_joined_are_read_whole(make, first, tmp_path):
    for second in UNLIKE:
        (tmp_path / "joined").write_bytes(b"".join(make(name, UNLIKE[name]).read_bytes() for name in (first, second)))
        samples, _, note, _ = audio.read_recording(tmp_path / "joined", 8000)
        assert (pitches(samples), note) == ([200, 0, 300] * 2, ""), second


@pytest.mark.parametrize("name", QUOTING)
def test_a_format_that_holds_another_is_one_recording(make, name):
    with make(name, QUOTING[name]).open("rb") as file:
        assert len(joins.split(file)) == 1


@pytest.mark.parametrize("name", sorted(FORMS.keys() - {"no_index.mp3"}))
def test_what_a_crash_leaves_is_read_and_noted(make, name, tmp_path):
    data = make(name, FORMS[name]).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) * 8 // 10])
    samples, _, note, _ = audio.read_recording(tmp_path / name, 8000)
    assert pitches(samples)[0] == 200 and note == f"cut short at 0:0{len(samples) // 8000}"


def test_an_mp4_file_without_its_index_is_explained(make, tmp_path):
    (tmp_path / "a.m4a").write_bytes(make("index_last.m4a").read_bytes()[:5000])
    with pytest.raises(InputError, match="without its index"):
        audio.read_audio(tmp_path / "a.m4a", 8000)


def test_pauses_that_were_not_recorded_keep_their_length(make, program, tmp_path):
    subprocess.run([program("sox"), make("source.wav"), "-t", "amr-nb", "-C", "7", tmp_path / "a.amr"], check=True)
    for path in (tmp_path / "a.amr", make("gap.mka", "-af aselect=not(between(t\\,2.3\\,3.7)) -c:a pcm_s16le")):
        samples, _, note, _ = audio.read_recording(path, 8000)
        assert (pitches(samples), len(samples), note) == ([200, 0, 300], 48000, "")


def test_each_track_is_a_channel(make):
    path = make("tracks.mka", "-filter_complex asplit[a][b];[b]areverse[c] -map [a] -map [c] -c:a flac")
    each = audio.read_recording(path, 8000, audio.EACH_CHANNEL).samples
    assert [pitches(track) for track in each.T] == [[200, 0, 300], [300, 0, 200]]
    assert np.array_equal(audio.read_audio(path, 8000), each.sum(axis=1))
    assert np.array_equal(audio.read_audio(path, 8000, 1), each[:, 1])


@pytest.mark.parametrize(
    ("given", "options"),
    [
        ("s16be:16000", "-f s16be -ar 16000"),
        ("ulaw:8000:2", "-f mulaw -af pan=stereo|c1=c0"),
        ("f32le:8000", "-f f32le"),
        ("g726:8000", "-f g726"),
        ("g726le:8000", "-f g726le"),
    ],
)
def test_raw_files_need_their_coding_and_rate(make, monkeypatch, given, options):
    path = make(f"{given.partition(':')[0]}.raw", options)
    for value, message in ("", "--raw-format s16le:8000"), ("8000", "expected CODING:HERTZ"):
        monkeypatch.setenv(headerless.VARIABLE, value)
        with pytest.raises(InputError, match=message):
            audio.read_audio(path, 8000)
    monkeypatch.setenv(headerless.VARIABLE, given)
    assert pitches(audio.read_audio(path, 8000)) == [200, 0, 300]


def test_a_file_that_refers_to_others_opens_nothing_else(make, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.aac").write_bytes(make("bare.aac").read_bytes())
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for other in ("other.aac", tmp_path / "other.aac", f"http://127.0.0.1:{server.getsockname()[1]}/other.aac"):
            for name, text in {
                "list.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\n{other}\n#EXT-X-ENDLIST\n",
                "list.wav": f"ffconcat version 1.0\nfile '{other}'\n",
                "list.wma": f"[Reference]\nRef1={other}\n",
            }.items():
                (tmp_path / name).write_text(text)
                for read in (audio.probe, lambda path: audio.read_audio(path, 8000)):
                    with pytest.raises(InputError, match="a playlist, whose entries are not opened"):
                        read(tmp_path / name)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@settings(max_examples=150)
@given(
    st.sampled_from([*FORMS, "a.aiff", "a.au", "a.caf", "a.w64", "a.flac", "a.ogg", "source.wav"]),
    st.lists(st.tuples(st.integers(0, 80) | st.integers(0, 3000), st.sampled_from([0, 1, 127, 255])), max_size=4),
    st.integers(0, 9000),
)
def test_a_damaged_file_gives_sound_or_a_message(make, name, changes, length):
    data = bytearray(make(name, FORMS.get(name, "")).read_bytes())
    for place, byte in changes:
        data[place] = byte
    path = make("source.wav").with_name("damaged")
    path.write_bytes(data[:length])
    try:
        assert np.isfinite(audio.read_audio(path, 8000)).all()
    except InputError as error:
        assert str(error).startswith(f"{path}: ")
