"""The gate from Python, on files."""

import json

import irlens
import pytest
from harness import FIXTURES, output
from irlens.testing import BaseGraphVerifier, assert_delegation

PROGRAM = FIXTURES / "executorch/xnnpack.pte"


def test_check_gives_the_commands_reports():
    result = irlens.load(PROGRAM).check(delegates=1, forbid="XNNAdd")
    command = ("check", PROGRAM, "--delegates", 1, "--forbid", "XNNAdd")
    assert not result
    assert str(result) == output(*command, code=1)
    assert result.json == json.loads(output(*command, "--json", code=1))
    assert irlens.load(PROGRAM).check(delegates=2)


@pytest.mark.parametrize("count", [1, ..., (0, 1), range(1, 3), "1.."])
def test_counts_that_hold(count):
    assert_delegation(PROGRAM, delegates=2, fallback={"aten_cumsum_default": count})


@pytest.mark.parametrize("fallback", [(), {"aten.cumsum.default": range(1)}, ["aten.sin.default"]])
def test_counts_that_do_not(fallback):
    with pytest.raises(AssertionError, match=r"aten\.cumsum\.default rose from 0 to 1"):
        assert_delegation(PROGRAM, fallback=fallback)


def test_what_a_file_cannot_answer_is_an_error():
    with pytest.raises(irlens.Error, match="--etrecord"):
        assert_delegation(PROGRAM, fallback="aten.*", delegated={"aten.add.Tensor": 0})


@pytest.mark.parametrize(("count", "change"), [(1, "decreased"), (3, "increased")])
def test_the_verifier_compares_a_converters_count(count, change):
    BaseGraphVerifier(count).check_num_delegated_nodes(count)
    with pytest.raises(AssertionError, match=f"delegated nodes {change} from 2 to {count}"):
        BaseGraphVerifier(2).check_num_delegated_nodes(count)
