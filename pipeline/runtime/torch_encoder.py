"""An encoder in torch: on a GPU, for training, and as the source of the ONNX graphs."""

from typing import Any

import torch
from transformers import AutoModel, AutoModelForMaskedLM

from pipeline.runtime.batches import TokenBatcher, padded
from pipeline.runtime.devices import precision
from pipeline.runtime.encoder import Encoder, Rows
from pipeline.runtime.hub import load_pretrained
from pipeline.runtime.updates import Update


@torch.no_grad()
def apply_update(body: torch.nn.Module, update: Update) -> None:
    tensors = {name: torch.tensor(array).float() for name, array in update.items()}
    for layer in {name.rpartition(".")[0] for name in tensors}:
        down, rows = tensors[f"{layer}.down"], tensors.get(f"{layer}.rows")
        change = tensors[f"{layer}.up"] @ down if rows is None else down[rows.long()]
        body.get_parameter(f"{layer}.weight").add_(change)


def load_body(name: str, layers: int | None, update: Update | None = None) -> torch.nn.Module:
    depth = {} if layers is None else {"num_hidden_layers": layers}
    body = load_pretrained(AutoModel, name, dtype=torch.float32, **depth).eval()
    apply_update(body, update or {})
    return body


class VocabularyHead(torch.nn.Module):
    """A masked model's head alone, so that it runs at masked positions only, whatever ran the body."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.model = load_pretrained(AutoModelForMaskedLM, name, num_hidden_layers=0, dtype=torch.float32)
        self.eval()

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        def substitute(_body: Any, _inputs: Any, output: Any) -> None:
            output.last_hidden_state = states[None]

        with self.model.base_model.register_forward_hook(substitute):
            any_token = torch.ones(1, 1, dtype=torch.long, device=states.device)
            return self.model(input_ids=any_token).logits[0].log_softmax(-1)


class TorchEncoder(Encoder):
    def __init__(
        self, name: str, model: torch.nn.Module, device: torch.device, update: Update | None = None
    ) -> None:
        super().__init__(name, str(device), update)
        self.batcher = TokenBatcher.for_gpu() if device.type == "cuda" else TokenBatcher(1_024)
        self._model = model.to(device, precision(device))

    def _empty(self, tokens: int) -> torch.Tensor:
        return torch.empty(tokens, self.width, device=self.device)

    @torch.no_grad()
    def _forward(self, rows: Rows) -> torch.Tensor:
        width = min(self.batcher.width(len(rows[0])), self.max_tokens)
        ids, mask = (torch.from_numpy(each).to(self.device) for each in padded(rows, width))
        ragged = len(rows[-1]) != width  # with no mask, attention takes the fused kernel
        return self._model(input_ids=ids, attention_mask=mask if ragged else None).last_hidden_state.float()

    def load_head(self) -> None:
        self._head = VocabularyHead(self.name).to(self.device)

    @torch.no_grad()
    def log_probs(self, states: torch.Tensor, lines: list[int], tokens: list[int]) -> list[float]:
        return self._head(states)[lines, tokens].tolist()
