import numpy as np
import pytest
import soundfile


def table(path):
    return dict(line.split(maxsplit=1) for line in path.read_text("utf-8").splitlines())


@pytest.fixture
def data(tmp_path, run):
    for name in ("zoë/call 1.wav", "zoë/call_1.WAV", "al/x.flac", "loose.wav", ".hidden/x.wav", "al/._x.wav"):
        (tmp_path / "audio" / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(tmp_path / "audio" / name, np.zeros(80), 8000)
    (tmp_path / "audio/notes.txt").touch()
    run("utils/make_data_dir.sh", "audio", "data", cwd=tmp_path)
    return tmp_path / "data"


def test_a_folder_becomes_a_valid_data_directory(data, run):
    assert table(data / "spk2utt") == {"al": "al-x", "loose": "loose", "zoë": "zoë-call_1 zoë-call_1~2"}
    assert table(data / "wav.scp")["zoë-call_1"] == str(data.parent / "audio/zoë/call 1.wav")
    run("utils/validate_data_dir.sh", "--speakers", data)
    (data.parent / "audio/loose.wav").unlink()
    assert "key loose" in run("utils/validate_data_dir.sh", data, ok=False).stderr


def test_listing_a_folder_again_loses_no_list_of_the_user_s(data, run):
    (data / "model2reco").write_text("m al-x loose\n")
    run("utils/make_data_dir.sh", data.parent / "audio", data)
    assert table(data / "model2reco") == {"m": "al-x loose"}
    (data / "folder").unlink()
    assert "overwritten" in run("utils/make_data_dir.sh", data.parent / "audio", data, ok=False).stderr


def test_fixing_keeps_what_is_complete_and_a_backup(data, run):
    messy = "loose\tb\r\nghost b\r\n\r\nal-x a\r\n".encode("utf-8-sig")
    (data / "utt2spk").write_bytes(messy)
    assert "no line for the utterance zoë-call_1 and 1 more" in run("utils/validate_data_dir.sh", data, ok=False).stderr
    assert "no speaker for 2 utterances" in run("utils/fix_data_dir.sh", data).stderr
    run("utils/fix_data_dir.sh", data)
    assert "no speaker for" not in run("utils/validate_data_dir.sh", data).stderr
    assert (data / "utt2spk").read_bytes() == b"al-x a\nloose b\n"
    assert messy in [path.read_bytes() for path in data.glob(".backup/*/utt2spk")]


def test_splitting_and_combining_loses_nothing(data, run, tmp_path):
    (data / "segments").write_text("u1 al-x 0 1\nu2 loose 0 1\nu3 al-x 1 2\n")
    (data / "utt2spk").write_text("u1 b\nu2 a\nu3 a\n")
    run("utils/split_data.sh", data, 3)
    parts = [data / "split3" / number for number in "123"]
    assert [list(table(part / "segments")) for part in parts] == [["u1", "u3"], ["u2"], []]
    run("utils/combine_data.sh", tmp_path / "all", *parts[:2])
    assert all(table(tmp_path / "all" / name) == table(data / name) for name in ("segments", "utt2spk"))
    (parts[1] / "segments").write_text("u1 loose 0 1\n")
    assert "u1 differs" in run("utils/combine_data.sh", tmp_path / "all", *parts[:2], ok=False).stderr


def test_subsets(data, run, tmp_path):
    (data / "spk2gender").write_text("zoë F\nal male\nloose m\n", "utf-8")
    (tmp_path / "list").write_text("al\n")
    run("utils/subset_data_dir.sh", "--gender=m", f"--spk-list={tmp_path}/list", "--exclude", data, tmp_path / "sub")
    assert table(tmp_path / "sub/spk2gender") == {"loose": "m"}
    run("utils/subset_data_dir.sh", "--num-utts=3", data, tmp_path / "sub")
    assert len(table(tmp_path / "sub/wav.scp")) == 3
    assert "overwrite its source" in run("utils/subset_data_dir.sh", "--num-utts=1", data, data, ok=False).stderr
