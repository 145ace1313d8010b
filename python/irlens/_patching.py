import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

Call: TypeAlias = Callable[..., Any]


@contextlib.contextmanager
def patched(owner: type, method: str, hook: Call) -> Iterator[None]:
    """`hook` gets the original method, and then the call's arguments."""
    original = vars(owner)[method]

    @functools.wraps(original)
    def call(*arguments: Any, **keywords: Any) -> Any:
        return hook(original, *arguments, **keywords)

    setattr(owner, method, call)
    try:
        yield
    finally:
        setattr(owner, method, original)
