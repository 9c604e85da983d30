"""Every example in a step's help, the README and the analyst's pages is run as written, on small inputs."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import kaldi_extractor
from helpers.archive import synthetic_speech
from helpers.graphs import segmentation_model
from helpers.waiting import wait_until

from twowire.io import audio
from twowire.io.kaldi import tables
from twowire.simulation.calls import simulate_call

ROOT = Path(__file__).parents[2]
STEPS = sorted(path.name for path in ROOT.glob("steps/*.sh"))
INDEX_STEPS = [
    name
    for name in STEPS
    if re.search(r"Example.*(exp/index|known_calls)", (ROOT / "steps" / name).read_text(), re.DOTALL)
]
# Speaker 0 is Caller A, and 1 is Caller B.
CALLS = {
    **{f"known_calls/{n}.wav": (0, n + 1) for n in (1, 2, 3)},
    "calls/2026-12-21/c026.wav": (1,),
    "calls/2026-12-22/c056.wav": (5, 6),
    **{f"calls/day1/c00{n}.wav": pair for n, pair in enumerate([(0, 5), (6, 0), (0, 7), (2, 3), (4, 7), (1, 2)])},
    "new_day/c166.wav": (4, 0),
}
PREPARE_ANALYST = """
cp -r calls all_calls && cp known_calls/1.wav call1.wav && cp known_calls/2.wav call2.wav && cp call1.wav call.wav
printf '%s\\n' file,date,account,agent c026,2026-12-21,AC1234, c000,2023-12-20,AC1234, c056,2026-12-22,, c004,,AC123, \\
  c00{1,2,3,5},2026-12-20,,agent1 >calls.csv
printf 'file,date\\nc166.wav,2026-12-28\\n' >new_day.csv
mkdir Downloads && printf 'person,file,mark\\nCaller A,day1/c001.wav,confirmed\\n' >Downloads/marks-results.csv
"""
PREPARE_INDEX = """
steps/index_calls.sh --metadata calls.csv calls exp/index
steps/add_person.sh exp/index "Caller A" known_calls
printf 'voice,file,start_times\\nvoice3,day1/c002.wav,%s\\n' "$(
  python -c 'from twowire.api import Index; print({x.file: x for x in Index("exp/index").search()}["day1/c002.wav"][4])'
)" | install -D /dev/stdin exp/links/voices.csv
"""
PREPARE_RESEARCH = """
utils/subset_data_dir.sh --num-utts=60 "$SYNTHETIC/train" data/train
cp -r "$SYNTHETIC"/task/{enroll,test,trials} data
cp -r data/test data/calls && cp -r data/test data/my_calls
cp -r starter exp/system && cp -r "$ROOT/conf" . && cp conf/tiny.conf conf/small.conf
printf '%s\\n' diarizer=starter streams=mel speeds=1 extractor_iters=1 >>conf/small.conf
steps/enroll.sh starter data/enroll exp/enroll && cp -r exp/enroll/sides exp/sides
steps/verify.sh starter exp/enroll data/test data/trials exp/verify && cp -r exp/verify/sides exp/sides_test
steps/make_features.sh data/train exp/features/train
steps/prepare_speaker_feats.sh conf/stream_paper.conf exp/features/train data/train_ready
steps/train_ubm.sh --num-gauss 8 data/train_ready exp/ubm
steps/train_extractor.sh --ivector-dim 160 --num-iters 1 exp/ubm/final.ubm data/train_ready exp/extractor
steps/extract_ivectors.sh exp/extractor data/train_ready exp/xvectors_train
"""
PREPARE_KALDI = """
rm -r exp/system && cd sre10 && mkdir -p exp/ivectors_sre
mv model exp/extractor && cp ivector.scp utt2spk exp/ivectors_sre
"""


def examples_in_help(name):
    text = subprocess.run([ROOT / "steps" / name, "--help"], capture_output=True, text=True, check=True).stdout
    return re.findall(r"steps/\w+\.sh .*", text.partition("Example")[2].partition("Options:")[0])


def examples_in_page(name):
    """The commands that install twowire and run its tests and demonstration are CI's to run."""
    return re.findall(r"^    ((?:steps/\w+\.sh|ffmpeg|[\w-]+\.py) .*)", (ROOT / name).read_text("utf-8"), re.MULTILINE)


def shell(folder, *commands, **variables):
    for command in commands:
        own = {"HOME": str(folder), "ROOT": str(ROOT), "nj": "1", **{name: str(x) for name, x in variables.items()}}
        words = "bash", "-euo", "pipefail", "-c", command
        done = subprocess.run(words, cwd=folder, env=os.environ | own, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0 and "Traceback" not in done.stderr, f"{command}\n{done.stderr}"
    assert commands


def lay_out(folder, **systems):
    """A folder named like a provided system is used in its place, which keeps the examples quick and offline."""
    (folder / "exp").mkdir(parents=True)
    for name in "steps", "utils":
        (folder / name).symlink_to(ROOT / name)
    for name, system in systems.items():
        shutil.copytree(system, folder / name, ignore=shutil.ignore_patterns("work", "log"))
    return folder


@pytest.fixture(scope="module")
def analyst(tmp_path_factory, tiny_system):
    folder, rng = lay_out(tmp_path_factory.mktemp("analyst"), neural=tiny_system), np.random.default_rng(0)
    speech = synthetic_speech(rng)
    for name, speakers in CALLS.items():
        call = simulate_call({str(speaker): speech(speaker) * (3 - len(speakers)) for speaker in speakers}, rng)
        audio.write_wav(folder / name, call.summed, 8000)
    shell(folder, PREPARE_ANALYST)
    return folder


@pytest.fixture(scope="module")
def indexed(analyst, tmp_path_factory):
    folder = copy_of(analyst, tmp_path_factory.mktemp("indexed"))
    shell(folder, PREPARE_INDEX)
    return folder


@pytest.fixture(scope="module")
def research(tmp_path_factory, tiny_system, synthetic):
    folder = lay_out(tmp_path_factory.mktemp("research"), starter=tiny_system, neural=tiny_system)
    shell(folder, PREPARE_RESEARCH, SYNTHETIC=synthetic)
    (folder / "segmentation.onnx").write_bytes(segmentation_model())
    return folder


def copy_of(folder, place):
    return shutil.copytree(folder, place / "copy", symlinks=True)


@pytest.mark.parametrize("name", sorted(set(INDEX_STEPS) - {"serve_calls.sh"}))
def test_the_help_of_an_analyst_s_step(indexed, name, tmp_path):
    folder = copy_of(indexed, tmp_path)
    if name == "link_voices.sh":
        shutil.rmtree(folder / "exp/links")
    shell(folder, *examples_in_help(name))


def test_the_index_page(analyst, tmp_path):
    shell(copy_of(analyst, tmp_path), *examples_in_page("docs/index.md"))


def test_the_call_centre_page(indexed, program, tmp_path):
    """The call is played as fast as it can be heard."""
    program("ffmpeg")
    shutil.rmtree((folder := copy_of(indexed, tmp_path)) / "exp/links")
    shell(folder, *(command.replace(" -re ", " ") for command in examples_in_page("docs/call-centre.md")))


def test_the_service_page(indexed, tmp_path):
    """The server takes any free ports, and the calls are played as fast as they can be heard."""
    night, serve, *play = examples_in_page("docs/service.md")
    assert [serve] == examples_in_help("serve_calls.sh")
    shell(folder := copy_of(indexed, tmp_path), night)
    with open(log := tmp_path / "log", "w") as errors:
        words = re.sub(r":\d+", ":0", serve).split()
        server = subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, stderr=errors, text=True)
    try:
        ports = wait_until(lambda: re.search(r"Socket on \S+(:\d+).*Streams on \S+(:\d+)", log.read_text(), re.DOTALL))
        shell(folder, *(f"{x} --speed=100".replace(":9092", ports[1]).replace(":8080", ports[2]) for x in play))
    finally:
        server.terminate()
    ends = [line for line in map(json.loads, server.communicate()[0].splitlines()) if line["event"] == "end"]
    assert server.returncode == 0 and [end["why"] for end in ends] == ["hang-up"] * 2
    assert ends[0]["answers"][0]["person"] == "holder of AC1234"


def test_the_review_page(indexed, tmp_path):
    shell(copy_of(indexed, tmp_path), *examples_in_page("docs/review.md"))


def test_the_folder_search_page(analyst, tmp_path):
    folder = copy_of(analyst, tmp_path)
    (folder / "Downloads/marks-search.csv").write_text("person,file,mark\ntarget,day1/c001.wav,confirmed\n")
    shell(folder, *examples_in_page("docs/find-speaker.md"))


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(STEPS) - set(INDEX_STEPS)))
def test_the_help_of_a_researcher_s_step(research, name, tmp_path, request):
    folder = copy_of(research, tmp_path)
    if name == "import_kaldi_extractor.sh":
        kaldi_extractor.train(folder / "sre10", request.getfixturevalue("kaldi"), request.getfixturevalue("synthetic"))
        shell(folder, PREPARE_KALDI)
    if name == "make_neural_system.sh":
        (folder / "resnet34.onnx").symlink_to(request.getfixturevalue("embedding"))
    if name == "make_augmented_features.sh":
        shutil.rmtree(folder / "exp/features")
    if name.endswith("_gmm.sh"):
        name_speakers(folder)
        if name != "enroll_gmm.sh":
            shell(folder, *examples_in_help("enroll_gmm.sh"))
    shell(folder, *examples_in_help(name))


def test_the_readme_shows_only_commands_that_are_run_here():
    in_help = {" ".join(example.split()) for name in STEPS for example in examples_in_help(name)}
    shown = {command.partition("#")[0].strip() for command in examples_in_page("README.md")}
    assert shown and shown <= in_help


def name_speakers(folder):
    """A cohort tree takes recordings of one speaker. The first two are alice and bob."""
    speakers, places = (tables.read_map(folder / "data/train" / name) for name in ("utt2spk", "wav.scp"))
    names = dict(zip(sorted(set(speakers.values())), ["alice", "bob", *"cdefghijklmnopqr"], strict=False))
    utterances = {names[speaker]: key for key, speaker in speakers.items() if speaker in names}
    for part in "enroll", "test":
        shutil.rmtree(folder / "data" / part)
        tables.write_tokens(folder / "data" / part / "wav.scp", {name: places[key] for name, key in utterances.items()})
        tables.write_tokens(folder / "data" / part / "utt2spk", {name: name for name in utterances})
    (folder / "data/trials").write_text("alice alice\nalice bob\n")
