"""PyTorch's lazy tensors. Their IR is reachable only as text, which the C++ reader takes."""

from typing import Any

import torch

from .. import _native
from .common import Translation, producer


def from_tensors(roots: Any) -> Translation:
    tensors = [roots] if isinstance(roots, torch.Tensor) else list(roots)
    if not all(isinstance(root, torch.Tensor) and root.device.type == "lazy" for root in tensors):
        raise TypeError("only tensors on the 'lazy' device have a graph")
    lazy = torch._C._lazy
    model = _native.load(lazy._get_tensors_text(tensors).encode()).model
    builder = _native.Builder(model)
    metadata = {}
    try:
        metadata["backend_text"] = lazy._get_tensors_backend(tensors)
    except RuntimeError as error:
        builder.warn(f"the backend gave no text: {error}")
    return Translation(builder.finish(model.format, producer("torch"), metadata))
