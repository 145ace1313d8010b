"""Export the trained models that faults are planted in, with inputs and quantized versions.

Usage: python bench/faults/make_models.py FOLDER [NAME...]
"""

import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
import torchvision
import transformers
from huggingface_hub import hf_hub_download
from onnxruntime import quantization
from onnxruntime.transformers.float16 import convert_float_to_float16
from safetensors.torch import load_file
from torch import Tensor, nn

# A model, and the inputs that it gets: the first is for comparing, the others for calibrating.
Trained = tuple[nn.Module, list[Tensor]]
SAMPLES = 17
TEXT = " ".join(sys.modules["builtins"].__doc__.split()) + " " + " ".join(np.linalg.__doc__.split())  # type: ignore[union-attr]


class Hidden(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: Tensor) -> Any:
        return self.model(x)[0]


def pictures(size: int) -> list[Tensor]:
    """Noise at several scales, which has about the spectrum of a photograph."""

    def layer(cells: int) -> Tensor:
        return nn.functional.interpolate(torch.randn(1, 3, cells, cells), size, mode="bilinear")

    return [(layer(3) + layer(9) + layer(27) / 2 + layer(size) / 4) / 1.2 for _ in range(SAMPLES)]


def text_model(name: str, layers: dict[str, int]) -> Trained:
    model = transformers.AutoModel.from_pretrained(
        name, attn_implementation="eager", use_cache=False, **layers
    )
    tokens = transformers.AutoTokenizer.from_pretrained(name)(TEXT, return_tensors="pt").input_ids
    return Hidden(model), [tokens[:, 12 * i : 12 * i + 32] for i in range(SAMPLES)]


def resnet(depth: int) -> Trained:
    model = torchvision.models.get_model(f"resnet{depth}")
    model.load_state_dict(
        load_file(hf_hub_download(f"timm/resnet{depth}.a1_in1k", "model.safetensors"))
    )
    return model, pictures(96)


def dinov2() -> Trained:
    model = transformers.AutoModel.from_pretrained(
        "facebook/dinov2-small", attn_implementation="eager", num_hidden_layers=4
    )
    return Hidden(model), pictures(70)


def wav2vec2() -> Trained:
    model = transformers.AutoModel.from_pretrained(
        "facebook/wav2vec2-base-960h", attn_implementation="eager", num_hidden_layers=2
    )
    times = torch.arange(6000) / 16000
    tones = [sum(torch.sin(times * 6000 * torch.rand(1)) for _ in range(4)) for _ in range(SAMPLES)]
    return Hidden(model), [(tone + torch.randn(1, 6000) / 3) / 1.5 for tone in tones]


TUNED: dict[str, Callable[[], Trained]] = {
    "resnet18": lambda: resnet(18),
    "minilm": lambda: text_model("sentence-transformers/all-MiniLM-L6-v2", {}),
    "distilgpt2": lambda: text_model("distilbert/distilgpt2", {"n_layer": 3}),
}
HELD_OUT: dict[str, Callable[[], Trained]] = {
    "resnet50": lambda: resnet(50),
    "dinov2": dinov2,
    "wav2vec2": wav2vec2,
}


class Calibration:
    def __init__(self, samples: list[Tensor]) -> None:
        self.feeds = [{"x": sample.numpy()} for sample in samples]

    def get_next(self) -> Any:
        return self.feeds.pop() if self.feeds else None


def export(stem: Path, model: nn.Module, samples: list[Tensor]) -> None:
    plain = stem.with_suffix(".onnx")
    np.savez(stem.with_suffix(".npz"), x=samples[0].numpy())
    program = torch.export.export(model, (samples[0],))
    torch.export.save(program, stem.with_suffix(".pt2"))
    torch.onnx.export(program, (), plain, input_names=["x"], external_data=False, verbose=False)
    half = convert_float_to_float16(onnx.load(plain), keep_io_types=True)
    onnx.save(half, stem.with_suffix(".float16.onnx"))
    is_convolutional = stem.name.startswith("resnet")
    quantization.quantize_static(
        plain,
        stem.with_suffix(".int8.onnx"),
        Calibration(samples[1:]),
        per_channel=True,
        op_types_to_quantize=None if is_convolutional else ["MatMul", "Gemm"],
    )
    quantization.quantize_dynamic(
        plain,
        stem.with_suffix(".dynamic.onnx"),
        op_types_to_quantize=["MatMul", "Gemm"],
        per_channel=True,
    )


def main() -> None:
    warnings.simplefilter("ignore")
    folder, *names = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name in names or TUNED | HELD_OUT:
        if not Path(folder, f"{name}.dynamic.onnx").exists():
            torch.manual_seed(0)
            model, samples = (TUNED | HELD_OUT)[name]()
            export(Path(folder, name), model.eval(), samples)


if __name__ == "__main__":
    main()
