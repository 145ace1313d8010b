"""`inspect model` beside the real Polygraphy."""

import contextlib
import io
import re
import subprocess
import sys
from pathlib import Path

import models
import numpy as np
import onnx
import pytest
from harness import CORPUS, EXAMPLE, MODELS, TORCHSCRIPT, error, on_terminal, output
from models import graph, holding, make_node, model, value, weight
from onnx import TensorProto, helper, numpy_helper
from polygraphy.logger import G_LOGGER
from polygraphy.tools._main import main

ELEMENTS = TensorProto.DataType.keys()[1:]
EVERYTHING = ["--show", "layers", "attrs", "weights"]
DISPLAYS = [
    [],
    ["--show", "layers"],
    ["--show", "attrs"],
    ["--show", "weights"],
    ["--show", "layers", "attrs"],
    EVERYTHING,
]


def polygraphy(*arguments):
    """Its output, or None where it fails or warns. It runs in this process, to save time."""
    G_LOGGER.once_logged.clear()
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            status = main(["inspect", "model", *map(str, arguments)])
        except Exception:
            return None
    text = printed.getvalue()
    return None if status or re.search(r"^\S*\[[WE]\] ", text, re.MULTILINE) else text


def assert_same(*arguments):
    expected = polygraphy(*arguments)
    assert expected is not None
    assert output("inspect", "model", *arguments).split("\n") == expected.split("\n")


def assert_same_or_printed(*arguments):
    expected = polygraphy(*arguments)
    printed = output("inspect", "model", *arguments)
    assert " Node(s) ----" in printed
    assert expected is None or printed.split("\n") == expected.split("\n")
    return expected is not None


@pytest.mark.parametrize("display", DISPLAYS, ids=" ".join)
@pytest.mark.parametrize("path", [EXAMPLE, TORCHSCRIPT])
def test_exports(path, display):
    assert_same(path, *display)


@pytest.mark.parametrize("path", CORPUS)
def test_corpus(path):
    displays = [*DISPLAYS, ["--list-unbounded-dds"]]
    compared = [assert_same_or_printed(path, *display) for display in displays]
    if not any(compared):
        pytest.skip("irlens prints it; Polygraphy fails or warns, so there is nothing to compare")


@pytest.mark.parametrize("path", MODELS)
def test_large_models(path):
    assert_same(path, "--show", "layers", "attrs", "--ignore-external-data")


@pytest.mark.parametrize("name", models.HARD)
def test_hard_cases(save, name):
    path = save(models.HARD[name]())
    for display in DISPLAYS:
        assert_same_or_printed(path, *display)


@pytest.mark.parametrize(
    "text",
    [
        "",
        " padded ",
        "two\nlines\n",
        "a\r\nb\rc\x0bd\x1ce\x85f\u2028g",
        "\u3000wide\xa0",
        "it's",
        "'\"\\",
        "\x00\x7f\u200b名😀",
    ],
)
def test_odd_text_everywhere(save, text):
    inner = graph(
        [make_node("Neg", [f"{text}x"], [f"n{text}"], text, s=text)],
        [],
        [f"n{text}"],
        doc_string=text,
    )
    nodes = [
        make_node(
            "Op",
            [f"{text}x", "", f"w{text}"],
            [f"u{text}", ""],
            text,
            s=text,
            ss=[text, "b"],
            g=inner,
        ),
        make_node(text, [], [f"v{text}", "y"]),
        make_node("Sink", [f"u{text}", f"v{text}"], []),
    ]
    strings = helper.make_tensor(f"w{text}", TensorProto.STRING, [2], [text.encode(), b"b"])
    proto = model(
        nodes, [value(f"{text}x", [text, 1])], weights=[strings], name=text, doc_string=text
    )
    proto.opset_import.add(domain=text, version=3)
    assert_same(save(proto), *EVERYTHING)


def test_repeated_and_conflicting_declarations(save):
    inner = graph(
        [make_node("Add", ["x", "w"], ["a"]), make_node("Neg", ["k"], ["b"])],
        [],
        ["b"],
        value_info=[value("x", [9])],
    )
    node = make_node("Op", ["x", "w", "ghost"], ["a", "y"], g=inner, to=1, dtype=0, target_type=16)
    node.attribute.extend(
        [helper.make_attribute("to", 999), helper.make_attribute("ints", [], attr_type=7)]
    )
    proto = model(
        [make_node("Constant", [], ["k"], value=weight("", 1)), node],
        [value("x", [1]), value("x", [2]), value("w", [5])],
        [value("y", None), value("x", [3]), value("w", [4]), value("y", [-1, None])],
        [weight("w", [1]), weight("w", [1, 2])],
        value_info=[
            value("a", [6]),
            value("a", [7]),
            value("ghost"),
            value("y", [8]),
            value("w", [0]),
        ],
    )
    for display in DISPLAYS:
        assert_same(save(proto), *display)


def test_float_attributes(save):
    numbers = np.random.default_rng(0).integers(0, 2**32, 2000, dtype=np.uint32).view(np.float32)
    edges = [0.0, -0.0, 1e-4, 1e-5, 1e15, 1e16, 100.0, 0.1, float("inf")]
    assert_same(
        save(model([make_node("Op", ["x"], ["y"], f=0.1, fs=[*edges, *numbers.tolist()])])),
        *EVERYTHING,
    )


def random_arrays(dtype, count=300):
    random = np.random.default_rng(0)
    for _ in range(count):
        shape = random.choice([1, 2, 3, 7, 12, 40], random.integers(0, 4))
        numbers = random.normal(size=shape) * 10.0 ** random.integers(-9, 10)
        numbers = [numbers, numbers.round(2), abs(numbers) + abs(numbers).max(), numbers.round()][
            random.integers(4)
        ]
        numbers = np.array(numbers)
        if random.random() < 0.2:
            numbers.flat[random.integers(numbers.size)] = random.choice(
                [np.nan, np.inf, -np.inf, -0.0]
            )
        with np.errstate(all="ignore"):
            if np.dtype(dtype).kind == "c":
                numbers = numbers + 1j * random.normal(size=shape).round(random.integers(9))
            yield np.array(numbers).astype(dtype)
    yield np.zeros((2, 0, 3), dtype)
    yield np.ones((1001,), dtype)
    yield np.ones((1000,), dtype)


def assert_values_as_numpy(path, arrays):
    """Also for the element types on which Polygraphy only warns, and still prints NumPy's text."""
    printed = re.findall(
        r"\| Values:\n((?: {8}.*\n)+)", output("inspect", "model", path, "--show", "weights")
    )
    assert [re.sub(r"(?m)^ {8}", "", text[:-1]) for text in printed] == [
        str(array) for array in arrays
    ]


@pytest.mark.parametrize("raw", [True, False], ids=["raw", "fields"])
@pytest.mark.parametrize("element", [name for name in ELEMENTS if name != "STRING"])
def test_values_of_every_element_type(save, element, raw):
    code = TensorProto.DataType.Value(element)
    arrays = list(random_arrays(helper.tensor_dtype_to_np_dtype(code)))
    tensors = [
        numpy_helper.from_array(array, f"w{i}")
        if raw
        else helper.make_tensor(f"w{i}", code, array.shape, array)
        for i, array in enumerate(arrays)
    ]
    assert_values_as_numpy(save(holding(*tensors)), map(numpy_helper.to_array, tensors))


@pytest.mark.parametrize("element", [name for name in ELEMENTS if re.search("FLOAT[1468]", name)])
def test_every_bit_pattern_of_the_small_floats(save, element):
    dtype = helper.tensor_dtype_to_np_dtype(TensorProto.DataType.Value(element))
    bits = int(re.search(r"\d+", element).group())
    numbers = np.arange(2**bits, dtype=f"uint{max(bits, 8)}").view(dtype)
    arrays = [*np.split(numbers, len(numbers) // 4), *map(np.array, numbers)]
    tensors = [numpy_helper.from_array(array, f"w{i}") for i, array in enumerate(arrays)]
    assert_values_as_numpy(save(holding(*tensors)), arrays)


def test_string_values(save):
    arrays = [np.array("one", object), np.array([["é" * i, "it's"] * 4 for i in range(30)], object)]
    assert_same(
        save(holding(*(numpy_helper.from_array(a, f"w{i}") for i, a in enumerate(arrays)))),
        *EVERYTHING,
    )


def test_external_data(tmp_path):
    path = tmp_path / "m.onnx"
    onnx.save(onnx.load(EXAMPLE), path, save_as_external_data=True, location="w.bin")
    assert_same(path, *EVERYTHING)
    (tmp_path / "data").mkdir()
    (tmp_path / "w.bin").rename(tmp_path / "data/w.bin")
    for flag in ("--external-data-dir", "--load-external-data", "--ext"):
        assert_same(path, *EVERYTHING, flag, tmp_path / "data")
    assert_same(path, "--show", "layers", "--ignore-external-data")
    assert polygraphy(path) is None
    assert "failed to load weights" in output("inspect", "model", path, *EVERYTHING)


def test_unbounded_shapes(save):
    nodes = [
        make_node("Tile", ["x", "b"], ["t"]),
        make_node("Abs", ["a"], ["b"]),
        make_node("Abs", ["x"], ["a"]),
        make_node("Expand", ["x", "a"], ["y"]),
        make_node("Min", ["a"], ["capped"]),
        make_node("Expand", ["x", "capped"], ["u"]),
    ]
    path = save(
        model(nodes, outputs=[value("y", ["new"])], value_info=[value("b", ["N", None, 2])])
    )
    assert_same(path, "--list-unbounded-dds")
    assert "[Variable (a)" in output("inspect", "model", path, "--list-unbounded-dds")


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "-q",
        "-v -q",
        "--silent",
        "--verbosity WARNING",
        "--verbosity error backend/onnx:info",
        "--verbosity tools/:warning",
        "--log-format no-colors --model-type onnx",
        "--log-format timestamp",
        "--log-file logs/out.txt",
    ],
)
def test_logging_flags(tmp_path, flags):
    (tmp_path / "m.onnx").symlink_to(EXAMPLE)
    log = tmp_path / "logs/out.txt"

    def observe(text):
        logged = log.read_text() if log.exists() else None
        log.unlink(missing_ok=True)
        return re.sub(r"\(\d\d:\d\d:\d\d\)", "(time)", text), logged

    arguments = ["inspect", "model", "./m.onnx", *flags.split()]
    command = [Path(sys.executable).with_name("polygraphy"), *arguments]
    ours = observe(output(*arguments, cwd=tmp_path))
    assert ours == observe(subprocess.check_output(command, cwd=tmp_path, text=True))


def test_a_terminal_gets_no_control_characters(save):
    text = on_terminal("inspect", "model", save(models.chain(models.NAMES)), "--show", "layers")
    assert "\x1b" not in text
    assert r"\x1b[31m\u202e" in text


@pytest.mark.parametrize("flags", ["--display-as trt", "--fp-to-fp16", "--model-type engine"])
def test_flags_that_cannot_be_met_are_refused(flags):
    assert flags.split()[0] in error("inspect", "model", EXAMPLE, *flags.split())
