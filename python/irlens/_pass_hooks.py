"""Watches the frameworks' pass managers. None has a hook of its own, so they are patched."""

import contextlib
import functools
import inspect
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from ._adapters import ModuleOfProgram
from ._patching import Call, patched

Save: TypeAlias = Callable[[object, str], None]


def _watched(step: Any, after: Callable[[Any, Any], None]) -> Any:
    """Managers tell passes apart by their class and name them in errors, so both are kept."""

    def run(program: Any, *arguments: Any, **keywords: Any) -> Any:
        result = step(program, *arguments, **keywords)
        after(program, result)
        return result

    if inspect.isfunction(step):
        return functools.wraps(step)(run)
    members = {
        "__call__": staticmethod(run),
        "__class__": property(lambda _: step.__class__),
        "__getattr__": lambda _, name: getattr(step, name),
        "__repr__": lambda _: repr(step),
    }
    return type(type(step).__name__, (), members)()


class _FxRun:
    """One call of an FX or ExecuTorch pass manager."""

    def __init__(self, save: Save, program: Any) -> None:
        self.save = save
        self.whole = program if hasattr(program, "graph_signature") else None

    def after(self, step: Any, program: Any, result: Any) -> None:
        if hasattr(result, "graph"):
            program = result
        else:
            program = getattr(result, "exported_program", getattr(result, "graph_module", program))
        if hasattr(program, "graph_signature"):
            self.whole = program
        elif self.whole is not None:
            program = ModuleOfProgram(program, self.whole)
        self.save(program, str(getattr(step, "__name__", type(step).__name__)))


class _Hooks:
    def __init__(self, save: Save) -> None:
        self.save = save
        self.running = threading.local()

    def fx_manager(self, call: Call, manager: Any, *arguments: Any, **keywords: Any) -> Any:
        program = next(iter((*arguments, *keywords.values())), None)
        # Constraints compare the passes themselves, so solve them before the passes are wrapped.
        if not manager._validated:
            (getattr(manager, "solve_constraints", None) or manager.validate)()
        is_outermost = not getattr(self.running, "manager", False)
        if is_outermost:
            self.save(program, "input")
        run = _FxRun(self.save, program)
        steps = manager.passes
        manager.passes = [_watched(step, functools.partial(run.after, step)) for step in steps]
        self.running.manager = True
        try:
            return call(manager, *arguments, **keywords)
        finally:
            manager.passes = steps
            self.running.manager = not is_outermost

    def lone_fx_pass(self, call: Call, step: Any, graph_module: Any) -> Any:
        """`to_executorch` calls its passes without a manager."""
        if getattr(self.running, "manager", False):
            return call(step, graph_module)
        self.running.manager = True
        try:
            result = call(step, graph_module)
        finally:
            self.running.manager = False
        _FxRun(self.save, graph_module).after(step, graph_module, result)
        return result

    def cutlass_manager(self, call: Call, manager: Any) -> Any:
        self.save(manager.dag_ir, "input")
        return call(manager)

    def cutlass_pass(self, call: Call, step: Any) -> Any:
        result = call(step)
        self.save(step.dag_ir, type(step).__name__)
        return result


@contextlib.contextmanager
def hooked(save: Save) -> Iterator[None]:
    """Calls `save` before the outermost manager runs, and after every pass."""
    hooks = _Hooks(save)
    targets: list[tuple[str, str, Call]] = [
        ("torch.fx.passes.infra.pass_manager", "PassManager", hooks.fx_manager),
        ("torch.fx.passes.pass_manager", "PassManager", hooks.fx_manager),
        ("executorch.exir.pass_manager", "ExportedProgramPassManager", hooks.fx_manager),
        ("torch.fx.passes.infra.pass_base", "PassBase", hooks.lone_fx_pass),
    ]
    for package in ("cutlass_cppgen", "cutlass"):
        module = f"{package}.backend.evt.passes.pass_manager"
        targets.append((module, "EVTPassManager", hooks.cutlass_manager))
        targets.append((module, "EVTPassBase", hooks.cutlass_pass))
    with contextlib.ExitStack() as patches:
        for module, name, hook in targets:
            if (owner := getattr(sys.modules.get(module), name, None)) is not None:
                patches.enter_context(patched(owner, "__call__", hook))
        yield
