"""Compiles the manual's C++ examples against the public headers. They show no output."""

import subprocess

from harness import ROOT
from manual import blocks_of

# The names that the examples use without defining them.
DECLARATIONS = """
#include <iostream>
struct Op;
extern const irlens::Ir<const Op*> ir;
extern const Op* some_node;
void lower(const Op*);
"""


def test_the_examples_compile():
    blocks = blocks_of((ROOT / "docs/cpp.md").read_text())
    examples = [block.text for block in blocks if block.language == "cpp"]
    assert examples
    headers = [f"#include <irlens/{path.name}>\n" for path in (ROOT / "include/irlens").iterdir()]
    functions = [f"void example{number}() {{\n{text}}}\n" for number, text in enumerate(examples)]
    subprocess.run(
        ["c++", "-std=c++20", "-fsyntax-only", "-I", ROOT / "include", "-x", "c++", "-"],
        input="".join([*headers, DECLARATIONS, *functions]),
        text=True,
        check=True,
    )
