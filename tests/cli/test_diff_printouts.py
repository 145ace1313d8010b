"""Small differences in printed graphs, and lines that only look like a part of one."""

from harness import output, run, stats

FX = """class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[4, 4]"):
        {}
        z: "f32[4, 4]" = x.sin();  x = None
        return (z,)
"""
SCRIPT = """graph(%x : Tensor,
      %y : Tensor,
      %c : bool):
  %v : Tensor = prim::If(%c)
    block0():
      -> (%x)
    block1():
      -> (%y)
  {}
  {}
  return (%z)
"""
HLO = """HloModule m
ENTRY e {{
  x = f32[4,4] parameter(0)
{}  ROOT d = f32[4,4] dot(x, x), lhs_contracting_dims={{1}}, rhs_contracting_dims={{0}}
}}
"""


def test_a_list_is_another_index_than_a_tuple(save):
    lines = [f"x[{i}] = 0.0;  setitem = x;  setitem = None" for i in ("(0, 1)", "[0, 1]")]
    paths = [save(FX.format(line).encode()) for line in lines]
    assert "index_is_list" in run("diff", *paths, code=1).stdout


def test_the_result_of_a_branch_may_be_a_value_from_outside(save):
    lines = ["%w : Tensor = aten::relu_(%v)", "%z : Tensor = aten::sin(%x)"]
    paths = [save(SCRIPT.format(*order).encode()) for order in (lines, lines[::-1])]
    assert "aten::relu_" in run("diff", *paths, code=1).stdout


def test_a_node_that_alone_has_a_logger_is_read(save):
    assert stats(save(HLO.format("INFO:root:").encode()))["macs"] == 64


def test_a_stray_assignment_is_no_attribute(save):
    path = save(HLO.format("lr=0.1\n").encode())
    assert "lr=" not in output("show", path, "--attrs").replace(" ", "")
    assert "line 4" in run("show", path).stderr


def test_keyword_operands_may_come_in_any_order(save):
    def clamped(arguments):
        lines = ["p = x.cos()", "q = x.exp()", f"r = torch.clamp(x, {arguments})"]
        return save(FX.format("\n        ".join(lines)).encode())

    first = clamped("min = p, max = q")
    assert output("diff", first, clamped("max = q, min = p")) == "the same\n"
    assert "rewired" in output("diff", first, clamped("max = p, min = q"), code=1)
