"""Commands whose output must not depend on the system that irlens was built for."""

import shutil
import subprocess

from harness import EXAMPLE, FIXTURES, IRLENS, ROOT, TORCHSCRIPT

DIST = ROOT / "dist"
SAMPLES = [
    EXAMPLE,
    TORCHSCRIPT,
    *(
        FIXTURES / name
        for name in (
            "hard_cases.onnx",
            "snapshot_v1.json",
            "pt2/classifier.pt2",
            "executorch/xnnpack_int8.pte",
            "executorch/lowered.etrecord",
            "tflite/classifier.tflite",
            "tosa/failed.tosa",
            "hlo/network_after.hlo",
            "fx/choice_program.txt",
            "lazy/steps.txt",
            "mlir/classifier_linalg.mlirbc",
            "mlir/passes.log",
            "tensorrt/layers.json",
            "compilations/trace.log.gz",
        )
    ),
]


def assert_same_answers(program, sample, folder):
    """Runs `program`, a list of words, in a folder outside the checkout."""
    name = shutil.copy(sample, folder / f"模型 é{sample.suffix}").name
    for command in (
        ["show", "--json", "--weights"],
        ["stats", "--weights"],
        ["check"],
        ["draw", "-o", "ü.svg"],
    ):
        results = []
        for words in ([IRLENS], program):
            done = subprocess.run([*words, *command, name], cwd=folder, capture_output=True)
            picture = (folder / "ü.svg").read_bytes() if "draw" in command else None
            results.append((done.returncode, done.stdout, done.stderr, picture))
            (folder / "ü.svg").unlink(missing_ok=True)
        assert results[1] == results[0], command
