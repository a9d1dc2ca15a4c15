"""Checkpoints whose labels are known whatever the shipped weights say, and putting one in a model's place."""

import json
import shutil
from pathlib import Path

from pipeline.classifying.checkpoint import MANIFEST, SHIPPED, Checkpoint


def always(label: str, folder: Path) -> Path:
    """The shipped Chinese model, with biases that drown its members."""
    shutil.copytree(SHIPPED["zh"], folder)
    manifest = json.loads((folder / MANIFEST).read_bytes())
    for name, members in ("compact_blend", 2), ("encoded_blend", 3):
        manifest[name]["toxic"] = [0] * members + [-20 if label == "normal" else 20]
        manifest[name]["hate"] = [0] * members + [20 if label == "hate" else -20]
    (folder / MANIFEST).write_text(json.dumps(manifest))
    return folder


def tuned_checkpoint(folder: Path) -> Checkpoint:
    """A small random Chinese model with all that a recipe can add: harms, a low-rank update and sounds."""
    import torch

    from pipeline.classifying.compact import CompactEmbedding
    from pipeline.classifying.encoded import encoder_embedding
    from pipeline.classifying.model import Model
    from pipeline.classifying.network import Tad
    from pipeline.classifying.options import DEFAULT_ENCODERS, Architecture, Plan, Tuning
    from pipeline.classifying.questions import Heads
    from pipeline.classifying.trainable_ngrams import Ngrams
    from pipeline.training.saving import save_model
    from pipeline.training.tuning import tuning

    torch.manual_seed(0)
    heads, architecture, options = Heads(harms=True), Architecture(width=8), Tuning(rank=2, sounds=True)
    choice = DEFAULT_ENCODERS["zh"].model_copy(update={"layers": 1})
    embedding = encoder_embedding(choice, architecture.width)
    with tuning(embedding, options):
        for name, tensor in embedding.named_parameters():
            if name.endswith(".up.weight"):
                torch.nn.init.normal_(tensor, std=0.1)
    compact, encoded = (
        Tad(each, 2, architecture, heads) for each in (CompactEmbedding(["", "你"], 8), embedding)
    )
    plan = Plan(language="zh", architecture=architecture, encoder=choice, tuning=options, unsure=(0, 1))
    save_model(Model(plan, ["general", "race"], Ngrams(heads), compact, encoded), folder)
    return Checkpoint(folder)


def point(link: Path, folder: Path) -> Path:
    """As `ln -sfn` does."""
    link.unlink(missing_ok=True)
    link.symlink_to(folder)
    return link


def stamp(folder: Path) -> str:
    """What a verdict of this checkpoint has in `versions.checkpoint`."""
    manifest = Checkpoint(folder).manifest
    return f"{manifest.plan.language}={manifest.version}"
