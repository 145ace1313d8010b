"""Export a 20-layer BERT with 1 GB of random weights inside the file.

Needs torch and transformers. Usage: python bench/make_large_model.py OUTPUT.onnx
"""

import io
import sys
from pathlib import Path

import torch
import transformers
from torch import Tensor, nn


class Encoder(nn.Module):
    """Gives the model plain tensors as inputs and outputs."""

    def __init__(self) -> None:
        super().__init__()
        config = transformers.BertConfig(
            vocab_size=128,
            hidden_size=1024,
            intermediate_size=4096,
            num_hidden_layers=20,
            num_attention_heads=4,
            attn_implementation="eager",
        )
        self.model = transformers.BertModel(config)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, Tensor]:
        output = self.model(input_ids=input_ids, attention_mask=attention_mask)
        return output.last_hidden_state, output.pooler_output


def main() -> None:
    names = ["input_ids", "attention_mask"]
    buffer = io.BytesIO()
    with torch.no_grad():
        torch.onnx.export(
            Encoder().eval(),
            (torch.randint(128, (2, 8)), torch.ones(2, 8, dtype=torch.long)),
            buffer,
            dynamo=False,
            opset_version=18,
            input_names=names,
            dynamic_axes={name: {0: "batch", 1: "sequence"} for name in names},
        )
    Path(sys.argv[1]).write_bytes(buffer.getbuffer())


if __name__ == "__main__":
    main()
