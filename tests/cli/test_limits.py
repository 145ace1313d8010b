"""Files that claim much and hold little, and one that really is large."""

import io
import json
import resource
import zipfile

import models
import numpy as np
import pytest
from harness import FIXTURES, IRLENS, UNDER_WINE, error, run, stats
from onnx import TensorProto

pytestmark = pytest.mark.skipif(
    "sanitize" in str(IRLENS), reason="AddressSanitizer needs more address space"
)
DEEP = 100_000


def cap_memory():
    if not UNDER_WINE:  # Wine reserves more for itself.
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def test_a_declared_size_allocates_nothing(save, tmp_path):
    claimed = TensorProto(name="w", data_type=TensorProto.FLOAT, dims=[1 << 40], raw_data=bytes(8))
    path = save(models.holding(claimed))
    for command in ("show", "stats"):
        result = run(command, path, "--weights", preexec_fn=cap_memory)
        assert "holds 8 bytes" in result.stdout + result.stderr
    run("draw", path, "--weights", "-o", tmp_path / "a.html", preexec_fn=cap_memory)
    result = run(
        "extract", path, "--weights", "-o", tmp_path / "out", code=2, preexec_fn=cap_memory
    )
    assert "is not written" in result.stderr


def test_a_zip_bomb_is_refused(save):
    content = io.BytesIO()
    with (
        zipfile.ZipFile(FIXTURES / "pt2/classifier.pt2") as original,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in original.namelist():
            with archive.open(name, "w") as entry:
                entry.write(original.read(name))
                for _ in range(600 if name.endswith("models/model.json") else 0):
                    entry.write(b" " * (1 << 20))
    assert "unpack" in error(save(content.getvalue()), preexec_fn=cap_memory)


NESTED = {
    "json": b"[" * DEEP + b"]" * DEEP,
    "hlo": b"ENTRY e {\n a = " + b"(" * DEEP + b"f32[]" + b")" * DEEP + b" parameter(0)\n}\n",
    "hlo calls": b"HloModule m\n"
    + b"".join(b"c%d {\n a = f32[] call(), to_apply=c%d\n}\n" % (n + 1, n) for n in range(5000)),
    "fx": b"# File: a\ndef forward(self, x):\n y = f("
    + b"[" * DEEP
    + b"]" * DEEP
    + b")\n return y",
    "fx path": b"# File: a\ndef forward(self):\n y = " + b"getattr(" * DEEP + b")" * DEEP,
    "fx index": b"# File: a\ndef forward(self):\n x = torch.ops.a.b()\n y = x[999999999999]",
    "torchscript": b"graph(%a : int):\n" + b"= prim::If(%a)\nblock0():\n" * DEEP,
    "torchscript type": b"graph(%a : int" + b"[]" * DEEP + b"):\n return (%a)\n",
    "lazy": b"IR {\n %0 = [Float[1]] aten::x(), num_outputs=999999999999\n}\n",
}


@pytest.mark.parametrize("name", NESTED)
def test_deep_nesting_opens_or_is_refused(name, save):
    code = 2 if name in ("json", "torchscript") else 0
    result = run("show", "--attrs", save(NESTED[name]), code=code, preexec_fn=cap_memory)
    assert "out of memory" not in result.stderr


def test_weights_past_four_gigabytes(save, tmp_path):
    """The file is a hole but for its end."""
    size, tail = 5 << 30, np.array([1.5, -2], "f")
    with (tmp_path / "w.bin").open("wb") as file:
        file.seek(size)
        file.write(tail.tobytes())
    whole = models.external("w.bin", "whole", (size // 4 + 2,))
    path = save(models.holding(whole, models.external("w.bin", "tail", offset=size)))
    assert stats(path)["parameter_bytes"] == size + 16
    result = run("stats", path, "--weights", "--json", preexec_fn=cap_memory)
    found = [(w["least"], w["most"], w["zeros"]) for w in json.loads(result.stdout)["weights"]]
    assert found == [(-2, 1.5, size // 4), (-2, 1.5, 0)]
