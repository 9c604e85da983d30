import os
import subprocess
from dataclasses import dataclass
from typing import Annotated, Literal

import pytest

from twowire.errors import InputError
from twowire.io.options import CommandLine, read_config


@dataclass(frozen=True)
class Sizes:
    num_gauss: Annotated[int, "components"] = 8
    floor: Annotated[float, "floor"] = 0.5


SIZES = Sizes()


def main(
    first: str, *rest: int, sizes: Sizes = SIZES, fast: Annotated[bool, "hurry"] = False, kind: Literal["a", "b"] = "a"
):
    pass


def parse(*words):
    return CommandLine(main).parse("tool", words)


def test_kaldi_conventions():
    assert parse("--num_gauss=4", "--fast", "x", "--kind=b", "--", "-2") == (
        ["x", -2],
        {"sizes": Sizes(num_gauss=4), "fast": True, "kind": "b"},
    )


def test_further_arguments_are_needed_unless_they_follow_an_optional_one():
    def optional(first: str, second: str = "", *rest: str):
        pass

    assert CommandLine(optional).parse("tool", ["x"]) == (["x"], {})
    with pytest.raises(InputError, match="wrong number of arguments"):
        parse("x")


def test_a_value_may_follow_its_option_as_the_next_word():
    assert parse("--floor", "-1", "--fast", "false", "x", "--kind", "b", "2") == parse(
        "--floor=-1", "--kind=b", "x", "2"
    )
    assert parse("--verbose", "2", "--fast", "--allow-downsample", "x", "2") == parse("--fast=true", "x", "2")


def test_help_ends_quietly_when_its_reader_has_gone():
    reader, writer = os.pipe()
    os.close(reader)
    assert not subprocess.run(["copy-feats.py", "--help"], stdout=writer, stderr=subprocess.PIPE).stderr
    os.close(writer)


def test_a_config_file_loses_to_the_command_line(tmp_path):
    (tmp_path / "c").write_bytes(b"\xef\xbb\xbf--num-gauss=2 # few\r\n#--floor=3\r\n\r\n--floor = 0.1\r\n")
    assert parse("--num-gauss=4", f"--config={tmp_path}/c", "x", "1")[1]["sizes"] == Sizes(4, 0.1)
    assert read_config(tmp_path / "c", SIZES) == Sizes(2, 0.1)
    (tmp_path / "c").write_text("\n--flor=1\n")
    with pytest.raises(InputError, match="line 2: unknown option --flor"):
        parse(f"--config={tmp_path}/c", "x")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--speed=2", "x"], "unknown option --speed"),
        (["--num-gauss", "--fast", "x"], "--num-gauss needs a value"),
        (["--floor=nan", "x"], "expected float"),
        (["--fast=maybe", "x"], "expected bool"),
        (["--kind=c", "x"], r"expected a\|b"),
        (["--fast"], r"usage: tool \[options\] <first> <rest>"),
    ],
)
def test_mistakes_are_named(words, message):
    with pytest.raises(InputError, match=message):
        parse(*words)
