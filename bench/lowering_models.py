"""The models of the lowering benchmark: real architectures, shallow, with random weights."""

from collections.abc import Callable
from typing import Any

import torch
import torchvision
import transformers
from torch import Tensor, nn

Example = tuple[nn.Module, tuple[Tensor, ...]]

VOCABULARY = 96
ENCODER: dict[str, Any] = {
    "hidden_size": 32,
    "intermediate_size": 80,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
}


class FirstOutput(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, x: Tensor) -> Any:
        return self.model(x)[0]


def on_images(model: nn.Module) -> Example:
    return model, (torch.randn(1, 3, 64, 64),)


def on_text(model: nn.Module) -> Example:
    return FirstOutput(model), (torch.randint(1, VOCABULARY, (1, 12)),)


def resnet() -> Example:
    models = torchvision.models
    return on_images(models.ResNet(models.resnet.BasicBlock, [2, 1, 1, 1], num_classes=10))


def mobilenet_v3() -> Example:
    return on_images(torchvision.models.mobilenet_v3_small(num_classes=10))


def llama() -> Example:
    config = transformers.LlamaConfig(
        vocab_size=VOCABULARY, num_key_value_heads=2, use_cache=False, **ENCODER
    )
    return on_text(transformers.LlamaForCausalLM(config))


def bert() -> Example:
    config = transformers.BertConfig(vocab_size=VOCABULARY, attn_implementation="eager", **ENCODER)
    return on_text(transformers.BertModel(config))


def vit() -> Example:
    return on_images(torchvision.models.VisionTransformer(64, 16, 2, 4, 32, 80, num_classes=10))


def squeezenet() -> Example:
    return on_images(torchvision.models.squeezenet1_1(num_classes=10))


def mobilenet_v2() -> Example:
    stages = [[1, 16, 1, 1], [6, 24, 2, 2], [6, 32, 3, 2]]
    return on_images(torchvision.models.MobileNetV2(10, inverted_residual_setting=stages))


def efficientnet() -> Example:
    block = torchvision.models.efficientnet.MBConvConfig
    stages = [block(1, 3, 1, 32, 16, 1), block(6, 3, 2, 16, 24, 2), block(6, 5, 2, 24, 40, 2)]
    return on_images(torchvision.models.EfficientNet(stages, 0.2, num_classes=10))


def convnext() -> Example:
    block = torchvision.models.convnext.CNBlockConfig
    stages = [block(16, 32, 2), block(32, None, 2)]
    return on_images(torchvision.models.ConvNeXt(stages, layer_scale=0.5, num_classes=10))


def gpt2() -> Example:
    config = transformers.GPT2Config(
        vocab_size=VOCABULARY, n_embd=32, n_layer=2, n_head=4, use_cache=False
    )
    return on_text(transformers.GPT2LMHeadModel(config))


def t5() -> Example:
    config = transformers.T5Config(
        vocab_size=VOCABULARY, d_model=32, d_kv=8, d_ff=80, num_layers=2, num_heads=4
    )
    return on_text(transformers.T5EncoderModel(config))


def wav2vec2() -> Example:
    config = transformers.Wav2Vec2Config(conv_dim=[8] * 7, num_conv_pos_embeddings=16, **ENCODER)
    return FirstOutput(transformers.Wav2Vec2ForCTC(config)), (torch.randn(1, 4000),)


TUNED = [resnet, mobilenet_v3, llama, bert, vit, squeezenet]
HELD_OUT = [mobilenet_v2, efficientnet, convnext, gpt2, t5, wav2vec2]
MODELS: dict[str, Callable[[], Example]] = {make.__name__: make for make in TUNED + HELD_OUT}


def example(name: str) -> Example:
    """Fresh biases and statistics are all 0 or 1, which trained ones are not."""
    torch.manual_seed(0)
    model, inputs = MODELS[name]()
    for tensor in model.state_dict().values():
        if tensor.is_floating_point() and (tensor.dim() == 1 or tensor.std() == 0):
            tensor += 0.1 * torch.rand_like(tensor)
    return model.eval(), inputs
