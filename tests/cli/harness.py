"""Runs the irlens command as a user would."""

import json
import os
import pty
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).resolve().parents[2]
IRLENS = Path(os.environ.get("IRLENS", ROOT / "build/release/irlens")).resolve()
EXAMPLE = ROOT / "examples/tiny_vit.onnx"
FIXTURES = ROOT / "tests/fixtures"
TORCHSCRIPT = FIXTURES / "tiny_vit_torchscript.onnx"


def run(*arguments, code=0, **options):
    """Runs irlens, requires the exit `code`, and returns the process with its output as text."""
    result = subprocess.run(
        [IRLENS, *map(str, arguments)], capture_output=True, timeout=300, check=False, **options
    )
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert result.returncode == code, result.stderr
    return result


def output(*arguments, **options):
    return run(*arguments, **options).stdout


def error(*arguments, **options):
    """Requires exit code 2, and returns the single line on standard error."""
    result = run(*arguments, code=2, **options)
    assert result.stdout == ""
    (line,) = result.stderr.splitlines()
    return line


def warnings(*arguments):
    """The messages on standard error, without their "irlens: FILE: warning: " prefix."""
    return [
        line.split(": ", 2)[2].removeprefix("warning: ")
        for line in run(*arguments).stderr.splitlines()
    ]


def lines(*arguments):
    """The lines of standard output, with each run of spaces collapsed to one."""
    return [" ".join(line.split()) for line in output(*arguments).splitlines()]


def changes(*arguments):
    """The lines of a diff that finds changes, without the totals that it opens with."""
    return output("diff", *arguments, code=1).split("\n\n", 1)[-1].splitlines()


def stats(*arguments):
    return json.loads(output("stats", "--json", *arguments))


def snapshot(*arguments):
    return json.loads(output("show", "--json", *arguments))


def on_terminal(*arguments, **environment):
    """What irlens prints when its standard output is a pseudo-terminal."""
    reader, writer = pty.openpty()
    inherited = {key: value for key, value in os.environ.items() if key != "NO_COLOR"}
    with subprocess.Popen(
        [IRLENS, *map(str, arguments)],
        stdout=writer,
        env={**inherited, "TERM": "xterm", **environment},
    ):
        os.close(writer)
        received = b""
        try:
            while chunk := os.read(reader, 65536):
                received += chunk
        except OSError:  # How Linux reports that the other side has closed.
            pass
    os.close(reader)
    return received.decode()


class Picture:
    """A drawing's JSON geometry."""

    def __init__(self, path, directory, *options):
        run("draw", path, "-o", directory / "picture.json", *options)
        self.json = json.loads((directory / "picture.json").read_text())
        self.objects = self.json["objects"]
        self.boxes = [item for item in self.objects if "pos" in item]
        self.labels = [box["label"] for box in self.boxes]
        self.frames = [item["label"] for item in self.objects if "bb" in item]
        self.edges = self.json["edges"]

    def ends(self, edge):
        return self.objects[edge["tail"]]["label"], self.objects[edge["head"]]["label"]

    @property
    def pairs(self):
        return sorted(map(self.ends, self.edges))

    def text_of(self, label):
        (box,) = (box for box in self.boxes if box["label"] == label)
        return box["comment"].splitlines()


def svg_texts(path, directory, *options):
    run("draw", path, "-o", directory / "picture.svg", *options)
    root = ElementTree.parse(directory / "picture.svg")
    return ["".join(text.itertext()) for text in root.iterfind(".//{*}text")]


def graphviz(path, directory, *options):
    """Lays out the DOT output with Graphviz, and returns its JSON and all the text it draws."""
    run("draw", path, "-o", directory / "picture.dot", *options)
    result = subprocess.run(
        ["dot", "-Tjson", directory / "picture.dot"], capture_output=True, check=True
    )
    assert result.stderr == b""
    graph = json.loads(result.stdout)
    drawn = [step for item in graph.get("objects", []) for step in item.get("_ldraw_", [])]
    return graph, [step["text"] for step in drawn if "text" in step]


def files_under(variable, pattern):
    """Test parameters for the files in a folder that only some machines have."""
    folder = os.environ.get(variable)
    if not folder:
        return [pytest.param(None, marks=pytest.mark.skip(reason=f"{variable} is not set"))]
    paths = sorted(Path(folder).glob(pattern))
    assert paths, f"{folder} has no {pattern}"
    return [pytest.param(path, id=str(path.relative_to(folder))) for path in paths]


CORPUS = files_under("IRLENS_CORPUS", "onnx/**/*.onnx")
MODELS = files_under("IRLENS_MODELS", "*.onnx")
