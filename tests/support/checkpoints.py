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


def point(link: Path, folder: Path) -> Path:
    """As `ln -sfn` does."""
    link.unlink(missing_ok=True)
    link.symlink_to(folder)
    return link


def stamp(folder: Path) -> str:
    """What a verdict of this checkpoint has in `versions.checkpoint`."""
    manifest = Checkpoint(folder).manifest
    return f"{manifest.plan.language}={manifest.version}"
