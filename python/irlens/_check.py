from dataclasses import dataclass, field
from json import loads
from typing import Any

from . import _native

UNANSWERED = 2


@dataclass(frozen=True)
class CheckResult:
    """What `Model.check` gives. It is true if it passed, and prints as the command's report."""

    passed: bool
    text: str
    json: dict[str, Any] = field(repr=False)
    junit: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.text


def run_check(model: _native.Model, options: _native.CheckOptions) -> CheckResult:
    code, text, json, junit = _native.check(model, options)
    if code == UNANSWERED:
        raise _native.Error(text.rstrip())
    return CheckResult(code == 0, text, loads(json), junit)
