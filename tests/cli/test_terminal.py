"""Progress, Ctrl-C and the shells' completion."""

import os
import pty
import signal
import subprocess

import pytest
from harness import EXAMPLE, IRLENS, ROOT, output

CLEAR = b"\r\x1b[K"


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_long_work_shows_and_leaves_no_trace(is_interrupted, tmp_path):
    """A pipe that stays open makes it long."""
    reader, writer = pty.openpty()
    command = [IRLENS, "draw", "-", "-o", tmp_path / "a.svg"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=writer,
        env=environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        shown = b""
        while not shown.endswith(b" s"):
            shown += os.read(reader, 100)
        assert shown.startswith(CLEAR + b"irlens: reading, 1 s")
        if is_interrupted:
            process.send_signal(signal.SIGINT)
            process.wait()
        else:
            process.communicate(EXAMPLE.read_bytes())
    assert os.read(reader, 1000).endswith(CLEAR)
    assert process.returncode == (-signal.SIGINT if is_interrupted else 0)
    assert [path.name for path in tmp_path.iterdir()] == ([] if is_interrupted else ["a.svg"])


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        (["d"], ["draw", "diff"]),
        (["inspect", ""], ["model"]),
        (["check", "a.pte", "--no"], ["--no-fallback"]),
        (["a.onnx", "--att"], ["--attrs"]),
        (["draw", ""], []),
    ],
)
def test_completion_offers_the_commands_own_words(words, offered):
    assert output("--complete", *words).split() == offered


def test_bash_completes():
    script = """source "$0"; COMP_WORDS=(irlens draw --al); COMP_CWORD=2; _irlens "$1"
    echo "${COMPREPLY[@]}" """
    command = ["bash", "-c", script, ROOT / "completions/irlens.bash", IRLENS]
    assert subprocess.check_output(command, text=True) == "--all-edges\n"
