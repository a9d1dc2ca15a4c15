"""The n-gram model's weights as a torch buffer, which training changes in place."""

import torch
from torch import Tensor, nn

from pipeline.classifying.ngrams import BUCKETS, NgramTable
from pipeline.classifying.questions import Heads


class Ngrams(nn.Module, NgramTable):
    def __init__(self, heads: Heads) -> None:
        super().__init__()
        self.heads = heads
        self.weights = nn.Buffer(torch.zeros(BUCKETS, heads.label_outputs + heads.harm_outputs))

    def split(self, outputs: Tensor) -> tuple[Tensor, Tensor]:
        """The labels' log probabilities and the harms' log odds."""
        labels, harms = outputs.split([self.heads.label_outputs, self.heads.harm_outputs], 1)
        return self.heads.label_log_probs(labels), harms
