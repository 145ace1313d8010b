from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Case:
    """Two models, of which the second has a planted fault, or none."""

    kind: str
    a: Path
    b: Path
    inputs: Path
    # The nodes of `b` that have the fault, by index. Empty for a sound run.
    truth: set[int] = field(default_factory=set)
    # What runs in place of `b`, for a fault that is in the run and not in the file.
    executed: Path | None = None
