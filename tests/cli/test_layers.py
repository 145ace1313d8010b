"""The lint rule on folders finds each kind of fault, and leaves correct code alone."""

import pytest
from check_layers import faults

FOLDERS = ["base", "os", "formats", "analysis/select", "analysis/cost", "cli"]


@pytest.mark.parametrize(
    ("folder", "code", "expected"),
    [
        ("base", '#include "os/source.h"', "base may not include os"),
        ("analysis/select", '#include "analysis/cost/gap.h"', "may not include analysis/cost"),
        ("analysis/cost", '#include "analysis/select/x.h"\n#include "irlens/model.h"', None),
        ("formats/onnx", '#include "cli/terminal.h"', "formats may not include cli"),
        ("cli", "#include <unistd.h>", "belongs in src/os"),
        ("cli", "if (::isatty(1)) std::puts(Table<int>::name());", "::isatty( belongs"),
        ("os", "#include <unistd.h>\nint x = ::isatty(1);", None),
        ("cli", 'if (model.info().format == "onnx")', "format_traits"),
        ("cli", "return a.info().format\n    != b.info().format;", "format_traits"),
        ("cli", 'model.info().format.starts_with("fx")', "format_traits"),
        ("cli", "const auto format = model.info().format;", "format_traits"),
        ("cli", "std::ranges::count(kFormats, model.info().format)", "format_traits"),
        ("cli", 'json.field("format", model.info().format);  // info().format == "x"', None),
        ("formats", 'if (model.info().format == "onnx")', None),
        ("new", "", "not in the table"),
    ],
)
def test_faults(tmp_path, folder, code, expected):
    (tmp_path / "docs").mkdir()
    table = "".join(f"| `{name}` | Job |\n" for name in FOLDERS)
    (tmp_path / "docs/architecture.md").write_text(f"## Folders\n{table}")
    (tmp_path / "src" / folder).mkdir(parents=True)
    (tmp_path / "src" / folder / "a.cpp").write_text(code)
    found = list(faults(tmp_path))
    assert len(found) == (expected is not None)
    assert all(expected in fault for fault in found)
