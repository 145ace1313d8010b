"""One network through the real exporters, optimizers and lowerings."""

import copy

import irlens
import onnxruntime
import torch
from exporting import export
from test_executorch_programs import lower
from torch import nn


class Stem(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = (nn.Conv2d(4, 4, 3, bias=False) for _ in range(2))
        self.norm1, self.norm2 = (nn.BatchNorm2d(4) for _ in range(2))
        for norm in (self.norm1, self.norm2):
            nn.init.normal_(norm.bias)

    def forward(self, x):
        x = self.first(x)
        x = self.norm1(x).relu()
        x = self.second(x)
        return self.norm2(x).relu()


def test_a_fused_convolution_leads_back_to_its_line(tmp_path):
    program = torch.export.export(Stem().eval(), (torch.ones(1, 4, 8, 8),))
    torch.onnx.export(program, f=tmp_path / "exported.onnx", external_data=False)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(tmp_path / "optimized.onnx")
    onnxruntime.InferenceSession(tmp_path / "exported.onnx", options)
    last, middle = (irlens.load(tmp_path / name) for name in ("optimized.onnx", "exported.onnx"))
    assert str(irlens.diff(middle, last)).endswith("\n\n2× Conv + Relu fused into FusedConv\n")
    steps = last.traced(middle, irlens.load(program)).explain(1, json=True)["traced"]
    assert [step["name"] for step in steps[2:]] == ["conv2d_1", "batch_norm_1", "relu_1"]
    assert steps[2]["source"].endswith("x = self.second(x)")


def test_a_tosa_operator_without_debug_information_leads_to_its_line():
    model = irlens.load(lower("tosa").to_executorch().buffer).traced(
        irlens.load(export("classifier"))
    )
    modules = [
        node.module
        for node in model.graphs[1].nodes
        if node.op in ("CONV2D", "CLAMP", "MAX_POOL2D")
    ]
    assert modules == ["stem", "block.conv", "block.relu", "pool", "head"]


def test_the_pass_that_brought_an_operator_in_is_named(tmp_path):
    with irlens.record(tmp_path):
        lower("tosa")
    passes = irlens.diff_passes(tmp_path, op="tosa.CONV2D.*", json=True)["passes"]
    assert "Conv" in next(step["name"] for step in passes if step["summary"])
    assert "tosa.CONV2D" in irlens.diff_passes(tmp_path)


def test_live_programs_differ_in_weights_and_strides():
    model, x = Stem().eval(), torch.ones(2, 4, 8, 8)
    first = torch.export.export(copy.deepcopy(model), (x,))
    assert irlens.diff(first, torch.export.export(model, (x,))).same
    turned = torch.export.export(model, (x.to(memory_format=torch.channels_last),))
    assert "input x: strides [256, 64, 8, 1] → [256, 1, 32, 4]" in str(irlens.diff(first, turned))
    model.second.weight.data[3, 2, 1, 0] += 0.5
    (weight,) = irlens.diff(first, torch.export.export(model, (x,))).json["weights"]
    assert (weight["a"], round(weight["largest"], 5)) == ("p_second_weight", 0.5)


def test_an_export_with_another_batch_is_still_followed(tmp_path):
    layers = [torch.nn.Conv2d(2, 2, 1), torch.nn.ReLU(), torch.nn.Conv2d(2, 2, 1), torch.nn.Tanh()]
    model = torch.nn.Sequential(*layers).eval()
    program = torch.export.export(model, (torch.ones(1, 2, 4, 4),))
    torch.onnx.export(model, (torch.ones(3, 2, 4, 4),), tmp_path / "model.onnx")
    found = irlens.diff(program, tmp_path / "model.onnx")
    assert [(pair["a"], pair["b"]) for pair in found.json["pairs"]] == [
        ([i], [i]) for i in range(4)
    ]
    assert "guess" not in found.text()
