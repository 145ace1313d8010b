"""Follows docs/tutorial.md from top to bottom, as one reader would."""

import os
import re
import subprocess

from harness import IRLENS, output
from manual import TUTORIAL, allowed_exit_codes, assert_shown, blocks_of, commands_in


def without_times(text):
    measured = r"[\d.]+( ms|%| .?MAC/s| .?B/s)"
    # The widths of the columns follow the times, and so does the padding before the first.
    return "\n".join(" ".join(line.split()) for line in re.sub(measured, "#", text).splitlines())


def run_commands(block):
    environment = {**os.environ, "BROWSER": "true", "TMPDIR": os.getcwd()}
    environment["PATH"] = f"{IRLENS.parent}:{environment['PATH']}"
    for command, shown in commands_in(f"```{block.language}\n{block.text}```"):
        done = subprocess.run(command, shell=True, env=environment, capture_output=True, text=True)
        assert done.returncode in allowed_exit_codes(command, shown), done.stderr
        if shown is not None:
            mask = without_times if "--profile" in command else str
            assert_shown(mask(shown), mask(done.stdout), command)


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks_of(TUTORIAL.read_text()):
        if block.language == "python":
            exec(block.text, names)
        else:
            run_commands(block)

    # A delegate call lies in the module of its payload, so no groups need to be discovered.
    by_record = output(
        "stats", "layers.pte", "--profile", "run.etdump", "--etrecord", "layers.etrecord"
    )
    assert re.search(r"(?m) ms .* layer4\.1 ~$", by_record)
    assert "stage.0" not in by_record
