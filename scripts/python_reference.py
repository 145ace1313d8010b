"""Writes docs/api.md from the signatures and docstrings of the Python package."""

import ast
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "python/irlens"
PAGE = ROOT / "docs/api.md"
INTRODUCTION = """\
# Python reference

Which functions and classes does the package have? [Python](python.md) shows how to use them. A
keyword does what the command's flag of that name does, and `irlens COMMAND --help` describes each.
`scripts/python_reference.py` makes this page from the docstrings.
"""

Definition = ast.FunctionDef | ast.ClassDef


def statements(module: str) -> list[ast.stmt]:
    (path,) = PACKAGE.glob(f"{module}.py*")
    return ast.parse(path.read_text(encoding="utf-8")).body


def definitions(body: list[ast.stmt]) -> dict[str, Definition]:
    """A function comes after its overloads, and so replaces them."""
    return {item.name: item for item in body if isinstance(item, Definition)}


def fields(owner: ast.ClassDef) -> dict[str, str]:
    annotated = (item for item in owner.body if isinstance(item, ast.AnnAssign))
    return {ast.unparse(item.target): ast.unparse(item.annotation) for item in annotated}


def keywords(name: str) -> list[str]:
    owner = definitions(statements("_keywords")).get(name)
    if not isinstance(owner, ast.ClassDef):
        return []
    inherited = [keyword for base in owner.bases for keyword in keywords(ast.unparse(base))]
    return [*fields(owner), *inherited]


def signature(function: ast.FunctionDef) -> str:
    given = function.args
    result = ast.unparse(function.returns or ast.Constant(None)).replace("_native.", "")
    if "property" in map(ast.unparse, function.decorator_list):
        return f"{function.name}: {result}"
    defaults = [None] * (len(given.args) - len(given.defaults)) + given.defaults + given.kw_defaults
    words = [
        parameter.arg + (f"={ast.unparse(default)}" if default else "")
        for parameter, default in zip(given.args + given.kwonlyargs, defaults, strict=True)
    ]
    if given.vararg or given.kwonlyargs or given.kwarg:
        words.insert(len(given.args), "*" + (given.vararg.arg if given.vararg else ""))
    if given.kwarg and isinstance(options := given.kwarg.annotation, ast.Subscript):
        words += [f"{keyword}=" for keyword in keywords(ast.unparse(options.slice))]
    call = f"{function.name}({', '.join(word for word in words if word != 'self')})"
    return call if result == "None" else f"{call} -> {result}"


def members(owner: ast.ClassDef) -> Iterator[str]:
    for name, kind in fields(owner).items():
        yield f"- `{name}: {kind}`"
    for name, member in definitions(owner.body).items():
        if isinstance(member, ast.FunctionDef) and not name.startswith("_"):
            text = " ".join((ast.get_docstring(member) or "").split())
            yield f"- `{signature(member)}`" + (f"\\\n  {text}" if text else "")


def section(prefix: str, item: Definition) -> str:
    text = ast.get_docstring(item)
    assert text, f"{item.name} has no docstring"
    if isinstance(item, ast.FunctionDef):
        parts = [f"`{signature(item)}`", text]
    else:
        parts = [text, "\n".join(members(item))]
    return "\n\n".join([f"## {prefix}.{item.name}", *filter(None, parts)]) + "\n"


def page() -> str:
    exported = [
        definitions(statements(item.module))[alias.name]
        for item in statements("__init__")
        if isinstance(item, ast.ImportFrom) and item.module
        for alias in item.names
    ]
    exported.sort(key=lambda item: (isinstance(item, ast.ClassDef), item.name))
    helpers = [item for item in definitions(statements("testing")).values() if item.name[0] != "_"]
    sections = [section("irlens", item) for item in exported]
    sections += [section("irlens.testing", item) for item in helpers]
    return "\n".join([INTRODUCTION, *sections])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
