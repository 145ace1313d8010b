"""What an ExportedProgram knows about its graph's placeholders and outputs."""

from typing import Any

# The names that a saved program gives to these kinds of input.
STORED_KINDS = {"PARAMETER": "parameter", "BUFFER": "buffer", "CONSTANT_TENSOR": "tensor_constant"}


class Signature:
    def __init__(self, program: Any) -> None:
        """`program` is None for a bare graph, whose placeholders are all inputs."""
        self.program = program
        self.specs: dict[str, Any] = {}
        self.output_roles: dict[str, str] = {}
        if program is None:
            return
        signature = program.graph_signature
        self.specs = {s.arg.name: s for s in signature.input_specs if s.kind.name in STORED_KINDS}
        for spec in reversed(signature.output_specs):
            if spec.kind.name != "USER_OUTPUT":
                role = f"{spec.kind.name.lower()} {spec.target or ''}"
                self.output_roles[spec.arg.name] = role.rstrip()

    def stored(self, placeholder: str, example: Any) -> tuple[str, Any]:
        """A placeholder's role and tensor. An input has no role, and keeps its example."""
        spec = self.specs.get(placeholder)
        if spec is None:
            return "", example
        tensor = self.program.state_dict.get(spec.target, self.program.constants.get(spec.target))
        return (
            f"{STORED_KINDS[spec.kind.name]} {spec.target}",
            example if tensor is None else tensor,
        )

    def symbols(self) -> dict[str, list[int | None]]:
        ranges = {} if self.program is None else self.program.range_constraints
        return {str(name): [_bound(r.lower), _bound(r.upper)] for name, r in ranges.items()}


def _bound(number: Any) -> int | None:
    return int(number) if getattr(number, "is_Integer", False) and abs(number) < 2**63 else None
