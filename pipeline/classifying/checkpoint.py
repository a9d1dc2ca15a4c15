"""A model as a folder: a manifest, safetensors weights, a vocabulary, rows to rehearse and a model card."""

from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import orjson
import safetensors.numpy
from pydantic import TypeAdapter, ValidationError, model_validator
from safetensors import SafetensorError

from pipeline.classifying.blend import Blend
from pipeline.classifying.examples import Example
from pipeline.classifying.options import Plan, Strict
from pipeline.classifying.questions import Heads
from pipeline.errors import DecloakError
from pipeline.versions import fingerprint

if TYPE_CHECKING:
    import torch

    from pipeline.classifying.model import Model

FORMAT = 2
READABLE_FORMATS = 1, 2
MANIFEST = "checkpoint.json"
FILES = (  # all that a checkpoint may be loaded from
    *(MANIFEST, "vocabulary.json", "rehearsal.json"),
    *(f"{member}.safetensors" for member in ("ngrams", "compact", "encoded", "update")),
)
SHIPPED = {language: Path(__file__).parent / "shipped" / language for language in ("zh", "en")}

EXAMPLES = TypeAdapter(list[Example])


class Manifest(Strict):
    format: int
    plan: Plan
    domains: list[str]
    compact_blend: Blend
    encoded_blend: Blend
    history: list[str]
    sha256: dict[str, str]
    heads: Heads = Heads(softmax=True)  # as format 1, which does not name them, has them

    @model_validator(mode="after")
    def _blends_fit_the_members(self) -> Self:
        for blend, members in (self.compact_blend, 2), (self.encoded_blend, 3):
            if {len(blend.toxic), len(blend.hate)} != {members + 1}:
                raise ValueError("a blend needs a weight for each member, and a bias")
        return self

    @property
    def version(self) -> str:
        """Of what the file holds, so that a field added in a later format leaves it be."""
        return fingerprint(self.model_dump_json(exclude={"history"}, exclude_unset=True))


class Checkpoint:
    """Opening one checks every file. `load` builds the networks in torch."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            fields = orjson.loads(self._bytes(MANIFEST))
            if isinstance(fields, dict) and fields.get("format") not in READABLE_FORMATS:
                raise self._refusal(
                    MANIFEST, f"is in format {fields.get('format')!r}; this release reads up to {FORMAT}"
                )
            self.manifest = Manifest.model_validate(fields)
        except (orjson.JSONDecodeError, ValidationError):
            raise self._refusal(MANIFEST, "is damaged") from None
        for name in self.manifest.sha256:
            self._checked(name)

    def _refusal(self, name: str, fault: str) -> DecloakError:
        return DecloakError(
            f"{self.folder / name} {fault}. Give a whole folder from `decloak train` or `adapt`."
        )

    def _bytes(self, name: str) -> bytes:
        try:
            return (self.folder / name).read_bytes()
        except OSError as error:
            raise self._refusal(name, f"cannot be read ({error.strerror})") from None

    def _checked(self, name: str) -> bytes:
        content = self._bytes(name)
        if sha256(content).hexdigest() != self.manifest.sha256.get(name):
            raise self._refusal(name, "is damaged, or belongs to another checkpoint")
        return content

    def arrays(self, member: str, shapes: dict[str, tuple[int, ...]] | None = None) -> dict[str, np.ndarray]:
        name = f"{member}.safetensors"
        try:
            arrays = safetensors.numpy.load(self._checked(name))
        except (SafetensorError, KeyError):  # the latter for a type that NumPy lacks
            raise self._refusal(name, "is damaged") from None
        if shapes is not None and shapes != {each: array.shape for each, array in arrays.items()}:
            raise self._refusal(name, f"does not fit the network that {MANIFEST} describes")
        return arrays

    def plan(self, compact_only: bool) -> Plan:
        plan = self.manifest.plan
        if plan.encoder and not compact_only:
            return plan
        return plan.model_copy(update={"encoder": None, "tuning": None})

    def vocabulary(self) -> list[str]:
        return orjson.loads(self._checked("vocabulary.json"))

    def rehearsal(self) -> list[Example]:
        return EXAMPLES.validate_json(self._checked("rehearsal.json"))

    def probe(self) -> np.ndarray:
        return self.arrays("encoded")["embedding.probe"]

    def update(self) -> dict[str, np.ndarray]:
        return self.arrays("update") if self.manifest.plan.tuning else {}

    def load(
        self, device: "torch.device", *, compact_only: bool = False, threads: int | None = None
    ) -> "Model":
        from pipeline.classifying.model import load_model

        return load_model(self, device, compact_only, threads)
