from dataclasses import dataclass, field
from json import loads
from typing import Any

from . import _native

# The command's exit codes.
PASSED = 0
UNANSWERED = 2


@dataclass(frozen=True)
class CheckResult:
    """What `Model.check` gives. It is true if it passed, and prints as the command's report."""

    passed: bool
    text: str
    json: dict[str, Any] = field(repr=False)
    junit: str = field(repr=False)
    markdown: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.text


def run_check(model: _native.Input, expect_text: str | None, **options: object) -> CheckResult:
    code, text, json, junit, markdown = _native.check(model, expect_text, **options)
    if code == UNANSWERED:
        raise _native.Error(text.rstrip())
    return CheckResult(code == PASSED, text, loads(json), junit, markdown)
