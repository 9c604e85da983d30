import io
import struct
import tracemalloc

import numpy as np
import pytest
import soundfile

from twowire.errors import InputError
from twowire.io import audio

FORMS = [
    *(
        ("WAV", subtype)
        for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW", "GSM610")
    ),
    *(("FLAC", "PCM_16"), ("OGG", "VORBIS"), ("OGG", "OPUS"), ("MP3", "MPEG_LAYER_III")),
    *(("NIST", "PCM_16"), ("NIST", "ULAW"), ("AIFF", "PCM_16"), ("AU", "ULAW"), ("RF64", "PCM_16"), ("W64", "PCM_16")),
]


def tone(frequency=440, rate=8000, seconds=4):
    return 0.25 * np.sin(2 * np.pi * frequency * np.arange(seconds * rate) / rate)


def encode(samples, rate=8000, container="WAV", subtype="PCM_16"):
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, subtype, format=container)
    return buffer.getvalue()


def amplitude(samples, frequency):
    """Of one frequency over the second second, on the scale of `tone`."""
    return np.abs(np.fft.rfft(samples[8000:16000]))[frequency] / 4000 / 32768


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a call.snd"


@pytest.mark.parametrize(("container", "subtype"), FORMS)
def test_every_format_arrives_on_one_scale(path, container, subtype):
    path.write_bytes(encode(tone(), 8000, container, subtype))
    for place in (path, f"cat '{path}' |"):
        samples = audio.read_audio(place, 8000)
        assert samples.dtype == np.float32 and abs(len(samples) - 32000) < 1200
        assert amplitude(samples, 440) == pytest.approx(0.25, rel=0.06)


@pytest.mark.parametrize(("container", "subtype"), FORMS)
@pytest.mark.parametrize("share", [0.6, 0.9])
def test_a_file_that_is_cut_short_is_read_as_far_as_it_goes_and_says_so(path, container, subtype, share, caplog):
    data = encode(np.random.default_rng(0).normal(0, 0.1, 160000), 8000, container, subtype)
    path.write_bytes(data)
    assert not audio.read_recording(path, 8000).note
    path.write_bytes(data[: int(len(data) * share)])
    samples, _, note, _ = audio.read_recording(path, 8000)
    assert len(samples) / 8000 == pytest.approx(20 * share, abs=2.2)
    assert note == f"cut short at 0:{len(samples) // 8000:02d}" and caplog.messages == [f"{path}: {note}"]
    path.write_bytes(data[:20])
    with pytest.raises(InputError, match=r"a call\.snd: "):
        audio.read_audio(path, 8000)


@pytest.mark.parametrize(
    ("container", "subtype", "width"),
    [
        *((name, "PCM_16", 2) for name in ("WAV", "WAVEX", "AIFF", "AU", "RF64", "W64", "CAF", "NIST")),
        ("WAV", "ALAW", 1),
    ],
)
@pytest.mark.parametrize("updated_at", [0, 8000])
def test_a_header_that_was_last_updated_early_loses_nothing(path, container, subtype, width, updated_at):
    sound = np.concatenate([tone(seconds=1), np.zeros(800), tone(900, seconds=1)])
    whole = encode(sound, 8000, container, subtype)
    path.write_bytes(encode(sound[:updated_at], 8000, container, subtype) + whole[-width * (len(sound) - updated_at) :])
    samples, _, note, _ = audio.read_recording(path, 8000)
    assert not note and np.array_equal(samples, soundfile.read(io.BytesIO(whole), dtype="int16")[0])


def test_flac_is_read_past_its_stated_length_and_wav_behind_a_tag(path):
    stale = bytearray(encode(tone(), container="FLAC"))
    stale[22:26] = (8000).to_bytes(4)
    for data in (stale, b"ID3\3\0\0\0\0\1\0" + bytes(128) + encode(tone())):
        path.write_bytes(data)
        np.testing.assert_allclose(audio.read_audio(path, 8000), tone() * 32768, atol=1)


@pytest.mark.parametrize(("container", "subtype"), [("OGG", "OPUS"), ("FLAC", "PCM_16"), ("MP3", "MPEG_LAYER_III")])
def test_damage_in_the_middle_costs_only_that_stretch_and_is_noted(path, container, subtype):
    data = bytearray(encode(np.concatenate([tone(seconds=16), tone(900)]), 8000, container, subtype))
    data[len(data) // 3 : len(data) // 2] = np.random.default_rng(0).bytes(len(data) // 2 - len(data) // 3)
    path.write_bytes(data)
    samples, _, note, _ = audio.read_recording(path, 8000)
    assert note == "damaged in places" and amplitude(samples[-24000:], 900) == pytest.approx(0.25, rel=0.08)


@pytest.mark.parametrize("tail", [b"LIST\xe8\3\0\0", b"id3 \xe7\3\0\0", b"ID3\4\0\0\0\0"])
def test_notes_after_the_sound_are_not_heard(path, tail):
    path.write_bytes(encode(tone()) + tail + b"x" * 999 + b"\0")
    assert len(audio.read_audio(path, 8000)) == 32000


@pytest.mark.parametrize(("container", "subtype"), [form for form in FORMS if form[0] not in ("RF64", "W64")])
def test_joined_files_are_read_whole_though_rate_and_channels_change(path, container, subtype):
    second = tone(900, 16000) if subtype == "GSM610" else np.stack([tone(900, 16000) / 2] * 2, axis=1)
    path.write_bytes(encode(tone(), 8000, container, subtype) + encode(second, 16000, container, subtype))
    samples, _, note, _ = audio.read_recording(path, 8000, audio.EACH_CHANNEL)
    assert not note and samples.shape[1] == 1 and abs(len(samples) - 64000) < 2400
    assert (amplitude(samples[:, 0], 440), amplitude(samples[36000:, 0], 900)) == pytest.approx((0.25, 0.25), rel=0.08)


def test_memory_follows_the_length_at_the_target_rate(path):
    with soundfile.SoundFile(path, "w", 96000, 8, "PCM_U8", format="WAV") as file:
        for _ in range(60):
            file.write(np.zeros((96000, 8), np.int16))
    audio.read_audio(path, 8000)  # so that imports are not counted
    tracemalloc.start()
    assert len(audio.read_audio(path, 8000)) == 60 * 8000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6  # the file holds 184 MB as floats


@pytest.mark.parametrize("size", [0, 0x7FFFFFFF, 0xFFFFFFFF])
def test_streamed_wav_headers(path, size):
    data = bytearray(encode(tone()))
    data[4:8] = data[40:44] = struct.pack("<I", size)
    path.write_bytes(data)
    np.testing.assert_allclose(audio.read_audio(path, 8000), tone() * 32768, atol=1)


@pytest.mark.parametrize("container", ["wav", "flac", "sph", "au"])
def test_sox_in_a_pipe_that_cannot_know_the_length(path, program, container):
    path.write_bytes((tone() * 32768).astype("<i2").tobytes())
    command = f"cat '{path}' | {program('sox')} -V1 -t s16 -r 8000 -c 1 - -t {container} - | cat |"
    np.testing.assert_allclose(audio.read_audio(command, 8000), tone() * 32768, atol=1)


@pytest.mark.parametrize("rate", [6000, 11025, 16000, 44100, 48000])
def test_other_rates_are_resampled_without_aliasing(path, rate):
    path.write_bytes(encode(tone(440, rate) + (tone(5000, rate) if rate > 10000 else 0), rate))
    samples = audio.read_audio(path, 8000)
    assert len(samples) == 32000
    assert amplitude(samples, 440) == pytest.approx(0.25, rel=0.01) and amplitude(samples, 3000) < 1e-3


def test_stereo_is_summed_unless_a_channel_is_chosen(path):
    path.write_bytes(encode(np.stack([tone(440), tone(900)], axis=1)))
    for place, channel, expected in [(path, -1, (0.25, 0.25)), (path, 1, (0, 0.25)), (f"{path}[0]", -1, (0.25, 0))]:
        samples = audio.read_audio(place, 8000, channel)
        assert (amplitude(samples, 440), amplitude(samples, 900)) == pytest.approx(expected, abs=1e-3)
    each = audio.read_recording(path, 16000, audio.EACH_CHANNEL).samples
    assert np.array_equal(each.T, [audio.read_audio(path, 16000, channel) for channel in (0, 1)])
    with pytest.raises(InputError, match="no channel 2"):
        audio.read_audio(path, 8000, 2)


def shorten(samples, ulaw=False):
    """Encode 16-bit mono, or the ranks of µ-law codes, as version 2 of shorten, with the zero predictor."""

    def unsigned(value, low_bits):
        return "0" * (value >> low_bits) + "1" + (format(value % (1 << low_bits), f"0{low_bits}b") if low_bits else "")

    bits = "".join(
        unsigned(v.bit_length(), 2) + unsigned(v, v.bit_length()) for v in (8 if ulaw else 5, 1, 100, 0, 0, 0)
    )
    for block in samples.reshape(-1, 100).tolist():
        bits += unsigned(0, 2) + unsigned(12, 3) + "".join(unsigned(2 * v if v >= 0 else ~(2 * v), 13) for v in block)
    bits += unsigned(4, 2)
    bits += "0" * (-len(bits) % 32)
    fields = f"sample_count -i {len(samples)}\nsample_rate -i 8000\nchannel_count -i 1\nsample_n_bytes -i 2\n"
    fields += "sample_byte_format -s2 01\nsample_coding -s26 pcm,embedded-shorten-v2.00\n"
    if ulaw:
        fields = fields.replace("bytes -i 2", "bytes -i 1").replace("-s2 01", "-s1 1").replace("-s26 pcm", "-s27 ulaw")
    return (
        f"NIST_1A\n   1024\n{fields}end_head\n".encode().ljust(1024) + b"ajkg\2" + int(bits, 2).to_bytes(len(bits) // 8)
    )


def test_shorten_compressed_sphere(path):
    samples = (tone(seconds=1) * 32768).astype(int)
    path.write_bytes(shorten(samples))
    np.testing.assert_array_equal(audio.read_audio(path, 8000), samples)
    raw = {"format": "RAW", "subtype": "ULAW", "samplerate": 8000, "channels": 1}
    levels, _ = soundfile.read(io.BytesIO(bytes(range(256))), dtype="int16", **raw)
    path.write_bytes(shorten(np.arange(-100, 100), ulaw=True))
    np.testing.assert_array_equal(audio.read_audio(path, 8000), np.sort(levels)[28:228])
    path.write_bytes(shorten(samples)[:5000])
    with pytest.raises(InputError, match=r"a call\.snd: "):
        audio.read_audio(path, 8000)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"sample_n_bytes -i 2\n", b""),
        (b"sample_coding", b"other_coding"),
        (b"sample_rate", b"speaker_name -s4 Zo\xeb \n; a comment\nempty\nsnr -r high\nsample_rate"),
        (b"sample_rate -i 8000", b"sample_rate -i 8000.0"),
        (b"sample_count -i 8000", b"sample_count -i 8000 "),
        (b"   1024\n", b"   2048\n" + b"remark -s9 some text\n" * 60),
    ],
)
@pytest.mark.parametrize("shortened", [False, True])
def test_sphere_headers_that_sph2pipe_accepts(path, old, new, shortened):
    samples = (tone(seconds=1) * 32768).astype(np.int16)
    data = shorten(samples.astype(int)) if shortened else encode(samples, container="NIST")
    assert old in data[:1024]
    header = data[:1024].rstrip(b" \0").replace(old, new)
    path.write_bytes(header.ljust(int(header.split()[1])) + data[1024:])
    np.testing.assert_array_equal(audio.read_audio(path, 8000), samples)


def test_an_scp_entry_without_its_offset_is_told_so(tmp_path):
    with audio.write_recordings(f"ark:{tmp_path}/wav.ark") as out:
        out.write("call", audio.Audio(tone(), 8000))
    with pytest.raises(InputError, match="needs an offset, such as :5 for call"):
        audio.read_audio(f"{tmp_path}/wav.ark", 8000)
    assert len(audio.read_audio(f"{tmp_path}/wav.ark:5", 8000)) == 32000


def test_unusable_contents_are_refused(path):
    for data, cause in [
        (encode(np.zeros(0)), "no samples"),
        (encode(np.full(80, np.nan), subtype="FLOAT"), "NaN"),
        (b"<html>Not found</html>" * 20, "cannot be decoded"),
        (encode(tone(), 100), "sample rate"),
    ]:
        path.write_bytes(data)
        with pytest.raises(InputError, match=cause):
            audio.read_audio(path, 8000)


def test_only_a_trailing_bar_runs_a_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "$(touch ran); `touch ran` | x.wav"
    (tmp_path / name).write_bytes(encode(tone()))
    (tmp_path / "wav.scp").write_text(f"k {name}\nbar | touch ran\n")
    assert [key for key, _ in audio.read_recordings("scp,p:wav.scp", 8000)] == ["k"]
    assert not (tmp_path / "ran").exists()


def test_segments_match_kaldi_and_a_small_overshoot_is_clipped(tmp_path, run, kaldi):
    (tmp_path / "r.wav").write_bytes(encode(tone()))
    (tmp_path / "wav.scp").write_text(f"r {tmp_path}/r.wav\n")
    (tmp_path / "segments").write_text("a r 0.5 1.25\nb r 3 4.004\nc r 2 -1\nlate r 3 9\nlost q 0 1\n")
    inputs = f"scp:{tmp_path}/wav.scp", tmp_path / "segments"
    log = run("extract-segments.py", *inputs, f"ark,scp:{tmp_path}/ours.ark,{tmp_path}/ours.scp").stderr
    run(kaldi / "extract-segments", *inputs, f"ark:{tmp_path}/theirs.ark")
    ours = dict(audio.read_recordings(f"scp:{tmp_path}/ours.scp", 8000))
    theirs = dict(audio.read_recordings(f"ark:{tmp_path}/theirs.ark", 8000))
    assert list(ours) == list(theirs) == ["a", "b", "c"]
    assert all(np.array_equal(ours[key], theirs[key]) for key in ours)
    assert "Skipped late" in log and "Skipped lost" in log and "Done 3 segments, skipped 2" in log
    run(kaldi / "compute-mfcc-feats", "--sample-frequency=8000", f"ark:{tmp_path}/ours.ark", "ark:/dev/null")
