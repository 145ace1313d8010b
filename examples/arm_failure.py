"""Two real failures of ExecuTorch's Arm backend, each caught in a bundle under the given folder."""

import contextlib
import sys
from pathlib import Path
from typing import Any
from unittest import mock

import irlens
import torch
from executorch import exir
from executorch.backends.arm.tosa import backend
from executorch.backends.arm.tosa.compile_spec import TosaCompileSpec
from executorch.backends.arm.tosa.partitioner import TOSAPartitioner
from executorch.exir.backend.backend_api import to_backend

TARGET = TosaCompileSpec("TOSA-1.0+FP")


class Votes(torch.nn.Module):
    def forward(self, scores: torch.Tensor) -> torch.Tensor:
        counts = scores.relu().to(torch.int32)
        return counts.amax(dim=1)


class Ranking(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.score = torch.nn.Linear(8, 6)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        scores = self.score(features).sigmoid()
        return scores.sort(dim=1).values * 2


def fail_in_a_pass(folder: Path) -> None:
    """The partitioner accepts an integer reduction that TOSA's floating-point profile lacks."""
    program = torch.export.export(Votes(), (torch.randn(2, 8),))
    with irlens.capture(program, folder):
        exir.to_edge_transform_and_lower(program, partitioner=[TOSAPartitioner(TARGET)])


def fail_while_serializing(folder: Path) -> None:
    """Without a partitioner, an operator that TOSA lacks reaches the backend's loop over nodes."""
    program = exir.to_edge(torch.export.export(Ranking(), (torch.randn(2, 8),))).exported_program()
    lower = backend.process_call_function
    with irlens.capture(program, folder) as capture:
        # A backend's author would write these three lines into that loop.
        def lower_and_watch(node: torch.fx.Node, serializer: Any, *rest: Any) -> None:
            capture.attach("partial.tosa", serializer.serialize)
            with capture.node(node):
                lower(node, serializer, *rest)

        with mock.patch.object(backend, "process_call_function", lower_and_watch):
            to_backend("TOSABackend", program, TARGET._to_list())


def main() -> None:
    for fail in (fail_in_a_pass, fail_while_serializing):
        with contextlib.suppress(Exception):
            fail(Path(sys.argv[1], fail.__name__))


if __name__ == "__main__":
    main()
