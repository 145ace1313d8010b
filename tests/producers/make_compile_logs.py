"""Makes tests/fixtures/compilations: the three kinds of log of one run of torch.compile."""

import gzip
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "fixtures/compilations"
ARTIFACTS = "graph_breaks,recompiles,graph_code,aot_graphs,post_grad_graphs,output_code"

PROGRAM = """\
import json

import torch


def gate(x, weight, mode):
    h = torch.nn.functional.gelu(x @ weight)
    if h.sum() > -1e9:
        h = h + 1
    return h.softmax(-1) if mode == "soft" else h.relu()


compiled = torch.compile(gate)
weight = torch.ones(16, 8)
for rows, mode in (4, "soft"), (6, "soft"), (6, "relu"):
    compiled(torch.ones(rows, 16), weight, mode)

fields = "compile_id", "co_name", "co_firstlineno", "recompile_reason", "duration_us"
metrics = torch._dynamo.utils.get_compilation_metrics()
with open("metrics.json", "w") as file:
    json.dump([{name: str(getattr(m, name)) for name in fields} for m in metrics], file)
"""


def scrubbed(text: str, scratch: str) -> str:
    text = re.sub(r"[^\s\"'(]*/site-packages/", "", text).replace(scratch, "/app")
    text = text.replace(Path(scratch).name, "app")
    return re.sub(r"/tmp/[\w.-]+", "/scratch", text.replace(sys.base_prefix, "/usr"))


def without_bulk(trace: str) -> str:
    """Leaves out the records of timing and caching, which are nine tenths of a trace."""
    records = re.split(r"(?m)^(?=[^\t])", trace)
    bulk = re.compile(r'chromium_event|cache_(hit|miss|bypass)|guards_str|runnable|_config"')
    return "".join(record for record in records if not bulk.search(record[:150]))


def main() -> None:
    shutil.rmtree(FOLDER / "torch_compile_debug", ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "gate.py").write_text(PROGRAM)
        environment = {
            "PATH": os.environ["PATH"],
            "TORCH_TRACE": "trace",
            "TORCH_LOGS": ARTIFACTS,
            "TORCH_COMPILE_DEBUG": "1",
            "TORCHINDUCTOR_CACHE_DIR": f"{scratch}/cache",
        }
        run = subprocess.run(
            [sys.executable, "gate.py"],
            cwd=scratch,
            env=environment,
            stderr=subprocess.PIPE,
            text=True,
            check=True,
        )
        (trace,) = Path(scratch, "trace").iterdir()
        for name, text in (
            ("trace.log.gz", without_bulk(trace.read_text())),
            ("stderr.log.gz", run.stderr),
        ):
            (FOLDER / name).write_bytes(gzip.compress(scrubbed(text, scratch).encode(), mtime=0))
        metrics = Path(scratch, "metrics.json").read_text()
        (FOLDER / "metrics.json").write_text(scrubbed(metrics, scratch))
        (debug,) = Path(scratch, "torch_compile_debug").iterdir()
        for path in debug.rglob("*"):
            if re.search(r"readable|transformed|mappings|^debug.log|output_code", path.name):
                copy = FOLDER / "torch_compile_debug/run" / path.relative_to(debug)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_text(scrubbed(path.read_text(), scratch))


if __name__ == "__main__":
    main()
