"""Runs the commands that the manual shows, on small files of the same names."""

import re
import shlex
import shutil
import subprocess

import pytest
from harness import EXAMPLE, FIXTURES, IRLENS, ROOT, TORCHSCRIPT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
STAND_INS = {
    **dict.fromkeys(["model.onnx", "before.onnx", "exported.onnx", "resnet18.onnx"], EXAMPLE),
    **dict.fromkeys(["after.onnx", "optimized.onnx", "resnet18_optimized.onnx"], TORCHSCRIPT),
    "model.pt2": FIXTURES / "pt2/classifier.pt2",
    "model.pte": FIXTURES / "executorch/xnnpack.pte",
    "etrecord.bin": FIXTURES / "executorch/xnnpack.etrecord",
    "model_vela.tflite": FIXTURES / "tflite/classifier_vela.tflite",
    "before.hlo": FIXTURES / "hlo/network_before.hlo",
    "after.hlo": FIXTURES / "hlo/network_after.hlo",
    "compile.log": FIXTURES / "fx/choice_program.txt",
    "layers.json": FIXTURES / "tensorrt/layers.json",
    "times.json": FIXTURES / "tensorrt/times.json",
}


def commands_in(page):
    blocks = re.findall(r"```(?:sh|yaml)\n(.*?)```", page.read_text(), re.DOTALL)
    return re.findall(r"^(?:- run: )?irlens (.*)", "".join(blocks), re.MULTILINE)


@pytest.mark.parametrize("page", list(filter(commands_in, PAGES)), ids=lambda page: page.name)
def test_its_commands_work(page, tmp_path):
    for name, original in STAND_INS.items():
        shutil.copy(original, tmp_path / name)
    shutil.copytree(FIXTURES / "bundle_v1", tmp_path / "out/failure")
    for command in commands_in(page):
        words = shlex.split(command, comments=True)
        done = subprocess.run(
            [IRLENS, *words], cwd=tmp_path, env={}, capture_output=True, text=True, check=False
        )
        codes = (0, 1) if words[0] in ("check", "diff") else (0,)
        assert done.returncode in codes, f"{command}: {done.stdout}{done.stderr}"


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), anchor
