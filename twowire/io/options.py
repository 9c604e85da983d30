"""Kaldi-style command lines, read off the signature of a function.

Positional parameters are the arguments, and `*more` needs at least one unless it follows an optional one. Keyword-only
parameters, annotated with their help text, are the options; one whose default is a dataclass stands for its fields.
"""

import dataclasses
import inspect
import math
import textwrap
import types
import typing
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, takewhile
from typing import Any, Literal, NamedTuple, TypeVar

from twowire.errors import InputError
from twowire.io.places import Place
from twowire.io.text import read_lines

T = TypeVar("T")

_BOOLEANS = {"true": True, "t": True, "1": True, "": True, "false": False, "f": False, "0": False}
# Every Kaldi program takes the first two, and many an mfcc.conf holds the others: audio is always resampled here.
_IGNORED = ("verbose", "print_args", "allow_downsample", "allow_upsample")


class Option(NamedTuple):
    name: str
    kind: Any
    default: Any
    help: str
    alias: str = ""  # what the command line calls it, if that is not its name

    @property
    def flag(self) -> str:
        return "--" + (self.alias or self.name).replace("_", "-")

    @property
    def choices(self) -> tuple[str, ...]:
        return typing.get_args(self.kind) if typing.get_origin(self.kind) is Literal else ()

    @property
    def type_name(self) -> str:
        return "|".join(self.choices) or str(self.kind.__name__)

    def convert(self, text: str) -> Any:
        try:
            if self.choices:
                return self.choices[self.choices.index(text)]
            value = _BOOLEANS[text.lower()] if self.kind is bool else self.kind(text)
        except (KeyError, ValueError):
            value = math.nan
        if value != value:
            raise InputError(f"{self.flag}: expected {self.type_name}, found '{text}'")
        return value

    def describe(self) -> str:
        default = str(self.default).lower() if self.kind is bool else self.default
        text = f"{self.help} ({self.type_name}{'' if default in (None, '') else f', default {default}'})"
        return textwrap.fill(text, 110, initial_indent=f"  {self.flag:<27} ", subsequent_indent=" " * 30)


def _options(name: str, annotation: Any, default: Any) -> Iterator[Option]:
    if dataclasses.is_dataclass(default):
        hints = typing.get_type_hints(type(default), include_extras=True)
        for field in dataclasses.fields(default):
            yield from _options(field.name, hints[field.name], getattr(default, field.name))
        return
    kind, *texts = typing.get_args(annotation) if _has_help(annotation) else (annotation, "")
    if typing.get_origin(kind) in (typing.Union, types.UnionType):  # one that takes text is given it as it is
        kind = str if str in typing.get_args(kind) else typing.get_args(kind)[0]
    yield Option(name, kind, default, *texts)


def _has_help(annotation: Any) -> bool:
    return typing.get_origin(annotation) is typing.Annotated


def _build(name: str, default: Any, values: Mapping[str, Any]) -> Any:
    if not dataclasses.is_dataclass(default) or isinstance(default, type):
        return values.get(name, default)
    fields = {f.name: _build(f.name, getattr(default, f.name), values) for f in dataclasses.fields(default)}
    return dataclasses.replace(default, **fields)


def _split(word: str) -> tuple[str, str | None]:
    name, equals, text = word[2:].partition("=")
    return name.strip().replace("-", "_").lower(), text if equals else None


def _convert(options: Mapping[str, Option], name: str, text: str | None) -> dict[str, Any]:
    if name not in options:
        if name in _IGNORED:
            return {}
        raise InputError(f"unknown option --{name.replace('_', '-')}")
    if text is None and options[name].kind is not bool:
        raise InputError(f"{options[name].flag} needs a value")
    is_unset = text == "" and options[name].default is None  # a step hands on its own empty default
    return {options[name].name: None if is_unset else options[name].convert(text or "")}


def _split_setting(line: str) -> tuple[str, str | None]:
    """Return the name and the value in a line of a configuration file, as Kaldi's programs read it."""
    if not line.startswith("--"):
        raise InputError("expected --name=value")
    name, text = _split(line.partition("#")[0])
    return name, text and text.strip()


def _read_config(
    place: Place, options: Mapping[str, Option], split: Callable[[str], tuple[str, str | None]] = _split_setting
) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for number, line in read_lines(place):
        if not line.startswith("#"):
            try:
                name, text = split(line)
                values |= _convert(options, name.replace("-", "_"), text)
            except InputError as error:
                raise InputError(f"{place}, line {number}: {error}") from error
    return values


def read_config(place: Place, defaults: T) -> T:
    """Return a dataclass of options as a file of `--name=value` lines sets them."""
    options = {option.name: option for option in _options("", None, defaults)}
    return typing.cast(T, _build("", defaults, _read_config(place, options)))


class CommandLine:
    """The arguments and options that one function takes. It may take the annotated parameters of `others` too."""

    def __init__(self, function: Callable[..., object], *others: Callable[..., object]) -> None:
        own, *borrowed = (inspect.signature(each, eval_str=True).parameters.values() for each in (function, *others))
        self.arguments = [p for p in own if p.kind not in (p.KEYWORD_ONLY, p.VAR_KEYWORD)]
        self.keywords = [p for p in own if p.kind is p.KEYWORD_ONLY]
        self.keywords += [p for p in chain(*borrowed) if _has_help(p.annotation) or dataclasses.is_dataclass(p.default)]
        self.options = {o.alias or o.name: o for p in self.keywords for o in _options(p.name, p.annotation, p.default)}
        self._least = len(list(takewhile(lambda p: p.default is p.empty, self.arguments)))

    def synopsis(self, program: str) -> str:
        words = [program, "[options]"]
        for number, argument in enumerate(self.arguments):
            word = f"<{argument.name.replace('_', '-')}>" + "..." * (argument.kind is argument.VAR_POSITIONAL)
            words.append(word if number < self._least else f"[{word}]")
        return " ".join(words)

    def usage(self, program: str, description: str) -> str:
        return f"Usage: {self.synopsis(program)}\n\n{description.strip()}\n\nOptions:\n{self.describe_options()}\n"

    def describe_options(self) -> str:
        config = Option("config", str, "", "File of --name=value lines; the command line overrides it")
        return "\n".join(option.describe() for option in (*self.options.values(), config))

    def split_setting(self, line: str) -> tuple[str, str | None]:
        return _split_setting(line)

    def parse(self, program: str, words: Sequence[str]) -> tuple[list[Any], dict[str, Any]]:
        """Return the positional and keyword arguments with which to call the function."""
        positional: list[str] = []
        from_files: dict[str, Any] = {}
        given: dict[str, Any] = {}
        remaining = deque(words)
        while remaining:
            word = remaining.popleft()
            if word == "--":
                positional += remaining
                break
            if not word.startswith("--"):
                positional.append(word)
                continue
            name, text = _split(word)
            if text is None and remaining and self._takes(name, remaining[0]):
                text = remaining.popleft()
            if name != "config":
                given |= _convert(self.options, name, text)
            elif text is None:
                raise InputError("--config needs a value")
            elif text:
                from_files |= _read_config(text, self.options, self.split_setting)
        keywords = {p.name: _build(p.name, p.default, from_files | given) for p in self.keywords}
        return self._bind(program, positional), keywords

    def _takes(self, name: str, word: str) -> bool:
        """Whether the word after `--name` is its value. A switch may stand alone."""
        is_switch = self.options[name].kind is bool if name in self.options else name in _IGNORED and name != "verbose"
        return word.lower() in ("true", "false", "") if is_switch else not word.startswith("--")

    def _bind(self, program: str, words: list[str]) -> list[Any]:
        variadic = any(p.kind is p.VAR_POSITIONAL for p in self.arguments)
        if len(words) < self._least or (len(words) > len(self.arguments) and not variadic):
            raise InputError(f"wrong number of arguments ({len(words)}); usage: {self.synopsis(program)}")
        parameters = self.arguments + self.arguments[-1:] * len(words)
        return [
            next(_options(p.name, p.annotation, None)).convert(word) for p, word in zip(parameters, words, strict=False)
        ]
