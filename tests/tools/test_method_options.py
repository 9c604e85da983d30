"""Every option of enrolment and scoring changes the result, or is refused."""

import runpy

import pytest
from helpers.embeddings import World, trained, write_sides
from helpers.programs import run_program

from twowire.io.kaldi import tables
from twowire.io.options import CommandLine
from twowire.storage.backends import save_verifier

MODES = ["", "--independent", "--calibrate=false"]
# For each option: other options that it needs, and its values besides the default.
SCORING = {
    "backend": ("", "lda", "htplda"),
    "combine": ("", "max"),
    "snorm": ("", "true", "false"),
    "p_target": ("", "0.9"),
    "c_miss": ("--p-target=0.01", "1000"),
    "c_fa": ("--p-target=0.01", "0.001"),
    "alternative": ("", "true"),
    "voice": ("", "3"),
    "collection": ("", "collection"),
}
ENROLMENT = {
    "objective": ("cos", "like", "like-bar", "post", "post-bar"),
    "backend": ("lda", "htplda"),
    "summed": ("false",),
}


@pytest.fixture(scope="module")
def top(run, tmp_path_factory):
    """Voices that are hard to tell apart, so that the methods disagree; and one model whose partner recurs."""
    top, world = tmp_path_factory.mktemp("options"), World(5, spread=0.8)
    casts = {f"m{n}": (world.speaker(), None) for n in range(40)} | {"two": (voice := 4 * world.speaker(), -voice)}
    calls = {
        f"{m}c{n}": world.call(f"{m}c{n}", *cast, seconds=30 if m == "two" else 3)
        for m, cast in casts.items()
        for n in range(3)
    }
    write_sides(top / "sides", calls)
    write_sides(top / "test", {f"t{m}": world.call(f"t{m}", *cast) for m, cast in casts.items()})
    tables.write_tokens(top / "model2reco", {m: [f"{m}c{n}" for n in range(3)] for m in casts})
    (top / "trials").write_text("".join(f"{m} t{t}\n" for m in ("m0", "m1", "two") for t in casts))
    save_verifier(top / "system", trained(0.8))
    run("select-targets.py", "system", "sides", "model2reco", "enrolled", cwd=top)
    inputs = "system", "enrolled", "sides", "/dev/stdin", "/dev/null", "/dev/null"
    run("score-calls.py", "--write-collection=collection", *inputs, cwd=top, input="m0 m1c0\n")
    return top


def outcome(top, tool, *words):
    """Return what a tool prints, or None if it refuses an option."""
    result = run_program([tool, *filter(None, words)], cwd=top)
    assert "Traceback" not in result.stderr and (not result.returncode or "--" in result.stderr), result.stderr
    return None if result.returncode else result.stdout


def test_no_option_is_left_out_here(root):
    def options(tool):
        return {
            name for name in CommandLine(runpy.run_path(root / "bin" / tool)["main"]).options if "write" not in name
        }

    assert options("score-calls.py") == {*SCORING, "independent", "calibrate"}
    inputs = {"model2gender", "target_sample", "model2sample", "exclude_sample"}  # test_embeddings.py tries these
    assert options("select-targets.py") == {*ENROLMENT, "plain", *inputs}


@pytest.mark.parametrize("mode", MODES)
def test_scoring_options(top, mode):
    def scores(*options):
        return outcome(top, "score-calls.py", mode, *options, "system", "enrolled", "test", "trials", "-", "-")

    default = {"--independent": "--snorm=true", "--calibrate=false": "--snorm=false"}.get(mode)
    for name, (needed, *values) in SCORING.items():
        results = [scores(needed, f"--{name}={value}") for value in values if f"--{name}={value}" != default]
        given = [result for result in (scores(needed), *results) if result]
        assert len(set(given)) == len(given), name


def test_the_modes_of_scoring_differ(top):
    inputs = "system", "enrolled", "test", "trials", "-", "/dev/null"
    assert len({outcome(top, "score-calls.py", mode, *inputs) for mode in MODES} - {None}) == 3


def chosen(top, out, *options):
    if outcome(top, "select-targets.py", *options, "system", "sides", "model2reco", str(out)) is not None:
        return (out / "model2side").read_text()
    return None


@pytest.mark.parametrize("mode", ["", "--plain"])
def test_enrolment_options(top, tmp_path, mode):
    default = chosen(top, tmp_path, mode)
    for name, values in ENROLMENT.items():
        for option in (f"--{name}={value}" for value in values):
            if (mode, option) not in [("--plain", "--objective=like-bar"), ("--plain", "--objective=post")]:
                assert chosen(top, tmp_path, mode, option) != default, option


def test_like_bar_runs_eq_4_on_the_calls_that_are_kept(top, tmp_path):
    default, asked, plain = (chosen(top, tmp_path, x).splitlines() for x in ("", "--objective=like-bar", "--plain"))
    whole = [n for n, line in enumerate(asked) if len(line.split()) == 4]
    assert [asked[n] for n in whole] == [plain[n] for n in whole] != [default[n] for n in whole]
