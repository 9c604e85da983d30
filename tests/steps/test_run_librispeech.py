"""The open-data recipe, on synthetic voices with a system that is already trained."""

import shutil

import pytest
from filelock import FileLock

pytestmark = pytest.mark.slow


def stamps(work):
    """When each model, vector archive, diarization and set of scores was written."""
    paths = [path for pattern in ("*.ark", "rttm", "scores", "*.wav") for path in work.rglob(pattern)]
    return {path: path.stat().st_mtime_ns for path in paths if path.is_file()}


@pytest.fixture
def work(run, shared, synthetic, tiny_system):
    def make(folder):
        printed = run("local/run_librispeech.sh", "--nj", 1, "--system", tiny_system, synthetic / "corpus", folder)
        (folder / "printed").write_text(printed.stdout)

    folder = shared("run_librispeech", make)
    with FileLock(folder / "in_use"):  # one test runs the recipe again
        yield folder


def test_the_printed_figures_are_those_of_the_scores(run, work):
    metrics = run(
        "compute-metrics.py", work / "data/task/trials", work / "exp/scores/3summed2_cos_summed2_lda_max/scores"
    )
    eer, cost = (float(line.split()[1]) for line in metrics.stdout.splitlines()[:2])
    row = (work / "exp/tables/table4.tsv").read_text().splitlines()[1].split("\t")
    assert (row[0], float(row[1]), float(row[2])) == (
        "cos",
        pytest.approx(eer, abs=0.006),
        pytest.approx(cost, abs=6e-5),
    )
    printed = (work / "printed").read_text()
    assert f"{row[1]} [6.46]" in printed
    assert "synthetic voices" in printed


def test_the_report_stands_alone_and_keeps_text_as_text(run, work, page, tmp_path):
    task = shutil.copytree(work / "data/task", tmp_path / "task", ignore=shutil.ignore_patterns("wav"))
    (task / "description").write_text("<b id=stray>calls</b> & more\n")
    run("local/summed/report_experiment.py", task, work / "exp", tmp_path / "tables")
    page.set_viewport_size({"width": 1280, "height": 900})
    page.goto(shutil.move(tmp_path / "tables/report.html", tmp_path / "alone.html").as_uri())
    assert page.inner_text(".subject") == "<b id=stray>calls</b> & more"
    assert page.evaluate("document.querySelector('img').naturalWidth") > 500
    assert page.locator("#findings tbody tr").count() == 6
    value, interval, published = page.inner_text("#table5 tbody tr:nth-child(3) td:last-child").split("\n")
    assert float(interval.split("–")[0]) <= float(value) <= float(interval.split("–")[1])
    assert published == "paper 4.05"


def test_without_references_or_channels_those_figures_are_unavailable(run, work, tmp_path):
    task = shutil.copytree(
        work / "data/task", tmp_path / "task", ignore=shutil.ignore_patterns("wav", "*.rttm", "*_sides")
    )
    run("local/summed/report_experiment.py", task, work / "exp", tmp_path)
    assert (tmp_path / "table2.tsv").read_text().count("unavailable") == 30
    assert (tmp_path / "table5.tsv").read_text().count("unavailable") == 10
    assert (tmp_path / "table4.tsv").read_text() == (work / "exp/tables/table4.tsv").read_text()


def test_a_second_run_computes_only_what_is_missing(run, work, synthetic, tiny_system):
    before = stamps(work)
    lost = work / "exp/scores/3summed2_post_summed2_plda_sum/scores"
    scores = lost.read_bytes()
    lost.unlink()
    run("local/run_librispeech.sh", "--nj", 1, "--system", tiny_system, synthetic / "corpus", work)
    assert [path for path, stamp in stamps(work).items() if stamp != before[path]] == [lost]
    assert lost.read_bytes() == scores
