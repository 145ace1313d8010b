"""The plain values that the extension hands out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Frame:
    """One call in a node's stack trace."""

    file: str
    line: int
    function: str
    code: str


@dataclass(frozen=True)
class Origin:
    """A node of an earlier compiler stage that a node came from."""

    stage: str
    name: str
    op: str
