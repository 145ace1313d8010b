"""The command and Python fill in the same requests, so they take and refuse the same things."""

import inspect
import re
import shutil

import irlens
import models
import onnx
import pytest
from harness import EXAMPLE, FIXTURES, TORCHSCRIPT, error, output, run
from irlens import Comparison, Diff, Model

PROGRAM = FIXTURES / "executorch/secret.pte"
METHODS = FIXTURES / "executorch/methods.pte"

# The Python calls that together do what a command does.
CALLS = {
    "show": [irlens.load, Model.show],
    "stats": [irlens.load, Model.stats],
    "draw": [irlens.load, Model.draw],
    "view": [irlens.load, Model.view],
    "explain": [irlens.load, Model.explain],
    "check": [irlens.load, Model.check],
    "extract": [irlens.load, Model.extract],
    "inspect model": [irlens.load, Model.inspect],
    "diff": [irlens.load, irlens.diff, Diff.text, Diff.draw, irlens.diff_passes],
    "compare": [irlens.compare, Comparison.text, Comparison.draw],
}
ONLY_FLAGS = {
    # `from` is a word of Python's, so this is `Model.traced`.
    "*": {"from"},
    # The result holds the report in every format.
    "check": {"json", "junit", "markdown"},
    # The same. Python runs the models unless it gets values, and `load` takes the other options.
    "compare": {
        "json",
        "reproduce",
        "run",
        "graph",
        "ptd",
        "external_data_dir",
        "ignore_external_data",
    },
    # Python returns the report, and has no log.
    "inspect model": {"verbose", "quiet", "verbosity", "silent", "log_format", "log_file"},
}
ONLY_KEYWORDS = {
    # For a picture that is returned, and so has no file name to tell its format.
    "draw": {"format"},
    # The command's NODE, which is no flag.
    "explain": {"node"},
}
MODEL_PARAMETERS = {"self", "a", "b", "folder"}


def flags_of(command):
    """Each option's long flags in the help. All but the first are aliases."""
    rows = re.findall(
        r"^ {2,10}((?:-[\w-]+(?:, *)?)+)", output(*command.split(), "--help"), re.MULTILINE
    )
    return [re.findall(r"--[\w-]+", row) for row in rows]


def keywords_of(call):
    names = set(inspect.signature(call).parameters) - MODEL_PARAMETERS
    return names - {"source"} if call is irlens.load else names


def test_every_command_is_listed():
    assert set(output("--complete", "").split()) == {command.split()[0] for command in CALLS}


@pytest.mark.parametrize("command", CALLS)
def test_keywords_are_the_flags(command):
    flags = {names[0][2:].replace("-", "_") for names in flags_of(command)} - {"help"}
    keywords = set().union(*map(keywords_of, CALLS[command]))
    shared = set() if command in ("diff", "compare") else ONLY_FLAGS["*"]
    assert flags - keywords == shared | ONLY_FLAGS.get(command, set())
    assert keywords - flags == ONLY_KEYWORDS.get(command, set())


@pytest.mark.parametrize("command", CALLS)
def test_completions_are_the_flags(command):
    offered = output("--complete", *command.split(), "--").split()
    assert sorted(offered) == sorted(flag for names in flags_of(command) for flag in names)


def as_keywords(message):
    """A message of the command, with its options written as Python writes them."""
    message = re.sub(r"(add --[\w-]+) [A-Z]+$", r"\1", message.removeprefix("irlens: "))
    return re.sub(r"--([\w-]+)", lambda flag: flag[1].replace("-", "_") + "=", message)


@pytest.mark.parametrize(
    ("command", "call"),
    [
        ("show --radius 2", lambda m: m.show(radius=2)),
        ("show --around 1 --radius -1", lambda m: m.show(around=1, radius=-1)),
        ("show --redact", lambda m: m.show(redact=True)),
        ("show --json --style lazy", lambda m: m.show(json=True, style="lazy")),
        ("show --style eager", lambda m: m.show(style="eager")),
        ("show --json --weights --redact", lambda m: m.save("a", weights=True, redact=True)),
        ("show --display-as tf", lambda _: irlens.load(PROGRAM, display_as="tf")),
        ("show --shape-inference", lambda _: irlens.load(PROGRAM, shape_inference=True)),
        ("draw -o a.svg --flat --depth 0", lambda m: m.draw(flat=True, depth=0)),
        ("draw -o a.svg --depth 1.5", lambda m: m.draw(depth=1.5)),
        ("view -o a.svg", lambda m: m.view("a.svg")),
        ("explain 1 --line a.py:1", lambda m: m.explain(m.node(1), line="a.py:1")),
        ("check --delegates -1", lambda m: m.check(delegates=-1)),
        ("check --update", lambda m: m.check(update=True)),
        ("check --expect a --update --forbid x", lambda m: m.check("a", update=True, forbid="x")),
        ("inspect model --show layer", lambda m: m.inspect("layer")),
        (
            f"diff {PROGRAM} --weights --ignore-weights",
            lambda m: irlens.diff(m, m, weights=True, ignore_weights=True),
        ),
    ],
)
def test_a_bad_request_gets_the_same_answer(command, call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = command.split()
    words.insert(2 if words[0] == "inspect" else 1, PROGRAM)
    with pytest.raises(irlens.Error) as raised:
        call(irlens.load(PROGRAM))
    assert str(raised.value).replace("=True", "=") == as_keywords(error(*words))
    assert list(tmp_path.iterdir()) == []


def test_a_request_is_validated_before_its_model_is_read():
    assert "contradict" in error("draw", "absent.onnx", "-o", "a.svg", "--flat", "--depth", "1")


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"nodes": ["add"]}, TypeError, "nodes= takes True or False, not list"),
        ({"weights": "no"}, TypeError, "weights= takes True or False, not str"),
        ({"around": None}, TypeError, "not as NoneType"),
        ({"op": [None]}, TypeError, "op= takes a string, not NoneType"),
        ({"between": (0, 1, 2, 3)}, irlens.Error, "two values at a time"),
        ({"between": []}, irlens.Error, "empty list"),
    ],
)
def test_values_that_only_python_can_give_are_checked(options, kind, message):
    with pytest.raises(kind, match=message):
        irlens.load(EXAMPLE).show(**options)


def test_between_may_be_repeated():
    expected = output("show", EXAMPLE, "--between", 0, 2, "--between", 9, 10)
    assert irlens.load(EXAMPLE).show(between=[(0, 2), (9, 10)]) == expected


def test_an_etrecord_brings_source_lines():
    record = PROGRAM.with_suffix(".etrecord")
    expected = output("show", "--nodes", PROGRAM, "--etrecord", record)
    assert irlens.load(PROGRAM, etrecord=record).show(nodes=True) == expected


def test_explain_and_check_take_a_graph():
    model = irlens.load(METHODS)
    assert model.explain(0, graph="again") == output("explain", METHODS, "#0", "--graph", "again")
    assert model.check(graph="again").text == output("check", METHODS, "--graph", "again")


def test_a_loaded_model_refuses_what_it_would_ignore():
    with pytest.raises(irlens.Error, match="etrecord= goes with a file"):
        irlens.load(irlens.load(PROGRAM), etrecord=PROGRAM.with_suffix(".etrecord"))


def test_a_folder_of_passes_refuses_what_it_would_ignore(tmp_path):
    for name in ("0.pte", "1.pte"):
        shutil.copy(METHODS, tmp_path / name)
    assert "has no module or compilation" in error("diff", tmp_path, "--graph", "again")


def test_extract_infers_the_types_at_the_cut(tmp_path):
    (piece,) = irlens.load(TORCHSCRIPT).extract(tmp_path / "a.onnx", node="20..30")
    run("extract", TORCHSCRIPT, "--node", "20..30", "-o", tmp_path / "b.onnx")
    assert piece.read_bytes() == (tmp_path / "b.onnx").read_bytes()
    onnx.checker.check_model(piece)


def test_ignored_external_weights_are_not_overwritten(save):
    weights = save(bytes(400), "weights.json")
    path = save(models.holding(models.external("weights.json", shape=[100])))
    model = irlens.load(path, ignore_external_data=True)
    for write in (model.save, model.draw, model.extract, irlens.diff(model, model).draw):
        with pytest.raises(irlens.Error, match="is read with the model"):
            write(weights)
    assert weights.read_bytes() == bytes(400)
