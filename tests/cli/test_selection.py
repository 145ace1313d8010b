import re

import models
import pytest
from harness import EXAMPLE, TORCHSCRIPT, Picture, error, lines, output, snapshot, stats
from models import make_node


@pytest.fixture
def diamond(save):
    """a -> b -> d -> e and a -> c -> d, with a side branch from c and a shared constant."""
    nodes = [
        make_node("Relu", ["x"], ["va"], "a"),
        make_node("Add", ["va", "k"], ["vb"], "b"),
        make_node("Neg", ["va"], ["vc"], "c"),
        make_node("Mul", ["vb", "vc"], ["vd"], "d"),
        make_node("Add", ["vd", "k"], ["y"], "e"),
        make_node("Abs", ["vc"], ["z"], "side"),
        make_node("Constant", [], ["k"], "const", value_float=2.0),
    ]
    return save(models.model(nodes, outputs=["y", "z"]))


def names(*arguments):
    return " ".join(re.findall(r"^ *\d+  \S+ +(\S+)", output("show", *arguments), re.MULTILINE))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--node c", "c"),
        ("--node 2", "c"),
        ("--node #2", "c"),
        ("--node vc", "c"),
        ("--node e --node a", "a e"),
        ("--node 1..3", "b c d"),
        ("--node c*", "c const"),
        ("--op add", "b e"),
        ("--op A*", "b e side"),
        ("--op Neg --op Mul", "c d"),
        ("--around c", "a c d side"),
        ("--around c --radius 0", "c"),
        ("--around b --radius 2", "a b c d e const"),
        ("--between a d", "a b c d"),
        ("--between e c", "c d e"),
        ("--between a b --between c side", "a b c side"),
        ("--between a e --op Add", "b e"),
        ("--around side --node e", "c e side"),
    ],
)
def test_ways_to_select(diamond, options, expected):
    assert names(diamond, *options.split()) == expected
    assert names(*options.split(), diamond) == expected


def test_every_command_takes_the_same_selection(diamond, tmp_path):
    options = ["--between", "c", "d"]
    assert stats(diamond, *options)["ops"] == {"Neg": 1, "Mul": 1}
    assert [node["name"] for node in snapshot(diamond, *options)["nodes"]] == ["c", "d"]
    report = output("inspect", "model", diamond, "--show", "layers", *options)
    assert re.findall(r"Node (\d)", report) == ["2", "3"]
    assert Picture(diamond, tmp_path, *options).pairs == [
        ("Mul", "… Add #4"),
        ("Neg", "Mul"),
        ("Neg", "… Abs #5"),
        ("… Add", "Mul"),
        ("… Relu", "Neg"),
    ]


def test_omitted_neighbours_are_marked(diamond):
    assert lines("show", diamond, "--node", "c") == [
        "2 Neg c float32[2] (va [from omitted #0]) -> vc [2 omitted users]",
        "... 6 other nodes omitted",
    ]


@pytest.mark.parametrize("path", [EXAMPLE, TORCHSCRIPT])
@pytest.mark.parametrize("scope", ["blocks.1.mlp", "1.mlp", "/blocks/blocks.1/mlp", "*.1.ml?"])
def test_scopes(path, scope):
    assert stats(path, "--scope", scope)["ops"] == {"MatMul": 2, "Add": 2, "Relu": 1}


def test_a_scope_is_not_a_prefix(save):
    path = save(models.chain(["/layers.1/Relu", "/layers.10/Relu", "/layers.1/mlp/Relu"]))
    assert names(path, "--scope", "layers.1") == "/layers.1/Relu /layers.1/mlp/Relu"


def test_nodes_inside_subgraphs(save):
    path = save(models.capture())
    assert names(path, "--node", "t") == names(path, "--node", "#1/then_branch/0") == "if t"
    assert names(path, "--node", "if") == "if e t"
    assert names(path, "--around", "relu") == "relu if e t"
    assert stats(path, "--node", "t")["ops"] == {"Add": 1}


def test_a_node_inside_a_function(save, tmp_path):
    path = save(models.with_function())
    assert "0 LeakyRelu float32[2] (a) -> b alpha=@k" in lines(
        "show", path, "--attrs", "--op", "LeakyRelu"
    )
    assert "LeakyRelu" in Picture(path, tmp_path, "--node", "#c::F/0").labels


def test_an_ambiguous_name_lists_the_candidates(save):
    message = error("show", save(models.chain(["n", "n", ""])), "--node", "n")
    assert 'could be #0 Relu "n", #1 Relu "n"' in message


def test_a_name_that_is_another_nodes_index(save):
    path = save(models.chain(["1", "0", "2"]))
    assert "is ambiguous" in error("show", path, "--node", "1")
    assert names(path, "--node", "#1") == "0"
    assert names(path, "--node", "2") == "2"


@pytest.mark.parametrize("typed", [*models.NAMES, "名\\n2"])
def test_any_name_can_be_typed(save, typed):
    assert stats(save(models.chain(models.NAMES)), "--node", typed)["nodes"] == 1


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        (["--node", "/head/Gem"], 'did you mean "/head/Gemm"'),
        (["--around", "patches/conv"], 'did you mean "/patches/Conv"'),
        (["--node", "qqqqqq"], "irlens show --nodes"),
        (["--node", "9999"], "counted from 0"),
        (["--node", "image"], "is an input or a weight"),
        (["--op", "Sofmax"], 'did you mean "Softmax"'),
        (["--scope", "blocks.1.atention"], 'did you mean "blocks.1.attention"'),
        (["--scope", "head", "--op", "Conv"], "no node meets all parts"),
    ],
)
def test_unknown_names(options, hint):
    message = error("show", TORCHSCRIPT, *options)
    assert str(TORCHSCRIPT) in message
    assert hint in message


def test_nodes_with_no_path_between(diamond):
    assert "no path joins" in error("show", diamond, "--between", "b", "side")
