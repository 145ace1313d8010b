import itertools

import pytest

pytest.register_assert_rewrite("harness")


@pytest.fixture
def save(tmp_path):
    """Writes a model, or bytes, to a new file."""
    numbers = itertools.count()

    def write(model, name=None):
        path = tmp_path / (name or f"model{next(numbers)}.onnx")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
        return path

    return write
