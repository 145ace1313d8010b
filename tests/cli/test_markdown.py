"""Reports for a pull request, as a Markdown parser reads them."""

import models
from harness import EXAMPLE, FIXTURES, error, output
from markdown_it import MarkdownIt

HOSTILE = "````\n# <img src=x> @everyone [a](b) `"


def parts_of(text):
    """The heading's tokens, the block of code, and whatever follows it."""
    _, heading, _, code, *rest = MarkdownIt().parse(text)
    assert code.type == "fence"
    return [(t.type, t.content) for t in heading.children if t.content.strip()], code.content, rest


def test_check_gives_its_verdict_and_its_report():
    arguments = "check", FIXTURES / "executorch/xnnpack.pte", "--no-fallback"
    heading, code, rest = parts_of(output(*arguments, "--markdown", code=1))
    assert (heading[0], heading[-1]) == (("text", "Failed:"), ("code_inline", "xnnpack.pte"))
    assert (code, rest) == (output(*arguments, code=1), [])
    assert output("check", EXAMPLE, "--markdown").startswith("**Passed:**")
    assert output("check", EXAMPLE, "--markdown", "--forbid", "Sofmax", code=2).startswith(
        "**Unanswered:**"
    )
    assert "--json" in error("check", EXAMPLE, "--markdown", "--json")


def test_a_models_names_stay_text(save):
    name = "`a` *b* <i> @c.onnx"
    before, after = save(models.chain([HOSTILE]), name), save(models.chain([HOSTILE], op=HOSTILE))
    heading, code, rest = parts_of(output("diff", before, after, "--nodes", "--markdown", code=1))
    assert heading[:2] == [("text", "Changed:"), ("code_inline", name)]
    assert "<img src=x>" in code
    assert (code, rest) == (output("diff", before, after, "--nodes", code=1), [])


def test_what_cannot_be_compared_is_not_the_same(save):
    path = save(models.holding(models.external("absent.bin")))
    heading, code, _ = parts_of(output("diff", path, path, "--markdown", code=2))
    assert heading[0] == ("text", "Unknown:")
    assert "absent.bin" in code
    assert output("diff", EXAMPLE, EXAMPLE, "--markdown").startswith("**The same:**")


def test_passes():
    folder = FIXTURES / "compilations/xla"
    assert parts_of(output("diff", folder, "--markdown", code=1))[1] == output(
        "diff", folder, code=1
    )


def test_a_long_report_fits_a_comment_and_counts_the_rest(save):
    names = [f"{'node' * 10}{number}" for number in range(3000)]
    arguments = "diff", save(models.chain(names)), save(models.chain(names, "Tanh")), "--nodes"
    text = output(*arguments, "--markdown", code=1)
    _, code, rest = parts_of(text)
    left_out = output(*arguments, code=1).count("\n") - code.count("\n")
    assert len(text) < 65_536
    assert rest[1].content == f"Left out: {left_out:,} more lines."
