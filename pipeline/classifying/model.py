"""A classifier whose members are torch modules: for training, and for serving on a GPU."""

from typing import TYPE_CHECKING

import torch
from torch import nn

from pipeline.classifying.classifier import Classifier
from pipeline.classifying.compact import CompactEmbedding
from pipeline.classifying.encoded import encoder_embedding
from pipeline.classifying.network import Tad
from pipeline.classifying.trainable_ngrams import Ngrams

if TYPE_CHECKING:
    from pipeline.classifying.checkpoint import Checkpoint


class Model(Classifier[Ngrams, Tad]):
    pass


def own_tensors(module: nn.Module) -> dict[str, torch.Tensor]:
    """All but the encoder's frozen weights."""
    tensors = module.state_dict(keep_vars=True)
    return {name: each for name, each in tensors.items() if each.requires_grad or ".encoder." not in name}


def load_model(
    checkpoint: "Checkpoint", device: torch.device, compact_only: bool, threads: int | None
) -> Model:
    manifest, plan = checkpoint.manifest, checkpoint.plan(compact_only)
    domains, width = len(manifest.domains), plan.architecture.width
    compact = Tad(
        CompactEmbedding(checkpoint.vocabulary(), width), domains, plan.architecture, manifest.heads
    )
    encoded = None
    if plan.encoder:
        embedding = encoder_embedding(plan.encoder, width, len(checkpoint.probe()), threads)
        embedding.update = checkpoint.update()
        encoded = Tad(embedding, domains, plan.architecture, manifest.heads)
    model = Model(
        plan,
        list(manifest.domains),
        Ngrams(manifest.heads),
        compact,
        encoded,
        manifest.compact_blend,
        manifest.encoded_blend,
        checkpoint.rehearsal(),
        list(manifest.history),
        manifest.version,
    )
    members: dict[str, nn.Module] = {"ngrams": model.ngrams, **model.networks}
    for member, module in members.items():
        shapes = {name: tuple(tensor.shape) for name, tensor in own_tensors(module).items()}
        arrays = checkpoint.arrays(member, shapes)
        module.load_state_dict({name: torch.tensor(each) for name, each in arrays.items()}, strict=False)
        module.eval()
    for network in model.networks.values():
        network.to(device)
    return model
