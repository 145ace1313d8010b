"""TFLite, beside LiteRT's own schema and interpreter."""

import base64
import json

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from flatbuffers import flexbuffers
from graph import Graph, attributes
from harness import FIXTURES, error, files_under, lines, output, run, stats, warnings

FOLDER = FIXTURES / "tflite"
FILES = [
    *(pytest.param(path, id=path.name) for path in sorted(FOLDER.glob("*.tflite"))),
    *files_under("IRLENS_CORPUS", "tflite/*.tflite"),
]


def members(enum):
    return {number: name for name, number in vars(enum).items() if not name.startswith("_")}


OPERATORS = members(schema.BuiltinOperator)


def unpacked(path):
    return schema.ModelT.InitFromPackedBuf(path.read_bytes())


def packed(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def made(kind, **fields):
    table = getattr(schema, f"{kind}T")()
    vars(table).update(fields)
    return table


def model_of(codes, operators, programs=0):
    main = made("SubGraph", operators=operators)
    others = [made("SubGraph", name=f"other{n}") for n in range(1, programs + 1)]
    return made("Model", version=3, operatorCodes=codes, subgraphs=[main, *others])


@pytest.mark.parametrize("path", FILES)
def test_operators_and_edges_are_those_of_the_schema(path):
    model, graph = unpacked(path), Graph(path)
    expected = []
    for program in model.subgraphs:

        def names(indices, program=program):
            return [
                None if i < 0 else (program.tensors[i].name or b"").decode() or f"tensor{i}"
                for i in ([] if indices is None else indices)
            ]

        for call in program.operators or []:
            code = model.operatorCodes[call.opcodeIndex]
            op = OPERATORS[max(code.builtinCode, code.deprecatedBuiltinCode)]
            op = code.customCode.decode() if op == "CUSTOM" else op
            if op not in ("ethos-u", "NeutronGraph"):
                expected.append((op, names(call.inputs), names(call.outputs)))
    found = [
        (node["op"], graph.names(node["inputs"]), graph.names(node["outputs"]))
        for node in graph.nodes
        if not node.get("implied") and node["op"] not in ("ethos-u", "NeutronGraph")
    ]
    assert sorted(found, key=repr) == sorted(expected, key=repr)


def test_weights_and_quantization_are_the_interpreters():
    path = FOLDER / "classifier.tflite"
    graph, interpreter = Graph(path, "--weights"), Interpreter(str(path))
    details = {tensor["name"]: tensor for tensor in interpreter.get_tensor_details()}
    assert len(graph.weights()) == 8
    for value in graph.values:
        theirs = details[value["name"]]
        assert value["type"]["shape"] == theirs["shape"].tolist()
        ours = attributes(value, "metadata").get("quantization", {"scale": [], "zero_point": []})
        stated = theirs["quantization_parameters"]
        assert np.array_equal(np.ravel(ours["scale"]).astype("f"), stated["scales"])
        assert np.array_equal(np.ravel(ours["zero_point"]), stated["zero_points"])
        assert ours.get("axis", 0) == stated["quantized_dimension"]
        if "tensor" in value:
            assert np.array_equal(graph.array(value), interpreter.get_tensor(theirs["index"]).flat)


def test_every_builtin_operator_has_its_name(save):
    codes = [
        made("OperatorCode", builtinCode=n, deprecatedBuiltinCode=min(n, 127)) for n in range(210)
    ]
    codes.append(made("OperatorCode", builtinCode=9000))
    path = save(packed(model_of(codes, [made("Operator", opcodeIndex=n) for n in range(211)])))
    assert [node["op"] for node in Graph(path).nodes] == [
        *map(OPERATORS.get, range(210)),
        "BUILTIN_9000",
    ]


def option_tables():
    for union, field in (
        ("BuiltinOptions", "builtinOptions"),
        ("BuiltinOptions2", "builtinOptions2"),
    ):
        for tag, name in members(getattr(schema, union)).items():
            if tag and vars(made(name)):
                yield pytest.param(field, tag, name, id=name)


def is_vector(name, key):
    return hasattr(getattr(schema, name), f"{key[0].upper()}{key[1:]}Length")


@pytest.mark.parametrize(("field", "tag", "name"), list(option_tables()))
def test_each_option_is_read_from_its_own_field(field, tag, name, save):
    """One operator has the defaults, and each of the others changes one field."""
    defaults = vars(made(name))
    defaults.pop("compositeAttributesFormat", None)
    changes = {}
    for key, default in defaults.items():
        if key in ("customAttributes", "compositeAttributes", "quantSpec"):
            changes[key] = list(flexbuffers.Dumps({key: 1}))
        elif is_vector(name, key):
            changes[key] = [1]
        else:
            changes[key] = "text" if default is None else type(default)(default != 1)
    calls = [
        made("Operator", **{f"{field}Type": tag, field: made(name, **change)})
        for change in [{}, *({key: value} for key, value in changes.items())]
    ]
    graph = Graph(save(packed(model_of([made("OperatorCode")], calls, programs=1))))
    plain, *changed = graph.nodes_of(0)
    for (key, value), node in zip(changes.items(), changed, strict=True):
        before, after = attributes(plain), attributes(node)
        if "ubgraph" in key or key == "calledComputations":
            assert [graph.graphs[s["graph"]]["name"] for s in node["subgraphs"]] == ["other1"]
            continue
        (differing,) = (other for other in after if after[other] != before.get(other))
        assert differing.replace("_", "").lower() == key.lower()
        if isinstance(after[differing], int | float):
            assert after[differing] == (1 if is_vector(name, key) else value)
            assert before.get(differing) == defaults[key]


def test_signatures_are_entry_graphs_and_control_flow_nests():
    path = FOLDER / "control.tflite"
    graph = Graph(path)
    assert [node["op"] for node in graph.inside(graph.only("IF"), "then")] == ["SIN", "ADD"]
    assert [node["op"] for node in graph.inside(graph.only("WHILE"), "cond")] == ["SUM", "LESS"]
    assert "input double_rows:0 float32[?,2] {signature rows}" in lines("show", "--nodes", path)
    # Both signatures call the graph that sets the variable, and it counts once.
    assert stats(path)["nodes"] == sum(len(p.operators) for p in unpacked(path).subgraphs)
    assert stats(path, "--graph", "count")["ops"]["VAR_HANDLE"] == 2
    assert "WHILE" not in stats(path, "--graph", "count")["ops"]


def extracted_weights(path, folder):
    run("extract", path, "--weights", "-o", folder)
    return {file.name: np.load(file) for file in folder.glob("*.npy")}


def test_strings_and_sparse_weights_have_their_values(tmp_path):
    graph = Graph(FOLDER / "control.tflite", "--weights")
    words = graph.json["tensors"][graph.weights()["StatefulPartitionedCall:1"]["tensor"]]
    assert base64.b64decode(words["data"]) == b"\1\0\0\0a" + bytes(4) + b"\5\0\0\0three"
    (weights,) = extracted_weights(FOLDER / "sparse.tflite", tmp_path / "sparse").values()
    interpreter = Interpreter(str(FOLDER / "sparse.tflite"))
    row = np.arange(16, dtype="f")[None] ** 2
    (expected,) = interpreter.get_signature_runner()(keras_tensor=row).values()
    assert np.count_nonzero(weights) == 12
    assert np.array_equal(row @ weights.T, expected)


def with_buffers_behind(model):
    """As the converter writes a model of over 2 GB."""
    stored = [b for b in model.buffers if b.data is not None and len(b.data)]
    tail, start = b"", 1 << 14
    for buffer in stored:
        buffer.offset, buffer.size = start + len(tail), len(buffer.data)
        tail, buffer.data = tail + bytes(buffer.data), None
    return packed(model).ljust(start, b"\0") + tail


def test_buffers_may_lie_behind_the_flatbuffer(save):
    original = FOLDER / "classifier.tflite"
    content = with_buffers_behind(unpacked(original))
    assert output("diff", "--weights", original, save(content)).startswith("the same")
    assert any("the file is cut off" in line for line in warnings(save(content[: 1 << 14])))


@pytest.mark.parametrize("name", ["weights.bin", "../weights.bin"])
def test_buffers_may_lie_in_another_file_of_the_folder(name, save):
    original = FOLDER / "classifier.tflite"
    model = unpacked(original)
    tensor = next(t for t in model.subgraphs[0].tensors if t.shape.tolist() == [4, 3, 3, 3])
    data = bytes(model.buffers[tensor.buffer].data)
    tensor.buffer, tensor.externalBuffer = 0, 7
    model.externalBufferGroups = [made("ExternalBufferGroup", name=name)]
    model.externalBuffers = [made("ExternalBuffer", id=7, offset=3, length=len(data))]
    path = save(packed(model), "inner/model.tflite")
    save(b"pad" + data, f"inner/{name}")
    if name.startswith(".."):
        assert "lies outside the model's directory" in warnings(path)[0]
    else:
        assert output("diff", "--weights", original, path).startswith("the same")


def test_a_convolution_counts_by_its_kernel():
    counts = [16 * 4 * 27, 16 * 4 * 9, 16 * 4 * 8, 5 * 8]
    assert stats(FOLDER / "classifier.tflite")["macs"] == sum(counts)


def test_the_gate_serves_vela(tmp_path):
    whole, parted = FOLDER / "classifier_vela.tflite", FOLDER / "interrupted_vela.tflite"
    expected = tmp_path / "expected.toml"
    run("check", whole, "--expect", expected, "--update")
    run("check", whole, "--expect", expected, "--delegates", 1, "--no-fallback")
    report = output("check", parted, "--expect", expected, code=1)
    assert "CUMSUM" in report
    assert "from 1 to 2" in report
    assert "#0 ethos-u unknown 1 tensor, 192 B 1 tensor, 64 B" in lines("stats", parted)
    pairs = json.loads(output("diff", "--json", FOLDER / "interrupted.tflite", parted, code=1))[
        "pairs"
    ]
    assert [pair["a"] for pair in pairs] == [[0, 1, 2], [3], [4], [5], [6, 7, 8, 9]]


def test_a_command_stream_is_extracted(tmp_path):
    run("extract", FOLDER / "classifier_vela.tflite", "-o", tmp_path / "out")
    (payload,) = (tmp_path / "out").iterdir()
    assert payload.read_bytes().startswith(b"COP1")


@pytest.mark.parametrize("path", files_under("IRLENS_CORPUS", "tflite/*[nuah].tflite"))
def test_accelerators_operators_are_delegate_calls(path):
    is_compiled = any(word in path.name for word in ("neutron", "edgetpu", "vela", "dispatch"))
    assert stats(path)["delegate_calls"] == is_compiled


def test_a_damaged_file_is_named(save):
    content = (FOLDER / "classifier.tflite").read_bytes()
    assert "cut off or damaged" in error(save(content[:2000]))
    model = unpacked(FOLDER / "classifier.tflite")
    model.subgraphs[0].operators[0].inputs = [99]
    assert "uses tensor 99" in error(save(packed(model)))


def test_an_option_whose_key_never_ends_stays_inside_its_buffer(tmp_path):
    options = b"k" + bytes([1, 2, 1, 1, 1, 7, 4, 2, 36, 1])
    code = made("OperatorCode", builtinCode=32, deprecatedBuiltinCode=32, customCode="Mine")
    path = tmp_path / "model.tflite"
    path.write_bytes(packed(model_of([code], [made("Operator", customOptions=list(options))])))
    assert attributes(Graph(path).nodes[0]) == {options.decode(): 7}
