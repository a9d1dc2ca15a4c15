"""What a member of the classifier is asked. Each answer is a log odds.

Is the comment toxic? If so, is it hate, and does it do each harm? Asking these apart lets a row that
answers only the first leave the others alone.
"""

from typing import TYPE_CHECKING

from pipeline.classifying.options import Strict
from pipeline.records import HARMS, LABELS

if TYPE_CHECKING:  # serving reads the heads without torch
    from torch import Tensor

TOXIC, HATE, FIRST_HARM = range(3)  # the columns of a member's answers


class Heads(Strict):
    """A model's outputs."""

    softmax: bool = False  # one output a label, as in checkpoints of format 1; otherwise one a question
    harms: bool = False

    @property
    def label_outputs(self) -> int:
        return len(LABELS) if self.softmax else FIRST_HARM

    @property
    def harm_outputs(self) -> int:
        return len(HARMS) * self.harms

    def label_log_probs(self, outputs: "Tensor") -> "Tensor":
        return outputs.log_softmax(-1) if self.softmax else log_probs_of(outputs)


def log_probs_of(answers: "Tensor") -> "Tensor":
    """The labels' log probabilities."""
    import torch
    from torch.nn.functional import logsigmoid

    toxic, hate = answers[..., TOXIC], answers[..., HATE]
    return torch.stack(
        [logsigmoid(-toxic), logsigmoid(toxic) + logsigmoid(-hate), logsigmoid(toxic) + logsigmoid(hate)], -1
    )


def answers_of(labels: "Tensor", harms: "Tensor") -> "Tensor":
    """From the labels' log probabilities and the harms' log odds."""
    import torch

    normal, offensive, hate = labels.split(1, -1)
    return torch.cat([torch.logaddexp(offensive, hate) - normal, hate - offensive, harms], -1)
