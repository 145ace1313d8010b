"""Profile the models of the fault benchmark, and compare irlens' totals with the producers' own.

Usage: python bench/faults/profiles.py FOLDER
"""

import json
import sys
import tempfile
from pathlib import Path

import irlens
import numpy as np
import onnxruntime
import torch
from executorch.devtools import Inspector
from executorch.runtime import Runtime

RUNS = 4


def onnx_runtime(path: Path, x: np.ndarray, scratch: Path) -> tuple[irlens.Model, float]:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.enable_profiling = True
    options.profile_file_prefix = str(scratch / "profile")
    options.optimized_model_filepath = str(scratch / "ran.onnx")
    session = onnxruntime.InferenceSession(path, options)
    for _ in range(RUNS):
        session.run(None, {"x": x})
    profile = Path(session.end_profiling())
    events = json.loads(profile.read_text())
    second = sorted(event["ts"] for event in events if event["name"] == "model_run")[1]
    kernels = [e["dur"] for e in events if e["name"].endswith("_kernel_time") and e["ts"] >= second]
    # It must not refuse the profile for the file that was given to the session.
    irlens.load(path, profile=profile)
    model = irlens.load(scratch / "ran.onnx", profile=profile).traced(irlens.load(path))
    return model, sum(kernels) / 1000 / (RUNS - 1)


def executorch(path: Path, x: np.ndarray, scratch: Path) -> tuple[irlens.Model, float]:
    program = Runtime.get().load_program(path, enable_etdump=True)
    method = program.load_method("forward")
    for _ in range(RUNS):
        method.execute([torch.from_numpy(x)])
    profile = scratch / "run.etdump"
    program.write_etdump_result_to_file(str(profile), "")
    events = [event for block in Inspector(str(profile)).event_blocks for event in block.events]
    calls = [e.perf_data.raw[1:] for e in events if e.name in ("OPERATOR_CALL", "DELEGATE_CALL")]
    model = irlens.load(path, profile=profile).traced(
        irlens.load(path.with_suffix("").with_suffix(".pt2"))
    )
    return model, float(np.sum(calls)) / (RUNS - 1)


def main() -> None:
    print("| Model | Total, over the producer's | On nodes | With a module |\n|---|---|---|---|")
    for path in sorted(Path(sys.argv[1]).iterdir()):
        if profiler := {".onnx": onnx_runtime, ".pte": executorch}.get(path.suffix):
            x = np.load(path.with_name(path.name.split(".")[0] + ".npz"))["x"]
            with tempfile.TemporaryDirectory() as scratch:
                model, total = profiler(path, x, Path(scratch))
                found = model.stats(json=True)["series"]["time"]
            on_nodes = sum(row["value"] or 0 for row in found["by_node"])
            placed = sum(node.metadata.get("time_ms", 0) for node in model.nodes if node.module)
            print(
                f"| {path.name} | {found['total'] / total:.4f} | {on_nodes / total:.1%} | "
                f"{placed / total:.1%} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
