"""Finds the examples in the manual, and compares the output that they show with the real one.

The language of a code block says how it is tested:

    console    Lines that start with "$ " are shell commands. The lines below each must be what it
               prints, on standard output and standard error together.
    sh, yaml   Commands without output. Those of irlens are run and must succeed.
    toml       An expectation file, which `irlens check` must accept.
    python     Run by tests/frameworks/test_manual_code.py.
    text       What the Python block just before it prints. Anywhere else it fails a test.
    cpp, cmake Source code without output. tests/python/test_manual_cpp.py compiles cpp.md's C++.

A block in any other language, or in none, fails a test, since nothing would compare it.
In shown output, a line that holds only "..." stands for one or more lines that are left out.
The files that the commands name come from manual_files.py.
"""

import re
from dataclasses import dataclass

from harness import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
# It makes its own files with the frameworks, so tests/frameworks/test_tutorial.py runs it.
TUTORIAL = ROOT / "docs/tutorial.md"


@dataclass
class Block:
    language: str
    text: str
    printed: str | None = None  # For Python: the text block that follows it.


def blocks_of(markdown):
    blocks = []
    fenced = r"^( *)(````?|~~~)([^\n]*)\n(.*?)^\1\2$"
    for indent, _, language, text in re.findall(fenced, markdown, re.MULTILINE | re.DOTALL):
        text = re.sub(f"(?m)^{indent}", "", text)
        previous = blocks[-1] if blocks else Block("", "")
        if language == "text" and previous.language == "python" and previous.printed is None:
            previous.printed = text
        else:
            blocks.append(Block(language, text))
    return blocks


def commands_in(markdown):
    """Each command with the output that is shown for it, or None if its block shows none."""
    for block in blocks_of(markdown):
        if block.language == "console":
            before, *parts = re.split(r"(?m)^\$ (.*)\n", block.text)
            assert not before, f"no command prints this:\n{before}"
            yield from zip(parts[::2], parts[1::2], strict=True)
        elif block.language in ("sh", "yaml"):
            joined = block.text.replace("\\\n", "")
            for command in re.findall(r"(?m)^(?:- run: )?(irlens .*)", joined):
                yield command, None


def allowed_exit_codes(command, shown):
    codes = {0, 1} if command.startswith(("irlens check", "irlens diff", "irlens compare")) else {0}
    shows_an_error = shown and shown.splitlines()[-1].startswith("irlens: ")
    return codes | {2} if shows_an_error else codes


def matches(shown, real):
    """Whether `real` is the `shown` output. Spaces at the ends of lines do not count."""
    pattern = "".join(
        r"(?:.*\n)+" if line.strip() == "..." else re.escape(line.rstrip()) + r" *\n"
        for line in shown.splitlines()
    )
    return re.fullmatch(pattern, "".join(line + "\n" for line in real.splitlines())) is not None


def assert_shown(shown, real, example):
    assert matches(shown, real), f"{example}\n\nThe manual shows:\n{shown}\nIt prints:\n{real}"
