"""Runs the irlens command as a user would."""

import json
import os
import pty
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).resolve().parents[2]
IRLENS = Path(os.environ.get("IRLENS", ROOT / "build/release/irlens")).resolve()
UNDER_WINE = ROOT.joinpath("build/wine/bin/irlens").resolve() == IRLENS
EXAMPLE = ROOT / "examples/tiny_vit.onnx"
FIXTURES = ROOT / "tests/fixtures"
TORCHSCRIPT = FIXTURES / "tiny_vit_torchscript.onnx"


def run(*arguments, code=0, **options):
    """Runs irlens, requires the exit `code`, and returns the process with its output as text."""
    result = subprocess.run(
        [IRLENS, *map(str, arguments)], capture_output=True, timeout=300, check=False, **options
    )
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    if UNDER_WINE:
        result.stdout = re.sub(r"Z:(\\.*)", lambda path: path[1].replace("\\", "/"), result.stdout)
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
    command = ["dot", "-Tjson", "-Tsvg", "-O", directory / "picture.dot"]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""
    # Versions of Graphviz escape the text in their JSON differently.
    groups = ElementTree.parse(directory / "picture.dot.svg").iterfind(".//{*}g")
    boxes = [group for group in groups if group.get("class") in ("node", "cluster")]
    texts = [text.text.replace("\xa0", " ") for box in boxes for text in box.iterfind(".//{*}text")]
    return json.loads((directory / "picture.dot.json").read_text()), texts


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
