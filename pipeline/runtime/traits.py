"""A Hugging Face model's tokenizer and sizes, cached so that later starts need not import transformers."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from platformdirs import user_cache_path
from tokenizers import Tokenizer
from tokenizers.implementations import BertWordPieceTokenizer

from pipeline.runtime.hub import load_pretrained, model_revision
from pipeline.versions import fingerprint

FORMAT = 1
SMALL_FILES = (".json", ".txt", ".model")


class ModelTraits(NamedTuple):
    tokenizer: Tokenizer  # reads the name of a special token as plain text
    special_ids: dict[str, int]  # of "unk", "mask", "cls" and "sep"
    is_masked: bool
    width: int
    layers: int
    max_tokens: int


def _backend(tokenizer: Any) -> Tokenizer:
    if hasattr(tokenizer, "backend_tokenizer"):
        return tokenizer.backend_tokenizer
    return Tokenizer.from_str(BertWordPieceTokenizer(tokenizer.get_vocab(), lowercase=False).to_str())


def _from_transformers(name: str) -> ModelTraits:
    from transformers import MODEL_FOR_MASKED_LM_MAPPING, AutoConfig, AutoTokenizer

    config = load_pretrained(AutoConfig, name)
    tokenizer, sizes = load_pretrained(AutoTokenizer, name), config.get_text_config()
    return ModelTraits(
        _backend(tokenizer),
        {each: getattr(tokenizer, f"{each}_token_id") for each in ("unk", "mask", "cls", "sep")},
        type(config) in MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False),
        sizes.hidden_size,
        sizes.num_hidden_layers,
        min(getattr(sizes, "max_position_embeddings", 4096), tokenizer.model_max_length),
    )


def _path(name: str) -> Path:
    if Path(name).is_dir():
        files = sorted(each for each in Path(name).iterdir() if each.suffix in SMALL_FILES)
        key = fingerprint(*(each.read_bytes() for each in files))
    else:
        key = fingerprint(name, model_revision(name))
    return user_cache_path("decloak") / f"tokenizer-{key}-v{FORMAT}.json"


def _keep(traits: ModelTraits, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(f".{os.getpid()}.part")
    unfinished.write_bytes(orjson.dumps(traits._asdict() | {"tokenizer": traits.tokenizer.to_str()}))
    unfinished.replace(path)


@cache
def _traits(name: str, path: Path) -> ModelTraits:
    # `tokenizers` raises plain Exceptions. Whatever keeps us from the cache only makes the start slower.
    try:
        stored = orjson.loads(path.read_bytes())
        traits = ModelTraits(**stored | {"tokenizer": Tokenizer.from_str(stored["tokenizer"])})
    except Exception:
        traits = _from_transformers(name)
        with suppress(Exception):
            _keep(traits, path)
    traits.tokenizer.no_padding()
    traits.tokenizer.no_truncation()
    traits.tokenizer.encode_special_tokens = True
    return traits


def traits_of(name: str) -> ModelTraits:
    return _traits(name, _path(name))
