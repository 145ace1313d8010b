"""Runs the manual's commands and compares what they print. manual.py has the conventions."""

import os
import re
import subprocess

import pytest
from harness import EXAMPLE, IRLENS, run
from manual import (
    PAGES,
    TUTORIAL,
    allowed_exit_codes,
    assert_shown,
    blocks_of,
    commands_in,
    matches,
)
from manual_files import FILES, provide_files

TESTED_LANGUAGES = {"console", "sh", "yaml", "toml", "python"}
LANGUAGES_OF_SOURCE_CODE = {"cpp", "cmake"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_examples(markdown, folder):
    """Runs a page's commands in order, so that each finds what the earlier ones wrote."""
    path = f"{IRLENS.parent}:{os.environ['PATH']}"
    environment = {"PATH": path, "BROWSER": "true", "TMPDIR": folder}
    for command, shown in commands_in(markdown):
        provide_files(command, folder)
        done = subprocess.run(
            command,
            shell=True,
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        assert done.returncode in allowed_exit_codes(command, shown), f"{command}\n{done.stdout}"
        if shown is not None:
            assert_shown(shown, done.stdout, command)


def untested_blocks(markdown):
    known = TESTED_LANGUAGES | LANGUAGES_OF_SOURCE_CODE
    return [
        block.text
        for block in blocks_of(markdown)
        if block.language not in known
        or (block.language == "sh" and re.search(r"(?m)^\$ ", block.text))
    ]


@pytest.mark.parametrize("page", sorted(set(PAGES) - {TUTORIAL}), ids=lambda page: page.name)
def test_commands_print_what_it_shows(page, tmp_path):
    run_examples(page.read_text(), tmp_path)


@each_page
def test_it_shows_no_output_that_is_not_compared(page):
    assert untested_blocks(page.read_text()) == [], "see manual.py for how to show output"


def test_its_expectation_files_are_valid(tmp_path):
    blocks = [block for page in PAGES for block in blocks_of(page.read_text())]
    expectations = [block.text for block in blocks if block.language == "toml"]
    assert expectations
    for text in expectations:
        (tmp_path / "expected.toml").write_text(text)
        # The model has no delegates, so the check fails. An invalid file would give exit code 2.
        is_for_log = "recompilations" in text
        subject = FILES["trace.log.gz"] if is_for_log else EXAMPLE
        run("check", subject, "--expect", tmp_path / "expected.toml", code=0 if is_for_log else 1)


def test_an_altered_number_is_caught(tmp_path):
    page = "```console\n$ irlens model.onnx\n...\nNodes       109\n...\n```\n"
    run_examples(page, tmp_path)
    with pytest.raises(AssertionError, match="The manual shows"):
        run_examples(page.replace("109", "108"), tmp_path)


@pytest.mark.parametrize(
    "page",
    [
        "```sh\nirlens model.onnx\n```\n\n```text\nNodes 109\n```\n",
        "```\nNodes 109\n```\n",
        "- Prints:\n  ```json\n  {}\n  ```\n",
        "```sh\n$ irlens model.onnx\nNodes 109\n```\n",
        "```python\nprint(1)\n```\n```text\n1\n```\n```text\n2\n```\n",
    ],
)
def test_output_that_nothing_compares_is_caught(page):
    assert len(untested_blocks(page)) == 1


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("a\nb 1\nc\n", True),
        ("a\n...\n", True),
        ("...\nb 1\n...\n", True),
        ("a\nb 1\n", False),
        ("b 1\nc\n", False),
        ("a\n...\nb 1\nc\n", False),
        ("a\nb ...\nc\n", False),
        ("a\nb  1\nc\n", False),
        ("", False),
    ],
)
def test_only_a_line_of_dots_leaves_lines_out(shown, expected):
    assert matches(shown, "a\nb 1 \nc\n") == expected


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@each_page
def test_its_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), anchor
