"""Writes the seeds that only a runtime makes. Usage: make_seeds.py profile|values FOLDER"""

import sys
from pathlib import Path

import numpy as np
from harness import FIXTURES
from runs import IMAGE, network, profile_of
from test_dumps import WRITERS
from test_profiles import TFLITE_PROFILES

reader, folder = sys.argv[1], Path(sys.argv[2])
if reader == "profile":
    profile_of(network(), folder, {"x": IMAGE}, runs=2).rename(folder / "corpus/onnx_runtime")
    for name, content in TFLITE_PROFILES.items():
        (folder / "corpus" / name).write_bytes(content)
else:
    values = dict(np.load(FIXTURES / "runs/classifier_values.npz"))
    for name in WRITERS.keys() - {"folder", "numbered"}:
        WRITERS[name](folder / "corpus" / name, values)
