"""A system on disk: a diarizer, and for each gender an extractor and its back ends. Each is loaded when first used.

Most systems have one set of models, for the gender `any`. Code that is given a `Verifier` or an `Extractor` need not
know of the others.
"""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from twowire.backend.fusion import Fused
from twowire.backend.verifier import UNTRAINED, Verifier
from twowire.diarization.diarizer import Diarizer
from twowire.diarization.ivectors import IvectorDiarizer
from twowire.diarization.neural import NeuralDiarizer
from twowire.embedding.extractor import Extractor
from twowire.embedding.joint import JointExtractor
from twowire.errors import InputError
from twowire.io import journal
from twowire.io.content import digest, file_digest
from twowire.storage import kinds
from twowire.storage.backends import CALIBRATION, load_verifier
from twowire.storage.labels import read_label
from twowire.storage.manifest import COMPANIONS, read_manifest
from twowire.storage.provided import locate
from twowire.storage.sides import SidesDir, read_sides

T = TypeVar("T")
COSINE = "cosine"
_DIARIZER_BYTES = 3 << 28  # for a section of a long call, and the audio that a job keeps between its two passes


class SystemDir:
    """A folder that steps/train_system.sh wrote, "starter" or "neural".

    The output of steps/train_backend.sh is a system too, one that takes vectors but no audio. So is "cosine", which
    needs no training and belongs to whatever made the `vectors` in a folder.
    """

    def __init__(self, name: str | os.PathLike[str] = "starter", *, vectors: Path | None = None) -> None:
        self.path = locate(os.fspath(name))
        self._is_cosine = name == COSINE and not self.path.exists()
        takes_audio = not (self._is_cosine or journal.exists(self.path / CALIBRATION))
        self._manifest = read_manifest(self.path) if takes_audio else None
        self.genders = self._manifest.genders if self._manifest else ("any",)
        source = vectors if vectors and self._is_cosine else self.path
        self.label = self._manifest.id if self._manifest else read_label(source)  # the system_id of its vectors
        names = self._manifest.companions if self._manifest else ()
        self.companions = [SystemDir(self.path / COMPANIONS / name) for name in names]
        if vectors and self.companions:
            self.adapt_to(read_label(vectors))

    def adapt_to(self, label: str | None) -> None:
        """Drop the companion systems, if `label` shows that some data was made without them.

        Call it before anything else.
        """
        if self._manifest and self.companions and label == self._manifest.own_id:
            self.label, self.companions = label, []
            vars(self).pop("id", None)

    @cached_property
    def id(self) -> str:
        """What enrolments are tied to. Without a label it is the LDA, which adaptation and recalibration keep."""
        if self.label or self._is_cosine:
            return self.label or COSINE
        return hashlib.sha256(self.verifiers["any"].backends["lda"].preprocessing.projection.tobytes()).hexdigest()[:16]

    @property
    def ids(self) -> list[str]:
        """Its id, and the one without its companions. It can score enrolments that have either."""
        return [self.id, *([self._manifest.own_id] if self._manifest and self.companions else [])]

    def choose_gender(self, asked: str) -> str:
        """Return the gender of the models that serve a target of the gender that is `asked`."""
        if "any" not in self.genders and asked not in self.genders:
            raise InputError(
                f"{self.path} is gender-dependent: give the target's gender, {' or '.join(self.genders)}, "
                'as in --gender f or, in Python, gender="f"'
            )
        return "any" if "any" in self.genders else asked

    def folder(self, gender: str) -> Path:
        """Return where the back ends of one gender are."""
        return self.path / gender if self._manifest else self.path

    @cached_property
    def verifiers(self) -> Mapping[str, Verifier]:
        """The back ends, by gender. A neural or imported system may have none."""
        optional = self._is_cosine or (self._manifest is not None and self._manifest.extractor != "ivector")
        own = {
            gender: UNTRAINED if optional and not journal.exists(folder / CALIBRATION) else load_verifier(folder)
            for gender in self.genders
            for folder in [self.folder(gender)]
        }
        others = [each.verifiers["any"] for each in self.companions]
        return {gender: Fused.of(each, *others) for gender, each in own.items()} if others else own

    @cached_property
    def views_id(self) -> str:
        """What changes with the verifiers' views. The id does not, when back ends are adapted."""
        own = (file_digest(self.folder(gender) / "plda.backend") for gender in self.genders)
        return digest(each.encode() for each in (*own, *(other.views_id for other in self.companions)))[:16]

    @cached_property
    def diarizer(self) -> Diarizer:
        own = self._loader("diarizer", kinds.DIARIZERS)(self.path)
        partner = self.companions[0].diarizer if self.companions else None
        if isinstance(own, NeuralDiarizer) and isinstance(partner, IvectorDiarizer):
            return replace(own, partner=partner)
        return own

    @property
    def diarizer_files(self) -> list[Path]:
        """The models that decide a call's turns. The id covers those that decide its vectors."""
        others = [file for each in self.companions for file in each.diarizer_files]
        return sorted((self.path / "diarizer").glob("final.*")) + others

    @cached_property
    def extractors(self) -> Mapping[str, Extractor]:
        own = {gender: self._loader("extractor", kinds.EXTRACTORS)(self.path, gender) for gender in self.genders}
        others = [each.extractors["any"] for each in self.companions]
        return {gender: JointExtractor([each, *others]) for gender, each in own.items()} if others else own

    @property
    def extractor(self) -> Extractor:
        """The one for a call whose target is not known. It gives the vectors of every gender, end to end."""
        first, *others = self.extractors.values()
        return JointExtractor([first, *others]) if others else first

    @property
    def rate(self) -> int:
        """The sample rate that serves all its parts."""
        return max(self.diarizer.rate, self.extractor.rate)

    @property
    def memory(self) -> str:
        """What a job that analyses calls needs, as launchers take it."""
        return f"{(_DIARIZER_BYTES + self.extractor.memory) >> 20}M"

    def read_sides(self, folder: Path, gender: str, with_turns: bool = False) -> SidesDir:
        """Read one gender's vectors from a sides directory, refusing one that another extractor made."""
        self.require_label(folder)
        return read_sides(folder, [gender], self.verifiers[gender].dim, with_turns)

    def require_label(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder}: no such directory")
        if (found := read_label(folder)) != self.label:
            theirs, ours = (label or "no system_id" for label in (found, self.label))
            raise InputError(f"{folder}: made with another system ({theirs}) than {self.path} ({ours})")

    def _loader(self, part: str, known: Mapping[str, T]) -> T:
        if not self._manifest:
            raise InputError(f"{self.path}: has no extractor, and so takes vectors but not audio")
        if (kind := getattr(self._manifest, part)) not in known:
            raise InputError(f"{self.path}: its {part} is of the kind '{kind}', which needs a newer twowire")
        return known[kind]
