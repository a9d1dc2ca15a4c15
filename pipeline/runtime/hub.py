"""Loading Hugging Face models, with an error that says what to do."""

import hashlib
import sys
from pathlib import Path
from typing import Any

from pipeline.errors import DecloakError
from pipeline.versions import fingerprint


def load_pretrained(auto_class: Any, name: str, **options: Any) -> Any:
    """`auto_class.from_pretrained`, with safetensors only."""
    from transformers.utils import logging

    logging.set_verbosity_error()  # unused heads and layers are left out on purpose
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    if auto_class.__name__.startswith("AutoModel"):
        options["use_safetensors"] = True
    try:
        return auto_class.from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise DecloakError(
            f"Cannot load the model {name}: check the name and the connection to huggingface.co, "
            f"or use --profile fast, which downloads nothing. ({cause})"
        ) from error


def model_version(name: str) -> str:
    """Changes when the weights do: a folder's by their content, a loaded hub model's by its commit."""
    from transformers.utils import cached_file

    if not Path(name).is_dir():
        return fingerprint(
            name, Path(str(cached_file(name, "config.json", local_files_only=True))).parent.name
        )
    return fingerprint(*map(_digest, sorted(Path(name).glob("*.safetensors"))))


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
