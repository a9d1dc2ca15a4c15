"""Loading Hugging Face models: from the cache first, at a fixed revision, with errors that say what to do."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pipeline.errors import DecloakError
from pipeline.versions import fingerprint

PINNED = {
    "google-bert/bert-base-chinese": "8f23c25b06e129b6c986331a13d8d025a92cf0ea",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/all-MiniLM-L12-v2": "a50ef00143b4d5391434df20ae11632588ac25be",
}
CONFIG = "config.json"
VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")


def load_pretrained(auto_class: Any, name: str, **options: Any) -> Any:
    """`auto_class.from_pretrained`, with safetensors only. The hub is asked only for what the cache lacks."""
    from transformers.utils import logging

    logging.set_verbosity_error()  # unused heads and layers are left out on purpose
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    if auto_class.__name__.startswith("AutoModel"):
        options["use_safetensors"] = True
    with _explaining(name):
        if Path(name).is_dir():
            return auto_class.from_pretrained(name, **options)
        snapshot = _snapshot(name)
        # Given no vocabulary, transformers makes an empty tokenizer and says nothing.
        if auto_class.__name__ != "AutoTokenizer" or any(any(snapshot.glob(each)) for each in VOCABULARIES):
            with suppress(OSError):
                return auto_class.from_pretrained(snapshot, **options)
        _reach_hub(name, snapshot.name)
        # Asked for "main", transformers has the hub convert a model that lacks safetensors.
        return auto_class.from_pretrained(name, revision=snapshot.name, **options)


def model_revision(name: str) -> str:
    """Changes when the weights do: a hub model's commit, or a hash of a folder's content."""
    if Path(name).is_dir():
        return fingerprint(*map(_digest, sorted(Path(name).glob("*.safetensors"))))
    with _explaining(name):
        return PINNED.get(name) or _snapshot(name).name


def model_version(name: str, precision: str) -> str:
    """What a verdict says of a model. Another precision can give another label."""
    return f"{model_revision(name)[:8]}-{precision}"


def _snapshot(name: str) -> Path:
    """The model's folder in the cache. One that is not pinned stays at the commit that was first fetched."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    revision = PINNED.get(name)
    config = try_to_load_from_cache(name, CONFIG, revision=revision)
    if not isinstance(config, str):
        _reach_hub(name, revision)
        config = hf_hub_download(name, CONFIG, revision=revision)
    return Path(config).parent


def _reach_hub(name: str, revision: str | None) -> None:
    """One request with no retries, since a download would keep trying a firewall for minutes."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url

    get_hf_file_metadata(hf_hub_url(name, CONFIG, revision=revision), timeout=constants.HF_HUB_ETAG_TIMEOUT)


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub's client passes on whatever its HTTP library raises
        cause = f"{type(error).__name__}: {error}".partition("\n")[0]
        raise DecloakError(
            f"Cannot load the model {name}: check the name and the connection to huggingface.co or "
            "HF_ENDPOINT, fill the cache with `decloak download`, or use --profile fast, which downloads "
            f"nothing. ({cause})"
        ) from error


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
