"""A model as a folder: a manifest, safetensors weights, a vocabulary, rows to rehearse and a model card."""

from hashlib import sha256
from pathlib import Path
from typing import Self

import orjson
import safetensors.torch
import torch
from pydantic import TypeAdapter, ValidationError, model_validator
from safetensors import SafetensorError
from torch import nn

from pipeline.classifying.blend import Blend
from pipeline.classifying.compact import CompactEmbedding
from pipeline.classifying.encoded import encoder_embedding
from pipeline.classifying.examples import Example
from pipeline.classifying.model import Model
from pipeline.classifying.network import Tad
from pipeline.classifying.ngrams import Ngrams
from pipeline.classifying.options import Plan, Strict
from pipeline.classifying.questions import Heads
from pipeline.errors import DecloakError
from pipeline.versions import fingerprint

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


def own_tensors(module: nn.Module) -> dict[str, torch.Tensor]:
    """All but the encoder's frozen weights."""
    tensors = module.state_dict(keep_vars=True)
    return {name: each for name, each in tensors.items() if each.requires_grad or ".encoder." not in name}


class Checkpoint:
    """Opening one checks every file. `load` builds the networks."""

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

    def _tensors(self, member: str) -> dict[str, torch.Tensor]:
        try:
            return safetensors.torch.load(self._checked(f"{member}.safetensors"))
        except SafetensorError:
            raise self._refusal(f"{member}.safetensors", "is damaged") from None

    def _fill(self, member: str, module: nn.Module) -> None:
        tensors = self._tensors(member)
        shapes = [
            {name: tensor.shape for name, tensor in each.items()} for each in (tensors, own_tensors(module))
        ]
        if shapes[0] != shapes[1]:
            raise self._refusal(
                f"{member}.safetensors", f"does not fit the network that {MANIFEST} describes"
            )
        module.load_state_dict(tensors, strict=False)
        module.eval()

    def load(self, device: torch.device, *, compact_only: bool = False, threads: int | None = None) -> Model:
        manifest, plan = self.manifest, self.manifest.plan
        domains, width = len(manifest.domains), plan.architecture.width
        vocabulary = orjson.loads(self._checked("vocabulary.json"))
        compact, encoded = (
            Tad(CompactEmbedding(vocabulary, width), domains, plan.architecture, manifest.heads),
            None,
        )
        if plan.encoder and not compact_only:
            states = len(self._tensors("encoded")["embedding.probe"])
            embedding = encoder_embedding(plan.encoder, width, states, threads)
            embedding.update = self._tensors("update") if plan.tuning else {}
            encoded = Tad(embedding, domains, plan.architecture, manifest.heads)
        model = Model(
            plan if encoded else plan.model_copy(update={"encoder": None, "tuning": None}),
            list(manifest.domains),
            Ngrams(manifest.heads),
            compact,
            encoded,
            manifest.compact_blend,
            manifest.encoded_blend,
            EXAMPLES.validate_json(self._checked("rehearsal.json")),
            list(manifest.history),
            manifest.version,
        )
        self._fill("ngrams", model.ngrams)
        for member, network in model.networks.items():
            self._fill(member, network.to(device))
        return model
