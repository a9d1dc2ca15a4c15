"""Writing a model as a checkpoint."""

from hashlib import sha256
from pathlib import Path
from typing import cast

import orjson
import safetensors.torch
import torch
from torch import nn

from pipeline.classifying.checkpoint import EXAMPLES, FORMAT, MANIFEST, Manifest
from pipeline.classifying.compact import CompactEmbedding
from pipeline.classifying.encoded import FrozenEmbedding
from pipeline.classifying.model import Model, own_tensors
from pipeline.runtime.updates import packed
from pipeline.training.card import model_card


def _packed(module: nn.Module) -> bytes:
    # Pretrained layers move so little in training that half precision would round the change away.
    return safetensors.torch.save(
        {
            name: tensor.detach().to("cpu", torch.float32 if ".encoder." in name else torch.float16)
            for name, tensor in own_tensors(module).items()
        }
    )


def save_model(model: Model, folder: Path) -> None:
    """The manifest goes last, so a folder that was left half written is refused."""
    members = {"ngrams": model.ngrams, **model.networks}
    files = {f"{name}.safetensors": _packed(member) for name, member in members.items()} | {
        "vocabulary.json": orjson.dumps(cast(CompactEmbedding, model.compact.embedding).vocabulary),
        "rehearsal.json": EXAMPLES.dump_json(model.rehearsal, exclude_defaults=True),
    }
    if model.encoded and model.plan.tuning:
        update = cast(FrozenEmbedding, model.encoded.embedding).update
        files["update.safetensors"] = packed(update)
    manifest = Manifest(
        format=FORMAT,
        plan=model.plan,
        domains=model.domains,
        compact_blend=model.compact_blend,
        encoded_blend=model.encoded_blend,
        history=model.history,
        sha256={name: sha256(content).hexdigest() for name, content in files.items()},
        heads=model.heads,
    )
    model.version = Manifest.model_validate_json(manifest.model_dump_json()).version
    files |= {
        "README.md": model_card(model).encode(),
        MANIFEST: manifest.model_dump_json(indent=2).encode() + b"\n",
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
