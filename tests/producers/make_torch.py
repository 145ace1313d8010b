"""Makes tests/fixtures/pt2 and tests/fixtures/lazy.

With `--old`, under torch 2.3 and again under 2.8, it makes the archives of their layouts.
"""

import io
import os
import sys
import tempfile
from pathlib import Path

import torch
import torch._lazy.ts_backend
from exporting import export, without_local_paths, write
from fx_dataflow import dataflow
from networks import example


def save_pt2(name, suffix=""):
    program = export(name)
    archive = io.BytesIO()
    torch.export.save(program, archive)
    write(f"pt2/{name}{suffix}.pt2", archive.getvalue())
    values = {n.name: n.meta.get("val") for n in program.graph.nodes}
    facts = {
        "dataflow": dataflow(program, lambda _: True),
        "shapes": {k: list(map(str, v.shape)) for k, v in values.items() if torch.is_tensor(v)},
        "weights": {
            key: tensor.flatten().double().tolist()
            for key, tensor in (program.state_dict | program.constants).items()
        },
    }
    write(f"pt2/{name}{suffix}.json", facts)


def on_lazy_device(name):
    model, inputs = example(name)
    return model.to("lazy"), [tensor.to("lazy") for tensor in inputs]


def save_lazy(name, roots):
    write(f"lazy/{name}.txt", torch._C._lazy._get_tensors_text(roots))
    write(f"lazy/{name}.dot", torch._C._lazy._get_tensors_dot(roots))


def save_lazy_graphs(dump):
    model, inputs = on_lazy_device("classifier")
    save_lazy("classifier", [model(*inputs)])
    model(*inputs).sum().backward()
    save_lazy("gradients", [parameter.grad for parameter in model.parameters()])

    x = torch.ones(2, 3).to("lazy")
    values, places = x.sort(1)
    twice = values * values
    save_lazy("roots", [twice, places, x.permute(1, 0).cumsum(0), twice])
    save_lazy("long_value", [torch.ones(1).to("lazy").expand([1] * 40)])

    for _ in range(2):
        x = (x + 1).tanh()
        torch._lazy.mark_step()
    write("lazy/steps.txt", without_local_paths(dump.read_text()))


def main():
    if "--old" in sys.argv:
        for name in ("choice", "counter"):
            save_pt2(name, "_torch" + torch.__version__.rsplit(".", 1)[0])
        return
    for name in ("classifier", "lists", "counter", "choice", "rows", "reshaper", "weights"):
        save_pt2(name)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LTC_SAVE_TENSORS_FILE"] = f"{folder}/dump.txt"
        torch._lazy.ts_backend.init()
        save_lazy_graphs(Path(folder, "dump.txt"))


if __name__ == "__main__":
    main()
