"""`irlens check` against expectations, and with none."""

import json
import os
import shutil
import subprocess
from xml.etree import ElementTree

import models
import numpy as np
import pytest
import tomllib
from harness import EXAMPLE, FIXTURES, IRLENS, TORCHSCRIPT, error, files_under, output, run
from onnx import TensorProto
from onnx.helper import make_node

PROGRAMS = FIXTURES / "executorch"
XNNPACK = PROGRAMS / "xnnpack.pte"
RECORDED = (XNNPACK, "--etrecord", PROGRAMS / "xnnpack.etrecord")
ETHOS = PROGRAMS / "ethos_u.pte"
UINT8 = models.TensorProto.UINT8
STORED = FIXTURES / "expect_v1.toml"


@pytest.fixture
def check(tmp_path):
    """The messages of all that does not pass."""

    def messages(toml, *arguments, code=1):
        (tmp_path / "expected.toml").write_text(toml)
        arguments = ("check", "--json", "--expect", tmp_path / "expected.toml", *arguments)
        report = json.loads(output(*arguments, code=code))
        assert report["outcome"] == ["passed", "failed", "unanswered"][code]
        return [item["message"] for item in report["checks"] if item["outcome"] != "passed"]

    return messages


def test_stored_expectations_are_all_checked():
    report = json.loads(output("check", "--json", "--expect", STORED, *RECORDED))
    assert [item["outcome"] for item in report["checks"]] == ["passed"] * 22
    assert {item["check"] for item in report["checks"]} == tomllib.loads(
        STORED.read_text()
    ).keys() - {"irlens_expect", "ignore_quantize"}


def test_all_mismatches_come_at_once_with_their_direction(check):
    toml = """
        delegates = 3
        [backends]
        EthosUBackend = "at least once"
        [fallback]
        "aten.erf.default" = "2..4"
        [delegated]
        "aten.linear.default" = "..1"
        [payload]
        XNNAdd = 0
    """
    assert check(toml, *RECORDED) == [
        "delegate calls fell from 3 to 2",
        "calls of EthosUBackend fell from at least 1 to 0",
        "calls of XnnpackBackend rose from 0 to 2",
        "fallback aten.erf.default fell from at least 2 to 0",
        "fallback aten.cumsum.default rose from 0 to 1",
        "delegated aten.linear.default rose from at most 1 to 2",
        "payload XNNAdd rose from 0 to 1",
    ]


def test_a_mismatch_has_its_source_line():
    first, second, last = output("check", "--no-fallback", *RECORDED, code=1).splitlines()
    assert first == "fallback aten.cumsum.default rose from 0 to 1"
    assert second.startswith("    #1  from networks.py:100: return self.second(torch.cumsum(")
    assert last == "1 check: 1 failed"


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ("--delegates 1", 0),
        ("--delegates 0", 1),
        ("--delegates 1 --no-fallback", 1),
        ("--no-fallback --ignore-quantize", 0),
        ("--forbid *::dequantize*", 1),
        ("--require EthosUBackend", 0),
    ],
)
def test_flags_for_the_simple_cases(flags, code):
    assert ("passed:" in output("check", ETHOS, *flags.split(), code=code)) == (code == 0)


def test_ignore_quantize_goes_by_meaning_and_not_by_name(save):
    def flags(domain):
        node = make_node("QuantizeLinear", ["x", "x"], ["y"], domain=domain)
        return (
            save(models.model([node], outputs=[models.value("y", element=UINT8)])),
            "--no-fallback",
            "--ignore-quantize",
        )

    run("check", *flags(""))
    run("check", *flags("vendor"), code=1)


def test_any_key_about_delegation_makes_other_fallbacks_fail(check):
    assert check("delegates = 2", XNNPACK) == ["fallback aten.cumsum.default rose from 0 to 1"]


@pytest.mark.parametrize(
    "spelling",
    [
        '"aten.sum.dim_IntList"',
        "aten.sum.dim_IntList",
        "aten_sum_dim_int_list",
        '"aten::sum.dim_IntList"',
        '"aten::sum.IntList_out"',
        "torch.ops.aten.sum.dim_IntList",
        "exir_ops.edge.aten.sum.dim_IntList",
        "executorch_exir_dialects_edge__ops_aten_sum_dim_IntList",
        '"<EdgeOpOverload: aten.sum.dim_IntList>: schema = aten::sum(Tensor self, int[1]? dim)"',
        '"aten.sum.*"',
        '"aten::s?m.*"',
        '"aten_sum_*"',
    ],
)
def test_usual_spellings_are_one_operator(check, spelling):
    toml = f'[fallback]\n{spelling} = 1\n"aten.[!s]*" = "0.."\n"aten.sub.*" = 1'
    (message,) = check(toml, PROGRAMS / "secret_choice.pte")
    assert message.endswith("rose from 1 to 2")


@pytest.mark.parametrize(
    "name",
    [
        "aten.add_.Tensor",
        "aten.add.Scalar",
        "aten_add_tensor_1",
        "aten.ad.Tensor",
        "my.add.Tensor",
        "aten._add.Tensor",
    ],
)
def test_similar_names_are_other_operators(check, name):
    assert "fallback aten.add.Tensor rose from 0 to 1" in check(
        f'[fallback]\n"{name}" = 1', PROGRAMS / "classifier.pte"
    )


def test_a_static_view_counts_only_when_it_is_listed(check):
    assert not any("view" in message for message in check("[fallback]", PROGRAMS / "views.pte"))
    toml = '[fallback]\n"*" = "0.."\naten_view_copy_default = 1'
    assert check(toml, PROGRAMS / "views.pte") == [
        "fallback aten_view_copy_default rose from 1 to 4"
    ]
    assert "fallback aten.view_copy.default rose from 0 to 1" in check(
        "[fallback]", PROGRAMS / "reshaper.pte"
    )


def test_operators_are_found_in_bodies_functions_and_delegates(check, save):
    assert check('forbidden = ["Mul"]', save(models.capture())) == [
        "forbidden Mul rose from 0 to 1"
    ]
    inner = models.with_function().functions[0].node[0].op_type
    assert check(f'required = ["{inner}"]', save(models.with_function()), code=0) == []
    assert check('forbidden = ["XNNAdd", "XNNDiv"]', XNNPACK) == [
        "forbidden XNNAdd rose from 0 to 1"
    ]
    assert len(check('forbidden = ["c::Op", "Op", "Ops"]', save(models.holding()))) == 2


@pytest.mark.parametrize("toml", ["static_shapes = true", 'element_types = ["float32", "int64"]'])
def test_types_are_inferred_or_the_check_is_unanswered(check, save, toml):
    assert check(toml, TORCHSCRIPT, code=0) == []
    nodes = [make_node("Op", ["x"], ["t"], domain="c"), make_node("Relu", ["t"], ["y"])]
    (message,) = check(toml, save(models.model(nodes)), code=2)
    assert "shape inference stopped at #0 Op" in message


def test_types_and_signatures(check, save):
    toml = """
        element_types = ["int8"]
        inputs = ["x: float32[3]"]
        outputs = []
        static_shapes = true
    """
    path = save(
        models.model(
            [make_node("Relu", ["x"], ["y"])],
            [models.value("x", ["N"])],
            [models.value("y", ["N"])],
        )
    )
    assert check(toml, path) == [
        "input 0 changed from x: float32[3] to x: float32[N]",
        "outputs rose from 0 to 1: y: float32[N]",
        'float32 tensors rose from 0 to 2: "x" float32[N], "y" float32[N]',
        'tensors of dynamic size rose from 0 to 2: "x" float32[N], "y" float32[N]',
    ]
    assert "<=9" in check("static_shapes = true", PROGRAMS / "reshaper.pte")[0]


def test_budgets_hold_to_the_byte(check):
    arena = json.loads((PROGRAMS / "xnnpack.json").read_text())["arenas"]["forward"][0]
    sizes = {
        "file_size": XNNPACK.stat().st_size,
        "weights": 4 * (9 * 8 + 9 * 4),
        "planned_memory": arena,
    }
    for slack, code in ((0, 0), (-1, 1)):
        toml = "[budget]\n" + "".join(f"{key} = {size + slack}\n" for key, size in sizes.items())
        assert [
            message.endswith("bytes, 1 B over") for message in check(toml, XNNPACK, code=code)
        ] == [True] * 3 * code


@pytest.mark.parametrize(
    ("toml", "path", "remedy"),
    [
        ('[fallback]\n"*" = "0.."\n[delegated]\n"aten.add.Tensor" = 0', ETHOS, "--etrecord"),
        ('[fallback]\n"*" = "0.."\n[payload]\nADD = 0', ETHOS, "cannot see"),
        ('forbidden = ["aten.erf.default"]', XNNPACK, "--etrecord"),
        ('required = ["aten.linear.default"]', ETHOS, "--etrecord"),
        ('[budget]\nweights = "1 GB"', ETHOS, "file_size"),
        ('[budget]\nweights = "1 GB"', FIXTURES / "lazy/steps.txt", "check a saved model"),
        ("[budget]\nplanned_memory = 1", EXAMPLE, "ExecuTorch"),
        ("inputs = []", PROGRAMS / "methods.pte", "several graphs"),
        ("[inputs]\nforwad = []", XNNPACK, "no graph"),
        ("delegates = 0", PROGRAMS / "xnnpack.etrecord", "check the .pte"),
    ],
)
def test_what_the_file_cannot_answer_never_passes(check, toml, path, remedy):
    (message,) = check(toml, path, code=2)
    assert remedy in message


def test_a_cut_off_program_passes_no_gate_and_makes_no_baseline(save, tmp_path):
    path = save(XNNPACK.read_bytes()[:-100], "cut.pte")
    assert "cut off" in run("check", path, "--delegates", 2, code=2).stderr
    assert "no baseline" in error("check", path, "--expect", tmp_path / "a.toml", "--update")


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("delegate = 2", 'line 1: there is no key "delegate"; did you mean "delegates"'),
        ("\n[fallbacks]", 'line 2: there is no table "fallbacks"; did you mean "fallback"'),
        ("[budget]\nweight = 1", 'did you mean "weights"'),
        ("[fallback]\ndelegates = 2", "move it above the first table"),
        ("file_size = 1", "belongs under [budget]"),
        ("fallback = []", "is a table"),
        ("[fallback]\naten::add.out = 1", "line 2 is not TOML"),
        ('[fallback]\naten_add_tensor = 1\n"aten.add.Tensor" = 2', "are the same"),
        ('delegates = "3..1"', "needs a count"),
        ("delegates = -1", "needs a count"),
        ("delegates = true", "needs a count"),
        ("delegates = 1.5", "whole number"),
        ('static_shapes = "true"', "true or false"),
        ('element_types = ["fp32"]', "no element type"),
        ('[budget]\nweights = "1,5 MB"', "number of bytes"),
        ("größe = 1", "line 1 is not TOML"),
        ("delegates = 1 ж", "line 1 is not TOML"),
        ('forbidden = ["""\\é"""]', "line 1 is not TOML"),
        ('forbidden = ["""\\ é"""]', "line 1 is not TOML"),
        ("[=", "line 1 is not TOML"),
        pytest.param("\n" + "a." * 200_000 + "a = 1", "line 2 has more than 32 dots", id="deep"),
        ("irlens_expect = 2", "upgrade irlens"),
        ("# to do", "nothing is expected"),
        ("forbidden = []", "nothing is expected"),
    ],
)
def test_a_mistake_in_the_expectations_is_an_error(save, toml, message):
    assert message in error("check", XNNPACK, "--expect", save(toml.encode(), "a.toml"))


def test_a_continued_string_may_start_with_any_letter(save):
    path = save('element_types = ["""\\\n  été"""]'.encode(), "a.toml")
    assert '"été"' in error("check", XNNPACK, "--expect", path)


STRINGS = ["'''\n#'''", '"""a"#"""', '"""a""""', '"""a\\"""#"""', "'a\\'"]


@pytest.mark.parametrize("string", [*STRINGS, '""'])
def test_no_string_hides_a_deep_key(save, string):
    path = save(f"x = [{string}, {{{'a.' * 33}a = 1}}]".encode(), "a.toml")
    assert "more than 32 dots" in error("check", XNNPACK, "--expect", path)


@pytest.mark.parametrize("string", STRINGS)
def test_update_tells_comments_from_strings(tmp_path, string):
    path = tmp_path / "a.toml"
    path.write_text(f"forbidden = [{string}]  # why\n")
    forbidden = tomllib.loads(path.read_text())["forbidden"]
    run("check", *RECORDED, "--expect", path, "--update")
    written = path.read_text()
    assert tomllib.loads(written)["delegates"] == 2
    assert tomllib.loads(written)["forbidden"] == forbidden
    assert written.count("#") == forbidden[0].count("#") + 1
    assert "# why" in written


def test_strings_and_comments_hold_any_number_of_dots(save):
    names = [f"aten.absent{number}.default" for number in range(40)]
    toml = f"forbidden = {names}  # {'.' * 40}"
    assert run("check", *RECORDED, "--expect", save(toml.encode(), "a.toml")).returncode == 0


@pytest.mark.parametrize("name", ["absent.toml", ""])
def test_missing_expectations_are_an_error(name):
    assert "no such file" in error("check", XNNPACK, "--expect", name)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_expectations_as_windows_saves_them(save, encoding):
    path = save(STORED.read_text().replace("\n", "\r\n").encode(encoding), "a.toml")
    assert output("check", "--json", "--expect", path, *RECORDED) == output(
        "check", "--json", "--expect", STORED, *RECORDED
    )


def test_update_writes_a_sorted_baseline(tmp_path):
    run("check", *RECORDED, "--expect", tmp_path / "a.toml", "--update")
    written = tomllib.loads((tmp_path / "a.toml").read_text())
    assert list(written.pop("delegated").items()) == [
        ("aten.add.Tensor", 1),
        ("aten.linear.default", 2),
        ("aten.relu.default", 1),
        ("aten.sigmoid.default", 1),
    ]
    assert written == {
        "irlens_expect": 1,
        "delegates": 2,
        "backends": {"XnnpackBackend": 2},
        "fallback": {"aten.cumsum.default": 1},
    }


@pytest.mark.parametrize(
    "path",
    [
        *sorted(PROGRAMS.glob("*.pte")),
        EXAMPLE,
        TORCHSCRIPT,
        FIXTURES / "pt2/reshaper.pt2",
        FIXTURES / "lazy/steps.txt",
        # The weights of linear_external.pte cannot be read, which fails any check.
        *files_under("IRLENS_CORPUS", "executorch/[!ol]*.pte"),
    ],
)
def test_a_model_and_its_snapshot_pass_its_baseline_and_no_other_does(path, tmp_path, save):
    expect = ("--expect", tmp_path / "a.toml")
    run("check", path, *expect, "--update")
    first = (tmp_path / "a.toml").read_text()
    run("check", save(output("show", "--json", path).encode()), *expect, "--update")
    assert (tmp_path / "a.toml").read_text() == first
    assert subprocess.call([IRLENS, "check", save(models.capture()), *expect]) in (1, 2)


def test_update_keeps_comments_and_all_that_still_holds(tmp_path):
    path = shutil.copy(STORED, tmp_path)
    run("check", *RECORDED, "--expect", path, "--update")
    assert (tmp_path / STORED.name).read_text() == STORED.read_text()

    changed = (
        STORED.read_text()
        .replace('"at least once"', "5")
        .replace("[2,8]", "[3,8]")
        .replace("= 432", "= 1")
    )
    (tmp_path / STORED.name).write_text(changed.replace('"aten.sin.*" = "..1"', '"aten.sin.*" = 1'))
    assert "weights rose" in output("check", *RECORDED, "--expect", path, "--update", code=1)
    expected = (
        changed.replace("= 5", "= 1")
        .replace("[3,8]", "[2,8]")
        .replace('"aten.sin.*" = "..1"\n', "")
    )
    assert (tmp_path / STORED.name).read_text() == expected


def test_update_takes_no_stream():
    assert "name a file" in error("check", XNNPACK, "--expect", "/dev/stdout", "--update")


def test_nothing_is_written_over_what_is_read(save):
    typo, model = save(b"delegate = 1", "a.toml"), save(XNNPACK.read_bytes())
    assert "no key" in error("check", model, "--expect", typo, "--update")
    assert "the model itself" in error("check", model, "--expect", model, "--update")
    assert "holds the expectations" in error("check", model, "--expect", typo, "--junit", typo)
    assert (typo.read_bytes(), model.read_bytes()) == (b"delegate = 1", XNNPACK.read_bytes())


def test_names_stay_text_in_toml_xml_and_the_report(save, tmp_path):
    nodes = [make_node(name, ["x"], [f"v{i}"]) for i, name in enumerate([*models.NAMES, "a*[b]"])]
    path = save(
        models.model([*nodes, make_node("EPContext", ["x"], ["y"], domain="com.microsoft")])
    )
    run("check", path, "--expect", tmp_path / "a.toml", "--update")
    assert tomllib.loads((tmp_path / "a.toml").read_text())["fallback"].keys() == {
        *models.NAMES,
        "a*[b]",
    }
    assert "\x1b" not in output(
        "check", path, "--no-fallback", "--junit", tmp_path / "a.xml", code=1
    )
    suite = ElementTree.parse(tmp_path / "a.xml").find("testsuite")
    assert len(suite.findall("testcase/failure")) == int(suite.get("failures")) == len(nodes)


def test_junit_tells_failures_from_errors(save, tmp_path):
    toml = save(b'delegates = 2\nrequired = ["aten.erf.default"]', "a.toml")
    run("check", XNNPACK, "--expect", toml, "--junit", tmp_path / "a.xml", code=2)
    cases = ElementTree.parse(tmp_path / "a.xml").iterfind(".//testcase")
    assert {case.get("name"): [child.tag for child in case] for case in cases} == {
        "delegates": [],
        "fallback aten.cumsum.default": ["failure"],
        "required aten.erf.default": ["error"],
    }


def test_a_failure_outlasts_a_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.call([IRLENS, "check", XNNPACK, "--no-fallback"], stdout=writer) == 1
    os.close(writer)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (models.model([make_node("Add", ["x", "ghost"], ["y"])]), "nothing defines"),
        (models.cycle(), "dependency cycle"),
        (
            models.model([make_node("Relu", ["x"], ["y"]), make_node("Neg", ["y"], ["y"])]),
            "more than once",
        ),
        (
            models.model([make_node("Relu", ["x"], ["y"]), make_node("Neg", ["x"], ["z"])]),
            "1 dead node",
        ),
        (models.holding(models.external("gone.bin")), "is missing"),
        (
            models.holding(
                TensorProto(name="w", data_type=1, dims=[3], raw_data=np.ones(2, "f").tobytes())
            ),
            '"w"',
        ),
    ],
)
def test_structure_is_checked_when_nothing_is_expected(save, model, message):
    path = save(model)
    fault, summary = output("check", path, code=1).splitlines()
    assert (message in fault, summary) == (True, "1 check: 1 failed")
    assert output("check", save(output("show", "--json", path).encode()), code=1).startswith(fault)


@pytest.mark.parametrize(
    "path",
    [
        EXAMPLE,
        *sorted(PROGRAMS.glob("*.pte")),
        *sorted(FIXTURES.glob("pt2/c*.pt2")),
        *files_under("IRLENS_CORPUS", "tosa/**/v1*variables.tosa"),
    ],
)
def test_sound_models_pass(path):
    assert output("check", path).startswith("passed: no dangling input")


FAULTY = {
    "nothing defines": models.model([make_node("Add", ["x", "ghost"], ["y"])]),
    "dependency cycle": models.cycle(),
    "is missing": models.holding(models.external("gone.bin")),
    'uses "a" before': models.model(
        [make_node("Neg", ["a"], ["y"]), make_node("Relu", ["x"], ["a"])]
    ),
}


@pytest.mark.parametrize("fault", FAULTY)
def test_a_fault_fails_any_check_unless_it_is_waived(check, save, fault):
    path = save(FAULTY[fault])
    for toml in ('forbidden = ["Sin"]', '[budget]\nfile_size = "1 MB"'):
        (message,) = check(toml, path)
        assert fault in message
        assert check(f"structure = false\n{toml}", path, code=0) == []
    assert fault in output("check", path, "--delegates", 0, code=1)
    assert check("structure = false", path, "--delegates", 0, code=0) == []


@pytest.mark.parametrize("fault", ["nothing defines", "dependency cycle"])
def test_a_snapshot_need_not_confess_its_faults(save, fault):
    stored = json.loads(output("show", "--json", save(FAULTY[fault])))
    path = save(json.dumps({**stored, "diagnostics": []}).encode(), "a.json")
    assert fault in output("check", path, "--forbid", "Sin", code=1)


@pytest.mark.parametrize(
    ("call", "is_dead"),
    [
        ("torch.ops.aten.sin.default(y)", True),
        ("y.sin()", True),
        ("torch.nn.functional.relu(y)", True),
        ("torch.nn.functional.relu(y, inplace = True)", False),
        ("torch.add(x, x, out = y)", False),
        ("y.add_(x)", False),
        ("torch._C._set_grad_enabled(False)", False),
        ("torch.ops.aten._assert_async.msg(y, 'no')", False),
        ("torch.ops.aten.rand_like.default(y)", False),
        ("torch.ops.vendor.log.default(y)", False),
    ],
)
def test_a_node_with_effects_is_not_dead(save, call, is_dead):
    text = f"""class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[2]"):
        y: "f32[2]" = x * 2
        z: "f32[2]" = {call};  z = None
        return (y,)
"""
    assert ("1 dead node" in output("check", save(text.encode(), "a.txt"), code=is_dead)) == is_dead


@pytest.mark.parametrize("has_effect", ["true", "false"])
def test_an_effect_keeps_every_call_of_its_computation(save, has_effect):
    inner = "negate(p)"
    if has_effect == "true":
        inner = 'custom-call(p), custom_call_target="log", custom_call_has_side_effect=true'
    text = f"""HloModule m
shared {{
  p = f32[2] parameter(0)
  ROOT r = f32[2] {inner}
}}
ENTRY main {{
  x = f32[2] parameter(0)
  a = f32[2] call(x), to_apply=shared
  b = f32[2] call(x), to_apply=shared
  ROOT y = f32[2] abs(x)
}}
"""
    report = output("check", save(text.encode(), "a.hlo"), code=has_effect == "false")
    assert report.startswith("passed" if has_effect == "true" else "2 dead nodes")


def test_dead_nodes_fail_only_a_check_of_the_structure(check, save):
    path = save(models.model([make_node("Relu", ["x"], ["y"]), make_node("Neg", ["x"], ["z"])]))
    assert check('forbidden = ["Sin"]', path, code=0) == []
    assert "1 dead node" in check('structure = true\nforbidden = ["Sin"]', path)[0]


@pytest.mark.parametrize("structure", ["", "structure = true", "structure = false"])
def test_half_a_graph_proves_only_what_is_in_it(save, structure):
    text = b"""graph(%x : Float(2)):
  %a : Float(2) = aten::relu(%x)
  %b : Float(2) = aten::neg(%a)
"""
    toml = f"""{structure}
        forbidden = ["relu", "sin"]
        required = ["neg", "cos"]
        static_shapes = true"""
    arguments = (save(text, "cut.txt"), "--expect", save(toml.encode(), "a.toml"))
    report = json.loads(output("check", "--json", *arguments, code=2))
    assert {item["subject"] or item["check"]: item["outcome"] for item in report["checks"]} == {
        "fault": "unanswered",
        "relu": "failed",
        "sin": "unanswered",
        "neg": "passed",
        "cos": "unanswered",
        "static_shapes": "unanswered",
    }


def test_planned_memory_counts_the_scratch_of_a_delegate(check):
    (arena,) = json.loads((PROGRAMS / "ethos_u.json").read_text())["arenas"]["forward"]
    stream = ETHOS.read_bytes()
    scratch = int.from_bytes(stream[stream.index(b"scratch_size") + 32 :][:4], "little")
    assert check(f"[budget]\nplanned_memory = {arena + scratch}", ETHOS, code=0) == []
    (message,) = check(f"[budget]\nplanned_memory = {arena + scratch - 1}", ETHOS)
    assert message.endswith(f"1 B over; {scratch} are scratch memory of #1 EthosUBackend")


def test_scratch_of_unknown_size_leaves_the_budget_unanswered(check, save):
    path = save(ETHOS.read_bytes().replace(b"vela_bin_stream", b"vela_new_stream"), "a.pte")
    assert "how much scratch" in check('[budget]\nplanned_memory = "1 GB"', path, code=2)[0]
    assert "over" in check("[budget]\nplanned_memory = 1", path)[0]


def test_file_size_counts_weights_in_other_files(check, save):
    save(bytes(4000), "w.bin")
    path = save(models.holding(models.external("w.bin", shape=(1000,))))
    size = path.stat().st_size + 4000
    assert check(f"[budget]\nfile_size = {size}", path, code=0) == []
    assert "4000 are weights in other" in check(f"[budget]\nfile_size = {size - 1}", path)[0]


def test_update_records_the_operators_of_a_model_without_delegates(save, tmp_path):
    expect = ("--expect", tmp_path / "a.toml")
    model = models.with_function()
    run("check", save(model), *expect, "--update")
    inner = model.functions[0].node[0]
    assert tomllib.loads((tmp_path / "a.toml").read_text())["fallback"][inner.op_type] == 1
    inner.op_type = "Elu"
    assert "Elu rose from 0 to 1" in output("check", save(model), *expect, code=1)


def test_a_failure_names_the_module_and_the_line():
    arguments = ("check", FIXTURES / "pt2/classifier.pt2", "--forbid", "linear")
    assert output(*arguments, code=1).splitlines()[1].split()[1:4] == ["in", "head,", "from"]
    (failure,) = json.loads(output(*arguments, "--json", code=1))["checks"]
    assert [node["module"] for node in failure["nodes"]] == ["head"]


def test_an_error_replaces_the_junit_report_of_an_earlier_run(save, tmp_path):
    run("check", XNNPACK, "--junit", tmp_path / "a.xml")
    run("check", save(b"no model"), "--junit", tmp_path / "a.xml", code=2)
    suite = ElementTree.parse(tmp_path / "a.xml").find("testsuite")
    assert (suite.get("errors"), len(suite.findall("testcase/error"))) == ("1", 1)


def test_what_irlens_merely_does_not_show_is_no_fault(save):
    model = models.chain(["a"])
    model.training_info.add()
    for path in (save(model), save(output("show", "--json", save(model)).encode())):
        assert "training_info" in run("check", path).stderr
