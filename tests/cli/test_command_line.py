"""Summaries, listings, terminals, errors and output files."""

import os
import re
import resource
import subprocess

import models
import onnx
import pytest
from harness import EXAMPLE, IRLENS, error, lines, on_terminal, output, run


def test_summary():
    proto = onnx.load(EXAMPLE)
    arrays = [onnx.numpy_helper.to_array(tensor) for tensor in proto.graph.initializer]
    summary = lines(EXAMPLE)
    assert summary == lines("show", EXAMPLE)
    assert f"Format onnx (IR {proto.ir_version}, opset 18)" in summary
    assert f"Producer pytorch {proto.producer_version}" in summary
    assert "Inputs image float32[1,3,32,32]" in summary
    assert "Outputs logits float32[1,10]" in summary
    assert f"Nodes {len(proto.graph.node)}" in summary
    (parameters,) = (line for line in summary if line.startswith("Parameters"))
    assert f"{sum(a.size for a in arrays):,} in {len(arrays)} tensors" in parameters
    assert f"({sum(a.nbytes for a in arrays):,} bytes)" in parameters
    assert any(line.startswith("Operators MatMul 32,") for line in summary)


def test_a_summary_fits_one_screen(save):
    nodes = [models.make_node(f"Operator{i}", [f"x{i}"], [f"y{i}"]) for i in range(500)]
    path = save(models.model(nodes, [n.input[0] for n in nodes], [n.output[0] for n in nodes]))
    summary = output(path).splitlines()
    assert len(summary) <= 24
    assert max(map(len, summary)) <= 80


def test_a_listing_has_one_aligned_line_for_each_node():
    nodes = onnx.load(EXAMPLE).graph.node
    rows = re.findall(r"^( *(\d+)  (\S+) +)(\S+)", output("show", EXAMPLE, "--attrs"), re.MULTILINE)
    assert [row[1:] for row in rows] == [(str(i), n.op_type, n.name) for i, n in enumerate(nodes)]
    assert len({len(row[0]) for row in rows}) == 1


@pytest.mark.parametrize("command", [["show"], ["show", "--attrs", "--weights"], ["stats"]])
def test_control_characters_are_escaped(save, command):
    nasty = "a\x1b[31m\n\u202e\x9b"
    node = models.make_node(nasty, [nasty], ["y"], f"{nasty}/n", domain=nasty, **{nasty: nasty})
    path = save(models.model([node], [models.value(nasty, [nasty])], name=nasty))
    text = output(*command, path)
    assert r"a\x1b[31m\n\u202e\x9b" in text
    assert all(line.isprintable() for line in text.split("\n"))


def test_bytes_that_are_not_text_are_escaped(save):
    assert r'blob="\xff\xfe\x00a"' in output("show", save(models.bytes_attribute()), "--attrs")


@pytest.mark.parametrize("command", [["show"], ["show", "--nodes"], ["stats"]])
def test_colour_only_on_a_terminal(command):
    plain = output(*command, EXAMPLE)
    coloured = on_terminal(*command, EXAMPLE).replace("\r", "")
    assert "\x1b" not in plain
    assert "\x1b[" in coloured
    assert re.sub(r"\x1b\[[\d;]+m", "", coloured) == plain
    assert "\x1b" not in on_terminal(*command, EXAMPLE, NO_COLOR="1")


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run(
        [IRLENS, "show", EXAMPLE, "--nodes"], stdout=writer, stderr=subprocess.PIPE, check=False
    )
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")


def test_a_full_standard_output_is_an_error():
    with open("/dev/full", "wb") as full:
        result = subprocess.run([IRLENS, EXAMPLE], stdout=full, stderr=subprocess.PIPE, check=False)
    assert result.returncode == 2
    assert b"No space left" in result.stderr


def test_standard_input_and_unusual_paths(save):
    data = EXAMPLE.read_bytes()
    assert output("-", input=data) == output(EXAMPLE)
    assert output("/dev/stdin", input=data) == output(EXAMPLE)
    assert output(save(data, "mödel 模型")) == output(EXAMPLE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "git lfs pull"),
        (EXAMPLE.read_bytes()[:4000], "truncated"),
        (EXAMPLE.read_bytes()[:5], "truncated"),
        (b"<!DOCTYPE html><html>", "web page"),
        (b"\n\n<!DOCTYPE html><html>", "web page"),
        (b"PK\x03\x04\x00\x00", "zip archive"),
        (b"\x80\x04cos\nsystem\n", "pickle"),
        (b"hello: this is text\n", "not a format"),
        (bytes(1000), "not a format"),
        (models.weight("w", [[1, 2]]).SerializeToString(), "not a format"),
        (models.optional().graph.SerializeToString(), "not a format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_input_names_the_file_and_the_cause(save, content, cause):
    path = save(content)
    message = error(path)
    assert message.startswith(f"irlens: {path}: ")
    assert cause in message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no file was given"),
        (["missing.onnx"], "missing.onnx: cannot open it: No such file"),
        ([EXAMPLE.parent], "this is a directory"),
        (["stast", EXAMPLE], 'did you mean "stats"?'),
        (["show", EXAMPLE, "--nope"], "--nope; see `irlens show --help`"),
        (["show", EXAMPLE, "stats"], "not expected"),
        (["show", EXAMPLE, "--radius", "2"], "add --around"),
        (["show", EXAMPLE, "--around", "3", "--radius", "-1"], "not a whole number"),
        (["show", EXAMPLE, "--between", "3"], "--between"),
        (["draw", EXAMPLE], "--output is required"),
        (["draw", EXAMPLE, "-o", "x.pdf"], "end its name in .html"),
        (["draw", EXAMPLE, "-o", "nowhere/x.svg"], "cannot write nowhere/x.svg"),
        (["draw", EXAMPLE, "-o", "x.svg", "--flat", "--depth", "1"], "contradict"),
        (["inspect"], "see `irlens inspect --help`"),
    ],
)
def test_bad_usage(tmp_path, arguments, cause):
    assert cause in error(*arguments, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("command", [["show"], ["stats"], ["draw"], ["inspect", "model"]])
def test_help_has_an_example(command):
    example = output(*command, "--help").split("Example:\n")[1]
    assert example.lstrip().startswith(f"irlens {' '.join(command)} ")


def test_a_failed_write_keeps_the_old_file(save):
    path = save(b"old", "picture.svg")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    assert "cannot write" in error("draw", EXAMPLE, "-o", path, preexec_fn=limit_file_size)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == b"old"


def test_the_model_is_never_overwritten(save):
    path = save(output("show", EXAMPLE, "--json").encode(), "snapshot.json")
    assert "is the model itself" in error("draw", path, "-o", path)
    assert output(path) == output(EXAMPLE)


def test_output_goes_through_a_link(save, tmp_path):
    target = save(b"old", "real.svg")
    (tmp_path / "link.svg").symlink_to(target)
    run("draw", EXAMPLE, "-o", tmp_path / "link.svg")
    assert target.read_text().endswith("</svg>\n")
