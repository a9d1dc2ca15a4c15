"""The shipped models on encoders of the right shapes but random weights, which cost the same to run."""

from pathlib import Path
from string import ascii_lowercase
from typing import cast

import torch
from transformers import BertConfig, BertForMaskedLM, BertTokenizer

from pipeline.classifying.checkpoint import SHIPPED, Checkpoint
from pipeline.classifying.encoded import FrozenEmbedding
from pipeline.settings import PipelineSettings
from pipeline.text import vocabulary
from pipeline.text.language import EVERYDAY_HAN
from pipeline.training.saving import save_model

SHAPES = {  # of bert-base-chinese and all-MiniLM-L6-v2
    "zh": BertConfig(vocab_size=21_128),
    "en": BertConfig(hidden_size=384, intermediate_size=1536, num_hidden_layers=6),
}
ENGLISH_WORDS = 15_000


def _random_encoder(config: BertConfig, folder: Path) -> str:
    pieces = [*ascii_lowercase, *(f"##{letter}" for letter in ascii_lowercase)]
    words = list(vocabulary.english())[:ENGLISH_WORDS]
    tokens = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *EVERYDAY_HAN, *pieces, *words])
    BertTokenizer(vocab={token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    BertForMaskedLM(config).save_pretrained(folder)
    return str(folder)


def with_random_encoders(settings: PipelineSettings, folder: Path) -> PipelineSettings:
    """The compact members stay as shipped, so the encoders are asked about the same comments."""
    torch.manual_seed(0)  # the same weights find their graphs in the cache
    names = {each: _random_encoder(config, folder / f"{each}-encoder") for each, config in SHAPES.items()}
    for language, name in names.items():
        model = Checkpoint(SHIPPED[language]).load(torch.device("cpu"))
        embedding = cast(FrozenEmbedding, model.networks["encoded"].embedding)
        embedding.choice = embedding.choice.model_copy(update={"name": name})
        embedding.reload()
        model.plan = model.plan.model_copy(update={"encoder": embedding.choice})
        save_model(model, folder / language)
    return settings.model_copy(update={"lm": [names["zh"]], "model": [folder / each for each in names]})
