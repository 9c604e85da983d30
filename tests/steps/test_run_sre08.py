"""The recipe, unmodified, on a miniature corpus in the LDC's layouts."""

import csv
import shutil

import pytest
from helpers import ldc

from twowire.diarization.paper import PaperDiarizer
from twowire.io.kaldi.task import read_task
from twowire.system import System

SMALL_SIZES = """
num_gauss=16
ubm_frames=10000
ubm_iters=1
ivector_dim=20
extractor_iters=2
lda_dim=15
speaker_factors=15
diarizer_options="--num-gauss 16 --ubm-frames 10000 --ubm-iters 0 --ivector-dim 10 --num-iters 2"
"""


@pytest.fixture(scope="module")
def discs(shared, root):
    def write(folder):
        ldc.write_sre08(folder)
        ldc.write_training(folder)
        (folder / "small.conf").write_text((root / "conf/paper.conf").read_text() + SMALL_SIZES)

    return shared("ldc", write)


@pytest.fixture
def recipe(run, discs, tmp_path):
    sre08 = "--sre08-train", discs / "LDC2011S05", "--sre08-test", discs / "LDC2011S08"
    return lambda *options, ok=True: run("local/run_sre08.sh", "--nj", 1, *sre08, *options, tmp_path / "a $work", ok=ok)


def read_table(path):
    header, *rows = csv.reader(path.read_text().splitlines(), delimiter="\t")
    return {name: dict(zip(header[1:], map(float, row), strict=True)) for name, *row in rows}


@pytest.mark.slow
def test_the_tables_come_out_and_diarization_clearly_helps(recipe, discs, tmp_path):
    result = recipe(*ldc.training_options(discs), "--config", discs / "small.conf")
    folder = tmp_path / "a $work/exp/tables"
    tables = {number: read_table(folder / f"table{number}.tsv") for number in (2, 3, 4, 5)}
    shapes = {number: (len(table), *{len(row) for row in table.values()}) for number, table in tables.items()}
    assert shapes == {2: (6, 5), 3: (2, 2), 4: (5, 8), 5: (4, 3)}
    assert {sum(row[f"{n} wrong"] for n in range(4)) for row in tables[2].values()} == {16}
    assert tables[2]["like-bar"]["0 wrong"] >= 13
    diarized = tables[4]["like-bar"]["HT-PLDA EER %"]
    assert diarized == tables[5]["3summed2"]["summed2"]
    assert diarized < 0.7 * tables[3]["HT-PLDA"]["EER %"]
    assert (folder / "det.png").read_bytes().startswith(b"\x89PNG")
    assert f"{diarized:.2f} [4.05]" in result.stdout
    assert "48 of 48 enroll calls have reference turns" in result.stderr
    system = System(tmp_path / "a $work/exp/system")
    heavy = system.verifiers["f"].backends["htplda"]
    assert (len(heavy.model.psi), len(heavy.model.gaussian.mean), heavy.preprocessing.length_norm) == (15, 20, False)
    assert isinstance(system.diarizer, PaperDiarizer)


def test_counts_and_needs_are_printed_before_any_training(recipe, discs, tmp_path):
    log = recipe(f"--switchboard={discs / 'swbd'}", "--check-only", "true").stderr
    assert "512 trials; the paper's female set has 14,891" in log
    assert 5 < float(log.partition("Memory: ")[2].split()[0]) < 10  # GB, at the paper's sizes
    assert not (tmp_path / "a $work/exp").exists() and "LOG" not in log


@pytest.mark.parametrize("copied", [False, True])
def test_evaluation_audio_never_enters_training(recipe, discs, tmp_path, copied):
    audio = next((discs / "LDC2011S08").rglob("t*.sph"))
    audio = shutil.copy(audio, tmp_path) if copied else audio
    for name, value in {"wav.scp": f"u sph2pipe -c 1 '{audio}' |", "utt2spk": "u s", "spk2gender": "s f"}.items():
        ldc.put(tmp_path / "train" / name, [value])
    assert "belongs to the evaluation corpus" in recipe("--train-data", tmp_path / "train", ok=False).stderr


def test_given_turns_are_kept_and_the_target_among_them_is_named(run, recipe, discs, tmp_path):
    recipe(f"--switchboard={discs / 'swbd'}", "--check-only", "true")
    task = tmp_path / "a $work/data/task"
    derived = [line.split() for line in (task / "key/enroll.rttm").read_text().splitlines() if " s0000 " in line]
    letters = {speaker: "AB"[n] for n, speaker in enumerate({row[7] for row in derived})}
    ldc.put(tmp_path / "given", [f"SPEAKER S0000.sph 1 {row[3]} 0.125 <NA> <NA> {letters[row[7]]}" for row in derived])
    run("local/corpora/make_reference_turns.py", f"--rttm={tmp_path / 'given'}", task)
    kept = [line.split() for line in (task / "key/enroll.rttm").read_text().splitlines() if " s0000 " in line]
    assert [(row[4], row[7]) for row in kept] == [("0.125", row[7]) for row in derived]
    assert ldc.TARGETS[0] in letters


def test_a_model_s_twin_has_the_same_conversations_or_there_is_none(recipe, discs, tmp_path):
    lines = (discs / "LDC2011S05/data/train/female/3conv.trn").read_text().splitlines()
    ldc.put(tmp_path / "conv.trn", lines[1:])
    log = recipe("--conv-trn", tmp_path / "conv.trn", "--check-only", "true").stderr
    task = read_task(tmp_path / "a $work/data/task")
    assert task.model2reco.keys() - task.model2sides.keys() == {"30000"}
    for model, sides in task.model2sides.items():
        assert [9999 - int(side[1:5]) for side in sides] == [int(call[1:]) for call in task.model2reco[model]]
    assert "48 of 48 enroll calls have reference turns" in log  # those of 30000 too, which no list names


@pytest.mark.slow
def test_a_given_system_makes_the_tables_without_training(recipe, discs, tiny_system, tmp_path):
    assert "go unused" in recipe("--system", tiny_system, f"--switchboard={discs / 'swbd'}", ok=False).stderr
    recipe("--system", tiny_system)
    assert read_table(tmp_path / "a $work/exp/tables/table2.tsv")["like-bar"]["0 wrong"] >= 12
    assert not (tmp_path / "a $work/exp/system").exists()
