"""What is to be enrolled: each model's gender, calls and samples, gathered from the user's lists."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

from twowire.enrollment.sides import Side
from twowire.errors import InputError
from twowire.io.kaldi import tables
from twowire.io.kaldi.datadir import read_genders
from twowire.io.log import warn
from twowire.system import System


@dataclass(frozen=True)
class RequestOptions:
    model2gender: Annotated[str, "each model's gender, which a gender-dependent system needs"] = ""
    target_sample: Annotated[str, "sides directory of recordings of the target alone"] = ""
    model2sample: Annotated[str, "each model's recordings in --target-sample, if there are several models"] = ""
    exclude_sample: Annotated[str, "sides directory of speakers who are no model's target, such as agents"] = ""


class Request(NamedTuple):
    gender: str
    calls: dict[str, list[Side]]
    target_samples: list[Side]
    excluded_samples: list[Side]


class Requests:
    """Reads every list at once, so that a mistake in one stops the work before it begins."""

    def __init__(self, system: System, sides_dir: Path, model2reco: Path, options: RequestOptions) -> None:
        self._recordings = tables.read_tokens(model2reco)
        self.models = sorted(self._recordings)
        self._calls = {gender: system.read_sides(sides_dir, gender, with_turns=True) for gender in system.genders}
        if "any" in system.verifiers:
            self._genders = dict.fromkeys(self.models, "any")
        elif options.model2gender:
            self._genders = read_genders(Path(options.model2gender))
        else:
            raise InputError(f"{system.path} is gender-dependent, so it needs model2gender: lines of `model f|m`")
        self._targets, self._excluded = (
            {gender: system.read_sides(Path(folder), gender).samples() if folder else {} for gender in system.genders}
            for folder in (options.target_sample, options.exclude_sample)
        )
        self._samples = self._assign_samples(options)

    def _assign_samples(self, options: RequestOptions) -> dict[str, list[str]]:
        available = next(iter(self._targets.values()))
        if not options.model2sample:
            if available and len(self.models) > 1:
                raise InputError(
                    "with several models, --target-sample needs --model2sample: lines of `model sample...`"
                )
            return {model: list(available) for model in self.models}
        samples = tables.read_tokens(Path(options.model2sample))
        if unknown := samples.keys() - self._recordings.keys():
            raise InputError(f"{options.model2sample}: {min(unknown)} is not one of the models")
        if unknown := {name for names in samples.values() for name in names} - available.keys():
            raise InputError(f"{options.model2sample}: {min(unknown)} is not a usable recording in --target-sample")
        return samples

    def of(self, model: str) -> Request:
        """Return what one model is enrolled from. A call that cannot be used is reported, and has no sides."""
        if (gender := self._genders.get(model)) is None:
            raise InputError("no line in model2gender")
        if gender not in self._calls:
            raise InputError(f"the system has no models for the gender {gender}")
        stored = self._calls[gender]
        calls = {name: stored.calls[name].sides if name in stored.calls else [] for name in self._recordings[model]}
        causes = [f"cannot use {name}: {stored.explain(name)}" for name in sorted(calls) if not calls[name]]
        if len(causes) == len(calls):
            raise InputError(causes[0])
        for cause in causes:
            warn(f"{model}: {cause}")
        targets = [self._targets[gender][name] for name in self._samples.get(model, ())]
        return Request(gender, calls, targets, list(self._excluded[gender].values()))
