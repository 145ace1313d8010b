"""Checks the rules of docs/architecture.md on what each folder of src/ may use.

The order of the folders is read from that page's table, so the page cannot go out of date.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Headers that only some systems have. Standard C++ headers never end in .h.
SYSTEM_HEADER = re.compile(
    r"<(sys/\w+|unistd|fcntl|spawn|signal|poll|fnmatch|glob|pwd|dirent|dlfcn|malloc|termios"
    r"|pthread|windows|io)\.h>|<csignal>"
)
# A call into the C library, as in `::mkdtemp(`, or a path that only Linux has.
SYSTEM_CALL = re.compile(r'(?<![\w>:)])::[a-z_]+\(|\bgetenv\(|"/proc/')
# The format's name may be printed and set anywhere, but not tested or kept for a later test.
FORMAT = r"(?:info\(\)|info_?)\.format\b"
FORMAT_TEST = re.compile(
    rf"{FORMAT}\s*(?:[=!]=|\.(?:starts_with|ends_with|find|contains)\()"
    rf"|(?:[=!]=|\bformat\w* =|\bformats?{{)\s*[\w.()\[\]>-]*{FORMAT}"
    rf"|(?:count|find|contains|is_among|is_one_of)\([^;]*{FORMAT}"
)
MAY_TEST_FORMATS = ("formats", "dialects", "compat")
INCLUDE = re.compile(r'#include "([\w/]+)/\w+\.\w+"')


def folder_order(architecture: str) -> list[str]:
    section = architecture.split("## Folders")[1].split("\n## ")[0]
    return re.findall(r"^\| `([\w/]+)` \|", section, re.MULTILINE)


def layer_of(folder: str, order: list[str]) -> str | None:
    return next((layer for layer in order if f"{folder}/".startswith(f"{layer}/")), None)


def faults_of(code: str, layer: str, order: list[str]) -> Iterator[tuple[int, str]]:
    """Yields the offset and a description of each fault."""
    for include in INCLUDE.finditer(code):
        used = layer_of(include[1], order)
        if used is not None and order.index(used) > order.index(layer):
            yield include.start(), f"{layer} may not include {used}, which is listed after it"
    if layer != "os":
        for use in (*SYSTEM_HEADER.finditer(code), *SYSTEM_CALL.finditer(code)):
            yield use.start(), f"{use[0]} belongs in src/os"
    if layer not in MAY_TEST_FORMATS:
        for test in FORMAT_TEST.finditer(code):
            yield test.start(), "ask dialects/format_traits.h, instead of testing the format's name"


def faults(root: Path) -> Iterator[str]:
    order = folder_order((root / "docs/architecture.md").read_text(encoding="utf-8"))
    layers = {root / "src": None, root / "python/native": order[-1]}
    for top, fixed_layer in layers.items():
        for path in sorted(p for p in top.rglob("*") if p.suffix in (".cpp", ".h")):
            name = path.relative_to(root)
            layer = fixed_layer or layer_of(path.parent.relative_to(top).as_posix(), order)
            if layer is None:
                yield f"{name}: its folder is not in the table of docs/architecture.md"
                continue
            code = re.sub(r"(^|\s)//.*", r"\1", path.read_text(encoding="utf-8"))
            for offset, fault in faults_of(code, layer, order):
                line = code.count("\n", 0, offset) + 1
                yield f"{name}:{line}: {fault}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).resolve().parent.parent)) or None)
