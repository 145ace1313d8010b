"""docs/api.md beside the package that it describes."""

import inspect

import irlens
from python_reference import PAGE, page


def test_it_is_current():
    assert PAGE.read_text(encoding="utf-8") == page(), "run scripts/python_reference.py"


def test_it_has_every_public_name():
    sections = {text.split("\n")[0]: text for text in page().split("\n## irlens.")}
    for name in set(irlens.__all__) - {"testing", "Error"}:
        item = getattr(irlens, name)
        names = vars(item) if inspect.isclass(item) else inspect.signature(item).parameters
        assert [each for each in names if each[0] != "_" and each not in sections[name]] == []
