"""Export a tiny vision transformer, with random weights, through both of PyTorch's ONNX exporters.

The dynamo export is the example model, and the TorchScript export is a test fixture.
Needs torch, onnx and onnxscript. Usage: python examples/make_example.py
"""

import io
import re
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

ROOT = Path(__file__).resolve().parent.parent
WIDTH = 16
HEADS = 2
LIBRARY_PREFIX = re.compile(r'[^\s"]*/site-packages/')


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query = nn.Linear(WIDTH, WIDTH, bias=False)
        self.key = nn.Linear(WIDTH, WIDTH, bias=False)
        self.value = nn.Linear(WIDTH, WIDTH, bias=False)
        self.out = nn.Linear(WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = (
            linear(x).reshape(1, -1, HEADS, WIDTH // HEADS).transpose(1, 2)
            for linear in (self.query, self.key, self.value)
        )
        weights = (query @ key.transpose(2, 3) * (WIDTH // HEADS) ** -0.5).softmax(-1)
        return self.out((weights @ value).transpose(1, 2).reshape(1, -1, WIDTH))


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1 = nn.LayerNorm(WIDTH)
        self.attention = Attention()
        self.norm2 = nn.LayerNorm(WIDTH)
        self.mlp = nn.Sequential(
            nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH)
        )

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.attention(self.norm1(x))
        return x + self.mlp(self.norm2(x))


class TinyViT(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Conv2d(3, WIDTH, kernel_size=4, stride=4)
        self.blocks = nn.Sequential(*(Block() for _ in range(4)))
        self.head = nn.Linear(WIDTH, 10)

    def forward(self, image: Tensor) -> Tensor:
        tokens = self.patches(image).flatten(2).transpose(1, 2)
        return self.head(self.blocks(tokens).mean(1))


def save(model: onnx.ModelProto, path: Path) -> None:
    """Write the model without the directories of this machine in its stack traces."""
    for node in model.graph.node:
        for entry in node.metadata_props:
            entry.value = LIBRARY_PREFIX.sub("", entry.value).replace(f"{ROOT}/", "")
    onnx.save(model, path)


def main() -> None:
    torch.manual_seed(0)
    module = TinyViT().eval()
    for parameter in module.parameters():
        nn.init.normal_(parameter, std=0.2)  # Exporters merge tensors that are equal.
    inputs = (torch.randn(1, 3, 32, 32),)
    names = {"input_names": ["image"], "output_names": ["logits"], "opset_version": 18}

    program = torch.onnx.export(module, inputs, dynamo=True, verbose=False, **names)
    save(program.model_proto, ROOT / "examples/tiny_vit.onnx")
    buffer = io.BytesIO()
    torch.onnx.export(module, inputs, buffer, dynamo=False, **names)
    save(
        onnx.load_from_string(buffer.getvalue()), ROOT / "tests/fixtures/tiny_vit_torchscript.onnx"
    )


if __name__ == "__main__":
    main()
