"""A checkpoint as a classifier on ONNX Runtime and NumPy."""

from pipeline.classifying.checkpoint import Checkpoint
from pipeline.classifying.classifier import Classifier
from pipeline.classifying.ngrams import BUCKETS, StoredNgrams
from pipeline.classifying.onnx_model.graph import Shapes, tad_shapes
from pipeline.classifying.onnx_model.network import OnnxTad
from pipeline.classifying.readers import EncoderReader, Vocabulary


def load_onnx_model(
    checkpoint: Checkpoint, compact_only: bool = False, threads: int | None = None
) -> Classifier[StoredNgrams, OnnxTad]:
    manifest, plan = checkpoint.manifest, checkpoint.plan(compact_only)
    heads, width = manifest.heads, plan.architecture.width

    def network(member: str, embedding: Vocabulary | EncoderReader, own: Shapes) -> OnnxTad:
        shapes = tad_shapes(plan.architecture, len(manifest.domains), heads)
        shapes |= {f"embedding.{name}": shape for name, shape in own.items()}
        return OnnxTad(embedding, checkpoint.arrays(member, shapes), plan.architecture, heads)

    tokens = checkpoint.vocabulary()
    compact, encoded = network("compact", Vocabulary(tokens), {"vectors": (len(tokens), width)}), None
    if plan.encoder:
        probe = checkpoint.probe()
        encoded = network(
            "encoded",
            EncoderReader(plan.encoder, probe, checkpoint.update(), threads),
            {"probe": probe.shape, "projection.weight": (width, len(probe)), "projection.bias": (width,)},
        )
    ngrams = checkpoint.arrays("ngrams", {"weights": (BUCKETS, heads.label_outputs + heads.harm_outputs)})
    return Classifier(
        plan,
        list(manifest.domains),
        StoredNgrams(heads, ngrams["weights"]),
        compact,
        encoded,
        manifest.compact_blend,
        manifest.encoded_blend,
        history=list(manifest.history),
        version=manifest.version,
    )
