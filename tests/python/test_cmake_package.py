"""The example compiler, built against the installed package as its own project."""

import json
import re
import subprocess

from harness import ROOT, graphviz, output


def cmake(*arguments):
    subprocess.run(["cmake", *arguments], check=True)


def test_the_example_builds_prints_draws_and_leaves_a_bundle(tmp_path):
    prefix, build = tmp_path / "prefix", tmp_path / "build"
    cmake("--install", ROOT / "build/release", "--prefix", prefix)
    cmake(
        "-GNinja", "-S", ROOT / "examples/embedding", "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}"
    )
    cmake("--build", build)
    for installed in ("bin/irlens", "share/bash-completion/completions/irlens"):
        assert (prefix / installed).is_file()
    done = subprocess.run(
        [build / "toy_compiler"], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.returncode == 1
    assert done.stderr.endswith("toy_compiler: this target has no erf\n")
    bundle = tmp_path / "failure"
    assert done.stdout == output("show", "--nodes", bundle)
    assert json.loads(output("explain", "--json", bundle))["subject"]["source"]["line"] == 2
    assert output("show", "--style", "backend", bundle) == "input x\ninput w\nmatmul hidden\n"
    assert ">erf<" in (tmp_path / "layer.svg").read_text()
    assert any("erf" in text for text in graphviz(bundle, tmp_path)[1])


def test_public_headers_include_only_each_other_and_the_standard_library():
    headers = {path.name: path.read_text() for path in (ROOT / "include/irlens").iterdir()}
    included = set(re.findall(r'#include ([<"].*[>"])', "".join(headers.values())))
    outside = included - {f'"irlens/{name}"' for name in headers}
    assert [name for name in outside if not re.fullmatch("<[a-z_]+>", name)] == []
