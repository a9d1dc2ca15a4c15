"""From passages to a network's rows, through a vocabulary or an encoder's tokenizer."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import islice, pairwise, repeat
from typing import TYPE_CHECKING

import numpy as np
import regex

from pipeline.classifying.inputs import NetworkInput
from pipeline.classifying.options import EncoderChoice
from pipeline.classifying.passages import Passage
from pipeline.classifying.tokens import TokenBatch
from pipeline.errors import DecloakError
from pipeline.runtime import load_encoder

if TYPE_CHECKING:
    from pipeline.runtime.encoder import Encoder
    from pipeline.runtime.updates import Update

UNKNOWN = 0
PROBE = "the same encoder, 同一个模型"
PROBE_LIKENESS = 0.9  # int8, half and full precision agree far better than this, and other weights far worse
MOST_NAMED = 6

_EMOJI = regex.compile(r"\p{Extended_Pictographic}")


class Vocabulary:
    def __init__(self, tokens: Sequence[str]) -> None:
        self.ids = dict(zip(tokens, range(len(tokens)), strict=True))

    def rows_of(self, batch: TokenBatch) -> list[NetworkInput]:
        keys = batch.forms + batch.sounds
        ids = np.fromiter(map(self.ids.get, keys, repeat(UNKNOWN)), np.int64, len(keys)).reshape(2, -1).T
        marks, offsets = batch.marks(), batch.offsets
        return [
            NetworkInput(ids[first:stop], marks[first:stop], offsets[first:stop])
            for first, stop in pairwise(batch.bounds)
        ]

    def row(self, passage: Passage) -> NetworkInput:
        return self.rows_of(TokenBatch([passage]))[0]

    def inputs(self, rows: list[np.ndarray]) -> list[np.ndarray]:
        return rows


def _with_emoji_named(text: str) -> list[str]:
    """What stands for each character. Only the first few kinds are named, so a flood costs no more."""
    pieces = list(text)
    for emoji in islice(dict.fromkeys(_EMOJI.findall(text)), MOST_NAMED):
        pieces[text.index(emoji)] = f" {unicodedata.name(emoji, emoji).lower()} "
    return pieces


def encoder_row(encoder: "Encoder", choice: EncoderChoice, passage: Passage) -> NetworkInput:
    pieces = _with_emoji_named(passage.text) if choice.emoji_names else passage.text
    tokens = encoder.tokenizer.encode(text := "".join(pieces))
    offsets = np.array(tokens.offsets)
    if text != passage.text:
        starts = np.cumsum([0, *map(len, pieces)])
        offsets = np.stack(
            [starts.searchsorted(offsets[:, 0], "right") - 1, starts.searchsorted(offsets[:, 1])], 1
        )
    return NetworkInput(np.array(tokens.ids, np.int64), passage.marks_on(offsets), offsets)


def probe_of(encoder: "Encoder") -> np.ndarray:
    """What the encoder makes of PROBE, by which a checkpoint knows the one that it was trained on."""
    probe = np.array(encoder.encode([encoder.tokenizer.encode(PROBE).ids]).mean(0).tolist())
    spread = probe.std(ddof=1)
    return (probe - probe.mean()).clip(-spread, spread)  # a few outliers would hide the rest


def check_probe(encoder: "Encoder", stored: np.ndarray) -> None:
    probe = probe_of(encoder)
    least = PROBE_LIKENESS * np.linalg.norm(probe) * np.linalg.norm(stored.astype(float))
    if probe.shape != stored.shape or probe @ stored < least:
        raise DecloakError(
            f"{encoder.name} is not the encoder that the checkpoint was trained on. "
            "Restore that encoder, train again, or use --profile fast."
        )


class EncoderReader:
    """A frozen encoder on the CPU, which loads when the first row needs it."""

    def __init__(
        self, choice: EncoderChoice, probe: np.ndarray, update: "Update", threads: int | None
    ) -> None:
        self._choice, self._probe, self._update, self._threads = choice, probe, update, threads

    @cached_property
    def reader(self) -> "Encoder":
        choice = self._choice
        reader = load_encoder(
            choice.name, layers=choice.layers, device="cpu", threads=self._threads, update=self._update
        )
        check_probe(reader, self._probe)
        return reader

    def row(self, passage: Passage) -> NetworkInput:
        return encoder_row(self.reader, self._choice, passage)

    def inputs(self, rows: list[np.ndarray]) -> list[np.ndarray]:
        """Each row's hidden states."""
        return np.split(self.reader.encode_whole(rows), np.cumsum([len(ids) for ids in rows[:-1]], dtype=int))
