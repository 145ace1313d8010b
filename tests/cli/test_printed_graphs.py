"""Text of FX, TorchScript and HLO, as people really paste it."""

import json

import pytest
from graph import Graph, attributes
from harness import FIXTURES, error, files_under, output, run, stats, warnings

TEXTS = [
    pytest.param(path, id=f"{folder}/{path.name}")
    for folder in ("fx", "hlo", "torchscript")
    for path in sorted((FIXTURES / folder).iterdir())
]


FRAGMENT = """async_compile = AsyncCompile()
# Graph fragment:
#   %y : [num_users=1] = call_function[target=torch.relu](args = (%x,), kwargs = {})
"""


def prefixed(text):
    return "".join(
        f"V1226 07:00:{n % 60:02}.{n * 977:06} 4242 torch/_dynamo/graph.py:1340] [0/0] {line}\n"
        for n, line in enumerate(text.splitlines())
    )


FORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "log": lambda text: f"loading {{\nlr = 0.1\nINFO:root:Got: {text}done (1 s)\nx = 3\n".encode(),
    "prefixes": lambda text: prefixed(text).encode(),
    "quoted": lambda text: "".join(f"> {line}\n" for line in text.splitlines()).encode(),
    "fenced": lambda text: f"It fails on:\n```python\n{text}```\nAny idea?".encode(),
    "web page": lambda text: text.replace("  ", "\xa0 ").encode(),
    "NUL": lambda text: f"started\0\n{text}".encode(),
    "colours": lambda text: text.replace(" = ", " \x1b[2m=\x1b[0m ").encode(),
    "spaces": lambda text: "".join(f"  {line} \n" for line in text.splitlines()).encode(),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("path", TEXTS)
def test_every_form_gives_the_same(path, form):
    found = run("show", "-", "--json", input=FORMS[form](path.read_text()))
    assert found.stderr == ""
    size = f'"file_size":{len(FORMS[form](path.read_text()))}'
    expected = output("show", path, "--json")
    assert found.stdout.replace(size, f'"file_size":{path.stat().st_size}') == expected


@pytest.mark.parametrize("path", TEXTS)
def test_a_cut_off_text_says_where(path):
    text = path.read_text()
    last = text.rindex("ROOT " if path.suffix == ".hlo" else "return ")
    for end in last - 1, last - 30:
        result = run("show", "-", input=text[:end].encode())
        assert f"cut off at line {len(text[:end].splitlines())}" in result.stderr


@pytest.mark.parametrize("path", files_under("IRLENS_CORPUS", "fx/*"))
def test_public_printouts_have_their_edges(path):
    if "tabular" in path.name:
        assert "print_tabular(), which is not supported" in error(path)
        return
    graph = Graph(path)
    assert not any(value.get("kind") == "undefined" for value in graph.values)
    assert all(node["inputs"] for node in graph.nodes if node["op"].startswith("aten.add"))
    run("check", path, code=1 if "draft" in path.name else 0)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"opcode  name  target  args  kwargs\n------  ----\n", "print_tabular()"),
        (b"class Net(nn.Module):\n  def forward(self, x):\n    return x\n", "Python source"),
        (FRAGMENT.encode(), "Inductor generated"),
        (repr((FIXTURES / "fx/classifier_graph.txt").read_text()).encode(), "inside a string"),
        (repr((FIXTURES / "fx/classifier_module.txt").read_text()).encode(), "inside a string"),
    ],
)
def test_neighbours_that_are_not_read_are_named(content, words, save):
    assert words in error(save(content))


def test_a_printed_program_is_the_saved_one():
    for name in "classifier", "choice", "reshaper":
        printed, saved = FIXTURES / f"fx/{name}_program.txt", FIXTURES / f"pt2/{name}.pt2"
        # A saved program has names for the arguments of Python's operators.
        assert name == "reshaper" or output("diff", printed, saved).startswith("the same")
        for key in "nodes", "macs", "parameters":
            assert stats(printed)[key] == stats(saved)[key]


def test_code_is_parsed_and_never_run(save, tmp_path):
    code = f"""def forward(self, x):
    y = open('{tmp_path}/made', 'w');  x = None
    z = [c for c in y]
    return z
"""
    assert warnings(save(code.encode()))[0].startswith("line 3 cannot be read")
    assert not (tmp_path / "made").exists()


def test_several_graphs_in_a_log_are_entries(save):
    text = "".join(
        (FIXTURES / f"fx/{name}_program.txt").read_text() for name in ("choice", "reshaper")
    )
    path = save(text.encode())
    assert (
        stats(path, "--graph", "forward_1")["ops"]
        == stats(FIXTURES / "fx/reshaper_program.txt")["ops"]
    )


@pytest.mark.parametrize("name", ["classifier_graph", "classifier_module", "choice_program"])
def test_a_trace_log_repeats_graphs_in_json_and_in_comments(name, save):
    path = FIXTURES / f"fx/{name}.txt"
    text = path.read_text()
    code = ["def forward(self, x):", "    y = torch.relu(x);  x = None", "    return (y,)"]
    quoted = "\n".join(json.dumps({"gm": form}) for form in (text, code))
    log = save(f"{text}V1226 cache.py:9] {quoted}\n{FRAGMENT}".encode())
    assert warnings(log) == []
    assert len(Graph(log).graphs) == len(Graph(path).graphs)
    assert output("diff", log, path).startswith("the same")


def test_torchscript_has_modules_lines_and_named_operands():
    graph = Graph(FIXTURES / "torchscript/classifier.txt")
    relu = graph.only("aten::relu")
    assert graph.json["scopes"][relu["scope"]]["name"] == "relu"
    assert graph.frames(relu)[0]["file"] == "torch/nn/functional.py"
    assert graph.shape(relu["outputs"][0]) == [1, 4, 4, 4]
    text = output("explain", FIXTURES / "torchscript/classifier.txt", "%input.1")
    assert "stride" in text


def test_torchscript_blocks_capture_outer_values():
    graph = Graph(FIXTURES / "torchscript/loop.txt")
    (call,) = graph.inside(graph.only("prim::If"), "block0")
    words = graph.nodes[graph.producers[call["inputs"][0]][0]]
    assert attributes(words) == {"value": 'still "large" (really'}
    assert graph.inside(graph.only("prim::If"), "block1") == []
    assert len(graph.only("prim::Loop")["outputs"]) == 2


PRINTED = """graph(%onnx::Add_0 : Float(2),
      %b : Tensor):
  %one : int = prim::Constant[value=1]()
  %sum : Tensor = aten::add(%onnx::Add_0, %b, %one)
  return (%sum)
"""


@pytest.mark.parametrize(
    ("printed", "typed"),
    [
        (" : ", ": "),
        (" : ", ":"),
        (" : ", "  :  "),
        (" : Tensor", ""),
        (" = ", "="),
        ("return (", "return("),
        (", ", ",\n      "),
        ("add(", "add(\n    "),
    ],
)
def test_torchscript_may_be_typed_as_its_parser_allows(printed, typed):
    clean, found = (
        run("show", "-", "--nodes", "--attrs", input=text.encode())
        for text in (PRINTED, PRINTED.replace(printed, typed))
    )
    assert "aten::add" in clean.stdout
    assert (found.stdout, found.stderr) == (clean.stdout, "")


def test_a_torchscript_group_has_the_graph_that_follows(save):
    text = b"""graph(%a : Float(2)):
  %1 : Float(2) = prim::TensorExprGroup_0(%a)
  return (%1)
with prim::TensorExprGroup_0 = graph(%a : Float(2)):
  %1 : Float(2) = aten::relu(%a)
  return (%1)
"""
    graph = Graph(save(text))
    assert [node["op"] for node in graph.inside(graph.only("prim::TensorExprGroup"))] == [
        "aten::relu"
    ]
    assert stats(save(text))["nodes"] == 2


def test_torchscript_names_end_with_their_block(save):
    text = b"""graph(%x : Float(2, strides=[1], device=cuda:0), %c : bool):
  %y : Tensor = prim::If(%c)
    block0():
      %r : Tensor = aten::sin(%x)
      -> (%r)
    block1():
      %r : Tensor = ^Scale[inplace=0](2.5)(%x)
      -> (%r)
  return (%y)
"""
    assert warnings(save(text)) == []
    graph = Graph(save(text))
    (call,) = graph.inside(graph.only("prim::If"), "block1")
    assert attributes(call) == {"inplace": 0, "scalars": "2.5"}
    (operand,) = (graph.values[number] for number in call["inputs"])
    assert attributes(operand, "metadata") == {"strides": "[1]", "device": "cuda:0"}
    assert (
        'nothing defines the graph output "%r"' in warnings(save(text.replace(b"(%y)", b"(%r)")))[0]
    )


def code(*lines, parameters="x"):
    body = "".join(f"        {line}\n" for line in lines)
    header = f"class GraphModule(torch.nn.Module):\n    def forward(self, {parameters}):\n"
    return (header + body).encode()


def test_comments_and_strings_open_no_graph(save):
    path = save(
        code(
            "# File: m.py:3 in forward, code: def forward(self, x): return x * 2",
            "y = torch._assert(x, 'in def forward(self)');  x = None",
            "# File: m.py:4 in forward, code: with torch.cuda.graph():",
            "return (y,)",
        )
    )
    assert (warnings(path), len(Graph(path).graphs), stats(path)["nodes"]) == ([], 1, 1)


@pytest.mark.parametrize(
    ("annotation", "element"),
    [
        ("Sym(IntTrueDiv(s0, 3))", "float64"),
        ("Sym(OpaqueUnaryFn_sqrt(ToFloat(s0)))", "float64"),
        ("Sym(0.5*ToFloat(TruncToInt(zuf0)))", "float64"),
        ("Sym(2*CeilToInt(IntTrueDiv(s0, 3)))", "int64"),
        ("Sym(Piecewise((s0, s0 > 2), (3, True)))", "int64"),
        ("Sym((s0 > 2) & (zf1 < 0.5))", "bool"),
        ("DTensor(bf16[2, 3][3, 1]cuda:0, S(0))", "bfloat16"),
    ],
)
def test_annotations_give_the_element_type(annotation, element, save):
    graph = Graph(save(code("return (x,)", parameters=f'x: "{annotation}"')))
    assert graph.values[0]["type"]["element"] == element


def test_defaults_and_the_literals_of_a_result_are_kept(save):
    graph = Graph(save(code("return {'a': x, 'b': 3}", parameters="x, power = 2")))
    assert attributes(graph.values[1], "metadata")["default"] == 2
    assert attributes(graph.only("constant")) == {"value": 3}
    assert attributes(graph.graphs[0], "metadata") == {"out_spec": "{a: *, b: *}"}


def test_the_settings_of_a_listed_module_are_compared(save):
    path = FIXTURES / "fx/classifier_module.txt"
    other = save(path.read_bytes().replace(b"stride=(2, 2)", b"stride=(3, 3)"))
    assert "extra_repr" in output("diff", path, other, code=1)


def test_a_program_that_is_cut_off_after_its_first_graph_says_so(save):
    text = (FIXTURES / "fx/choice_program.txt").read_bytes()
    (unsigned, first, *_) = warnings(save(text[: text.index(b"class true_graph_0")]))
    assert "any weights are counted as inputs" in unsigned
    assert 'calls "true_graph_0", which the text does not hold' in first
    text = (FIXTURES / "fx/classifier_program.txt").read_bytes()
    (only,) = warnings(save(text[: text.index(b"p_head_bias: PARAMETER")]))
    assert "a signature that lacks some of the graph's inputs" in only


@pytest.mark.parametrize("start", [b"ExportedProgram:", b"    class GraphModule"])
def test_a_program_without_its_signature_says_that_weights_count_as_inputs(save, start):
    text = (FIXTURES / "fx/classifier_program.txt").read_bytes()
    assert warnings(save(text[text.index(start) :])) == []
    (only,) = warnings(save(text[text.index(start) : text.index(b"Graph signature:")]))
    assert "any weights are counted as inputs" in only
