"""The prediction network (Tad §5)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pipeline.classifying.descriptors import DomainDescriptors, domain_specific_representation
from pipeline.classifying.inputs import NetworkInput, stack
from pipeline.classifying.options import Architecture
from pipeline.classifying.passages import KINDS, MAX_SEVERITY, Passage
from pipeline.classifying.questions import FIRST_HARM, Heads, answers_of
from pipeline.runtime.batches import TokenBatcher

MARK_DROPOUT = 0.15  # no lexicon is complete, so the network must also manage without
ON_A_CPU = TokenBatcher(4_096, padding=256)


class Embedding(nn.Module):
    """The paper's embedding layer: turns rows into (rows, tokens, width)."""

    def row(self, passage: Passage) -> NetworkInput:
        raise NotImplementedError


class Output(NamedTuple):
    labels: Tensor  # log probabilities
    harms: Tensor  # log odds
    domains: Tensor  # log probabilities
    attention: Tensor  # (rows, tokens)
    in_lexicon: Tensor  # z, as (rows, tokens)
    representation: Tensor  # what the weighting network reads


class BiLSTM(nn.Module):
    """Reverses each row within its own length: padding changes nothing, and packing is slow on a CPU."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(width, width // 2, batch_first=True)
        self.back = nn.LSTM(width, width // 2, batch_first=True)

    def forward(self, tokens: Tensor, real: Tensor) -> Tensor:
        rows, length = real.shape
        places = torch.arange(length, device=real.device)
        mirror = (real.sum(1, keepdim=True) - 1 - places) % length
        order = (mirror + torch.arange(rows, device=real.device)[:, None] * length).flatten()

        def reverse(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, order).unflatten(0, (rows, length))

        return torch.cat([self.ahead(tokens)[0], reverse(self.back(reverse(tokens))[0])], -1)


def ensemble(outputs: Tensor, domains: Tensor) -> Tensor:
    """The domains' outputs, averaged by how likely the comment is to come from each. All are logarithms."""
    return (outputs + domains[..., None]).logsumexp(1)


class Tad(nn.Module):
    def __init__(self, embedding: Embedding, domains: int, architecture: Architecture, heads: Heads) -> None:
        super().__init__()
        width = architecture.width
        self.architecture = architecture
        self.heads = heads
        self.batcher: TokenBatcher | None = None  # the device's own, if unset
        self.embedding = embedding
        self.kinds = nn.Embedding.from_pretrained(torch.zeros(len(KINDS), width), False, 0)
        self.severities = nn.Embedding.from_pretrained(torch.zeros(MAX_SEVERITY + 1, width), False, 0)
        self.lstm = BiLSTM(width) if architecture.lstm else None
        # Without descriptors, one query for all domains leaves plain attention.
        queries = domains if architecture.descriptors else 1
        self.descriptors = DomainDescriptors(queries, width, architecture.self_attention)
        self.dropout = nn.Dropout(architecture.dropout)
        self.hidden = nn.Linear(2 * width, width)
        self.output = nn.Linear(width, heads.label_outputs)
        # A domain's output is the shared one plus its own difference, so a small domain starts well.
        self.domain_outputs = nn.Parameter(torch.zeros(domains, width, heads.label_outputs))
        self.domain_predictor = nn.Linear(width, domains)
        self.harm_output = nn.Linear(2 * width, heads.harm_outputs) if heads.harms else None

    def forward(self, rows: Sequence[NetworkInput]) -> Output:
        device = self.output.weight.device
        real = stack([np.ones(len(row.ids), bool) for row in rows], device)
        marks = stack([row.marks for row in rows], device)
        hidden = self._hidden_states(rows, marks, real)
        context = hidden.masked_fill(~real[..., None], -torch.inf).max(1).values
        attention = self.descriptors.additive_attention(hidden, real)
        specific = domain_specific_representation(attention, hidden)

        joined = torch.cat([specific, context[:, None].expand_as(specific)], -1)
        features = self.hidden(self.dropout(joined)).tanh()
        if self.architecture.ensemble:
            domains = self.domain_predictor(context).log_softmax(-1)
            outputs = self.output(features) + (features[..., None] * self.domain_outputs).sum(2)
            labels = ensemble(self.heads.label_log_probs(outputs), domains.detach())
        else:
            domains = self.domain_predictor(context.detach()).log_softmax(-1)
            labels = self.heads.label_log_probs(self.output(features.mean(1)))
        salience = (attention * domains.detach().exp()[..., None]).sum(1)
        representation = joined.mean(1)
        harms = self.harm_output(representation) if self.harm_output else representation[:, :0]
        return Output(labels, harms, domains, salience, marks[..., 1] > 0, representation)

    def _hidden_states(self, rows: Sequence[NetworkInput], marks: Tensor, real: Tensor) -> Tensor:
        tokens = self.embedding(rows)
        if self.training:  # whole features, which is far cheaper on a CPU than one draw a token
            tokens = tokens * self.dropout(torch.ones_like(tokens[:, :1]))
        if self.architecture.marks:
            if self.training:
                marks = marks * (torch.rand(len(rows), 1, 1, device=marks.device) > MARK_DROPOUT)
            # Scaled so that so few vectors, which start at zero, can catch up with the tokens'.
            tokens = tokens + 4 * (self.kinds(marks[..., 0]) + self.severities(marks[..., 1]))
        return self.lstm(tokens, real) if self.lstm else tokens

    @torch.inference_mode()
    def predict(self, rows: Sequence[NetworkInput]) -> tuple[np.ndarray, np.ndarray]:
        """The answers to the questions, and the domains' log probabilities."""
        answers = np.zeros((len(rows), FIRST_HARM + self.heads.harm_outputs))
        domains = np.zeros((len(rows), len(self.domain_outputs)))

        def forward(batch: list[int]) -> None:
            output = self([rows[number] for number in batch])
            answers[batch] = answers_of(output.labels.double(), output.harms.double()).cpu().numpy()
            domains[batch] = output.domains.cpu().numpy()

        own = TokenBatcher.for_gpu() if self.domain_outputs.is_cuda else ON_A_CPU
        (self.batcher or own).run([len(row.ids) for row in rows], forward)
        return answers, domains

    @torch.inference_mode()
    def attention(self, row: NetworkInput) -> list[float]:
        return self([row]).attention[0].tolist()

    def add_domain(self) -> None:
        """The new domain starts as the average of the others."""
        grown = [(self, "domain_outputs"), (self.domain_predictor, "weight"), (self.domain_predictor, "bias")]
        for module, name in grown + [(self.descriptors, "M")] * self.architecture.descriptors:
            old = getattr(module, name).detach()
            setattr(module, name, nn.Parameter(torch.cat([old, old.mean(0, keepdim=True)])))
