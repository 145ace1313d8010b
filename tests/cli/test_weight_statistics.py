"""`stats --weights`, beside NumPy."""

import ml_dtypes
import models
import numpy as np
import pytest
from harness import EXAMPLE, lines, stats

RANDOM = np.random.default_rng(0)
NORMAL = RANDOM.normal(size=200_003)
ARRAYS = {
    **{
        np.dtype(kind).name: (NORMAL * 20).astype(kind)
        for kind in ("f4", "f8", "f2", "i1", "i2", "i8", ml_dtypes.bfloat16, ml_dtypes.float8_e5m2)
    },
    "int32": (NORMAL * 1e8).astype("i4"),
    "uint32": np.abs(NORMAL * 7e8).astype("u4"),
    "uint64": np.abs(NORMAL * 3e18).astype("u8"),
    # More than one piece, and a last byte that is not full.
    **{
        np.dtype(kind).name: RANDOM.integers(*span, 1_100_001).astype(kind)
        for kind, span in [
            (ml_dtypes.int4, (-8, 8)),
            (ml_dtypes.uint4, (1, 16)),
            (ml_dtypes.uint2, (1, 4)),
        ]
    },
    "float4": NORMAL.astype(ml_dtypes.float4_e2m1fn),
    "not finite float64": np.where(NORMAL > 3, np.nan, NORMAL),
    "uint16": np.abs(NORMAL * 9000).astype("u2"),
    "uint8": np.abs(NORMAL * 60).clip(0, 255).astype("u1"),
    "extreme bytes": np.full(70_000, 255, "u1"),
    "every float16": np.arange(1 << 16, dtype="u2").view("f2"),
    "subnormal float16": np.arange(1 << 10, dtype="u2").view("f2"),
    "bool": NORMAL > 1,
    "large mean": (NORMAL + 1e5).astype("f"),
    "tiny": (NORMAL * 1e-30).astype("f"),
    "huge": (NORMAL * 1e30).astype("f"),
    "not finite": np.where(NORMAL > 3, np.nan, np.where(NORMAL < -3, -np.inf, NORMAL)).astype("f"),
    "few": np.array([0, 1, 5], "f"),
}


@pytest.mark.parametrize("name", ARRAYS)
def test_figures_are_numpys(name, save):
    array = ARRAYS[name]
    (found,) = stats(save(models.holding(models.weight("w", array, array.dtype))), "--weights")[
        "weights"
    ]
    numbers = array.astype("f8")
    finite = numbers[np.isfinite(numbers)]
    assert (found["least"], found["most"]) == (finite.min(), finite.max())
    assert (found["zeros"], found["not_finite"]) == (
        (finite == 0).sum(),
        numbers.size - finite.size,
    )
    assert found["deviation"] == pytest.approx(finite.std(), rel=1e-6, abs=0)
    assert found["mean"] == pytest.approx(finite.mean(), rel=0, abs=1e-6 * finite.std())


def test_a_sparse_weight_counts_its_zeros(save):
    (found,) = stats(save(models.sparse()), "--weights")["weights"]
    assert found["zeros"] > 0
    assert found["least"] == 0


def test_a_weight_that_cannot_be_read_says_why(save):
    path = save(models.holding(models.external("gone.bin")))
    assert "is missing" in stats(path, "--weights")["weights"][0]["unread"]
    assert lines("stats", path, "--weights")[-1].startswith("w float32[2] - - - - - - ")


def test_a_selection_has_only_its_weights():
    found = stats(EXAMPLE, "--weights", "--op", "Conv")["weights"]
    assert [weight["type"].count(",") for weight in found] == [3, 0]
    assert "weights" not in stats(EXAMPLE)
