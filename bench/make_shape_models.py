"""Make the models of the shapes benchmark: NAME.onnx, and two sets of inputs for each.

Usage: python bench/make_shape_models.py FOLDER [NAME...]

The exports are narrow and shallow, with random weights. Models that are already there are kept.
"""

import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import diffusers
import numpy as np
import onnx
import onnxruntime
import torch
import torchvision
import transformers
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from onnxruntime import quantization
from onnxruntime.transformers import optimizer
from torch import Tensor, nn

# Models are traced at the first size, and the benchmark runs them at the other two.
SIZES = {
    "batch": (2, 1, 3),
    "sequence": (8, 13, 22),
    "past": (5, 7, 18),
    "total": (13, 20, 40),
    "target": (6, 9, 4),
    "height": (64, 97, 130),
    "width": (96, 75, 161),
    "rows": (16, 12, 20),
    "columns": (24, 28, 8),
    "samples": (1600, 2311, 4000),
}
VOCABULARY = 64
WIDTH = 32
HEADS = 4
LAYERS = 2
ENCODER: dict[str, Any] = {
    "hidden_size": WIDTH,
    "intermediate_size": 2 * WIDTH,
    "num_hidden_layers": LAYERS,
    "num_attention_heads": HEADS,
    "attn_implementation": "eager",
}
ENCODER_DECODER: dict[str, Any] = {
    "d_model": WIDTH,
    "encoder_layers": 1,
    "decoder_layers": 1,
    "encoder_attention_heads": HEADS,
    "decoder_attention_heads": HEADS,
    "encoder_ffn_dim": 2 * WIDTH,
    "decoder_ffn_dim": 2 * WIDTH,
    "attn_implementation": "eager",
}

Inputs = dict[str, tuple[int | str, ...]]
Feed = dict[str, NDArray[Any]]

TEXT: Inputs = {"input_ids": ("batch", "sequence"), "attention_mask": ("batch", "sequence")}
IMAGE: Inputs = {"image": ("batch", 3, "height", "width")}


def feed(inputs: Inputs, size: int) -> Feed:
    random = np.random.default_rng(size)
    arrays: Feed = {}
    for name, axes in inputs.items():
        shape = [SIZES[axis][size] if isinstance(axis, str) else axis for axis in axes]
        if name in ("attention_mask", "token_type_ids"):
            arrays[name] = np.ones(shape, np.int64)
        elif name in ("input_ids", "target_ids", "input"):
            arrays[name] = random.integers(1, VOCABULARY, shape)
        else:
            arrays[name] = random.random(shape, np.float32)
    return arrays


@dataclass(frozen=True)
class Architecture:
    model: nn.Module
    inputs: Inputs
    call: Callable[..., Any] = lambda model, *tensors: model(*tensors)


class Plain(nn.Module):
    """Gives a model plain tensors as inputs and outputs."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.model = architecture.model
        self.call = architecture.call

    def forward(self, *tensors: Tensor) -> Any:
        return self.call(self.model, *tensors)


def first_output(model: nn.Module, *tensors: Tensor) -> Any:
    return model(*tensors)[0]


def bert() -> Architecture:
    config = transformers.BertConfig(vocab_size=VOCABULARY, **ENCODER)
    return Architecture(
        transformers.BertModel(config), TEXT, lambda model, ids, mask: model(ids, mask)[:2]
    )


def with_cache(model: nn.Module, heads: int) -> Architecture:
    def call(model: nn.Module, ids: Tensor, mask: Tensor, *past: Tensor) -> Any:
        cache = transformers.DynamicCache()
        for layer in range(LAYERS):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        logits = model(input_ids=ids, attention_mask=mask, past_key_values=cache).logits
        return logits, *(part for layer in cache.layers for part in (layer.keys, layer.values))

    inputs: Inputs = {"input_ids": ("batch", "sequence"), "attention_mask": ("batch", "total")}
    for layer in range(LAYERS):
        for part in ("key", "value"):
            inputs[f"past_{part}_{layer}"] = ("batch", heads, "past", WIDTH // HEADS)
    return Architecture(model, inputs, call)


def gpt2_kv() -> Architecture:
    config = transformers.GPT2Config(
        vocab_size=VOCABULARY,
        n_embd=WIDTH,
        n_layer=LAYERS,
        n_head=HEADS,
        attn_implementation="eager",
    )
    return with_cache(transformers.GPT2LMHeadModel(config), HEADS)


def llama_kv() -> Architecture:
    config = transformers.LlamaConfig(vocab_size=VOCABULARY, num_key_value_heads=2, **ENCODER)
    return with_cache(transformers.LlamaForCausalLM(config), 2)


def t5() -> Architecture:
    config = transformers.T5Config(
        vocab_size=VOCABULARY, d_model=WIDTH, d_kv=8, d_ff=64, num_layers=LAYERS, num_heads=HEADS
    )
    return Architecture(
        transformers.T5ForConditionalGeneration(config),
        {**TEXT, "target_ids": ("batch", "target")},
        lambda model, ids, mask, target: model(ids, mask, target, use_cache=False).logits,
    )


def resnet() -> Architecture:
    config = transformers.ResNetConfig(
        embedding_size=8, hidden_sizes=[16, 32, 64], depths=[1, 2, 1]
    )
    return Architecture(transformers.ResNetForImageClassification(config), IMAGE, first_output)


def mobilenet() -> Architecture:
    return Architecture(torchvision.models.mobilenet_v3_small(width_mult=0.25), IMAGE)


def vit() -> Architecture:
    model = transformers.ViTModel(transformers.ViTConfig(image_size=64, **ENCODER))
    return Architecture(
        model, IMAGE, lambda model, image: model(image, interpolate_pos_encoding=True)[0]
    )


def swin() -> Architecture:
    model = torchvision.models.SwinTransformer([4, 4], 8, [2, 2], [2, 2], [4, 4], num_classes=10)
    return Architecture(model, IMAGE)


def segformer() -> Architecture:
    config = transformers.SegformerConfig(
        depths=[1, 1, 1, 1],
        hidden_sizes=[8, 16, 16, 32],
        num_attention_heads=[1, 2, 2, 4],
        decoder_hidden_size=16,
    )
    return Architecture(transformers.SegformerForSemanticSegmentation(config), IMAGE, first_output)


def whisper() -> Architecture:
    config = transformers.WhisperConfig(
        vocab_size=VOCABULARY,
        max_source_positions=50,
        pad_token_id=0,
        bos_token_id=1,
        eos_token_id=2,
        decoder_start_token_id=1,
        **ENCODER_DECODER,
    )
    return Architecture(
        transformers.WhisperForConditionalGeneration(config),
        {"features": ("batch", 80, 100), **TEXT},
        lambda model, audio, ids, mask: model(audio, None, ids, mask, use_cache=False).logits,
    )


def wav2vec2() -> Architecture:
    config = transformers.Wav2Vec2Config(conv_dim=[8] * 7, num_conv_pos_embeddings=16, **ENCODER)
    model = transformers.Wav2Vec2ForCTC(config)
    return Architecture(model, {"audio": ("batch", "samples")}, first_output)


def unet() -> Architecture:
    model = diffusers.UNet2DConditionModel(
        block_out_channels=(16, 32),
        down_block_types=("CrossAttnDownBlock2D", "DownBlock2D"),
        up_block_types=("UpBlock2D", "CrossAttnUpBlock2D"),
        layers_per_block=1,
        norm_num_groups=4,
        cross_attention_dim=WIDTH,
        attention_head_dim=HEADS,
    )
    inputs: Inputs = {
        "latent": ("batch", 4, "rows", "columns"),
        "timestep": ("batch",),
        "text": ("batch", "sequence", WIDTH),
    }
    return Architecture(model, inputs, first_output)


def vae() -> Architecture:
    model = diffusers.AutoencoderKL(
        block_out_channels=(8, 16, 16),
        down_block_types=("DownEncoderBlock2D",) * 3,
        up_block_types=("UpDecoderBlock2D",) * 3,
        norm_num_groups=4,
    )
    return Architecture(model, IMAGE, first_output)


def faster_rcnn() -> Architecture:
    detection = torchvision.models.detection
    backbone = torchvision.models.mobilenet_v3_small(width_mult=0.25).features[:4]
    backbone.out_channels = backbone[-1].out_channels
    model = detection.FasterRCNN(
        backbone,
        min_size=96,
        max_size=160,
        rpn_anchor_generator=detection.rpn.AnchorGenerator(((16, 32),), ((0.5, 1.0, 2.0),)),
        rpn_post_nms_top_n_test=200,
        box_head=detection.faster_rcnn.TwoMLPHead(backbone.out_channels * 7 * 7, WIDTH),
        box_predictor=detection.faster_rcnn.FastRCNNPredictor(WIDTH, 3),
    )
    return Architecture(
        model,
        {"image": (3, "height", "width")},
        lambda model, image: tuple(model([image])[0].values()),
    )


def detr() -> Architecture:
    backbone = transformers.ResNetConfig(
        embedding_size=8, hidden_sizes=[16, 32, 64], depths=[1, 1, 1], out_features=["stage3"]
    )
    config = transformers.DetrConfig(backbone_config=backbone, num_queries=10, **ENCODER_DECODER)
    return Architecture(
        transformers.DetrForObjectDetection(config), IMAGE, lambda model, image: model(image)[:2]
    )


def save_feeds(path: Path, feeds: list[Feed]) -> None:
    for run, arrays in enumerate(feeds):
        np.savez(path.with_suffix(f".{run}.npz"), allow_pickle=False, **arrays)


def load_feeds(path: Path) -> list[Feed]:
    return [dict(np.load(path.with_suffix(f".{run}.npz"))) for run in range(2)]


def export(make: Callable[[], Architecture], dynamo: bool, path: Path) -> None:
    torch.manual_seed(0)
    architecture = make()
    inputs = architecture.inputs
    axes = {
        name: {index: axis for index, axis in enumerate(shape) if isinstance(axis, str)}
        for name, shape in inputs.items()
    }
    options: dict[str, Any] = {"dynamic_axes": axes, "opset_version": 17}
    if dynamo:
        options = {"dynamic_shapes": (tuple(axes.values()),), "external_data": False}
    save_feeds(path, [feed(inputs, 1), feed(inputs, 2)])
    model = Plain(architecture).eval()
    tensors = tuple(map(torch.from_numpy, feed(inputs, 0).values()))
    with torch.no_grad():
        outputs = model(*tensors)
        count = len(outputs) if isinstance(outputs, tuple) else 1
        torch.onnx.export(
            model,
            tensors,
            path,
            dynamo=dynamo,
            input_names=list(inputs),
            output_names=[f"output_{index}" for index in range(count)],
            **options,
        )


def optimize(source: Path, path: Path) -> None:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(path)
    onnxruntime.InferenceSession(source, options)


def fuse_transformer(source: Path, path: Path) -> None:
    model = optimizer.optimize_model(str(source), "bert", opt_level=0)
    # The optimizer records what ONNX Runtime's own symbolic inference found, which is under test.
    del model.model.graph.value_info[:]
    model.save_model_to_file(str(path))


def quantize_statically(form: quantization.QuantFormat, source: Path, path: Path) -> None:
    class Reader:
        def __init__(self) -> None:
            self.feeds = load_feeds(source)[:1]

        def get_next(self) -> Feed | None:
            return self.feeds.pop() if self.feeds else None

    quantization.quant_pre_process(source, path, skip_symbolic_shape=True)
    quantization.quantize_static(
        path, path, Reader(), quant_format=form, activation_type=quantization.QuantType.QUInt8
    )


def drop_inner_shapes(source: Path, path: Path) -> None:
    model = onnx.load(source)
    del model.graph.value_info[:]
    onnx.save(model, path)


def derive(source_name: str, transform: Callable[[Path, Path], None], path: Path) -> None:
    source = path.with_stem(source_name)
    save_feeds(path, load_feeds(source))
    transform(source, path)


def minilm_feed(size: int) -> Feed:
    return feed({**TEXT, "token_type_ids": ("batch", "sequence")}, size)


def piper_feed(size: int) -> Feed:
    return {
        **feed({"input": (1, "sequence")}, size),
        "input_lengths": np.array([SIZES["sequence"][size]]),
        # Without noise, the same inputs give the same durations.
        "scales": np.array([0, 1, 0], np.float32),
    }


def kokoro_feed(size: int) -> Feed:
    arrays = feed({"input_ids": (1, "target"), "style": (1, 256)}, size)
    return {**arrays, "style": (arrays["style"] - 0.5) / 4, "speed": np.ones(1, np.float32)}


def download(repository: str, file: str, make_feed: Callable[[int], Feed], path: Path) -> None:
    save_feeds(path, [make_feed(1), make_feed(2)])
    if not path.exists():
        shutil.copyfile(hf_hub_download(repository, file), path)


def recipes() -> Iterator[tuple[str, Callable[[Path], None]]]:
    minilm, kokoro = "Xenova/all-MiniLM-L6-v2", "onnx-community/Kokoro-82M-v1.0-ONNX"
    piper = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    yield "minilm", partial(download, minilm, "onnx/model.onnx", minilm_feed)
    yield "minilm_int8", partial(download, minilm, "onnx/model_quantized.onnx", minilm_feed)
    yield "piper", partial(download, "rhasspy/piper-voices", piper, piper_feed)
    yield "kokoro", partial(download, kokoro, "onnx/model.onnx", kokoro_feed)
    yield "kokoro_int8", partial(download, kokoro, "onnx/model_quantized.onnx", kokoro_feed)

    text, vision = (bert, gpt2_kv, llama_kv, t5), (resnet, mobilenet, vit, swin, segformer)
    for make in (*text, *vision, whisper, wav2vec2, unet, vae, faster_rcnn, detr):
        yield f"{make.__name__}_ts", partial(export, make, False)

    for name in ("bert_ts", "llama_kv_ts", "resnet_ts"):
        yield f"{name}_optimized", partial(derive, name, optimize)
    yield "minilm_fused", partial(derive, "minilm", fuse_transformer)
    yield "gpt2_kv_ts_int8", partial(derive, "gpt2_kv_ts", quantization.quantize_dynamic)
    yield "minilm_int8_optimized", partial(derive, "minilm_int8", optimize)
    qdq = partial(quantize_statically, quantization.QuantFormat.QDQ)
    qoperator = partial(quantize_statically, quantization.QuantFormat.QOperator)
    yield "resnet_ts_qdq", partial(derive, "resnet_ts", qdq)
    yield "mobilenet_ts_qoperator", partial(derive, "mobilenet_ts", qoperator)

    for make in (bert, llama_kv, resnet, whisper, wav2vec2):
        name = f"{make.__name__}_dynamo"
        yield name, partial(export, make, True)
        # This exporter states every shape, which leaves nothing to infer.
        yield f"{name}_bare", partial(derive, name, drop_inner_shapes)


def main() -> None:
    folder, names = Path(sys.argv[1]), sys.argv[2:]
    folder.mkdir(parents=True, exist_ok=True)
    for name, make in recipes():
        path = folder / f"{name}.onnx"
        if name in names if names else not path.exists():
            make(path)
            print(f"{name}: {len(onnx.load(path).graph.node)} nodes", flush=True)


if __name__ == "__main__":
    main()
