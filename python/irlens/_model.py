from __future__ import annotations

import sys
import warnings
from collections.abc import Mapping
from json import loads
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, overload

from . import _native
from ._check import CheckResult, run_check
from ._display import Drawing, Page, Text, svg_bundle
from ._keywords import (
    CheckOptions,
    DrawOptions,
    ExplainOptions,
    ExtractOptions,
    InspectOptions,
    Names,
    PathLike,
    SaveOptions,
    ShowOptions,
    StatsOptions,
    ViewOptions,
    name_of,
    with_keywords,
)
from ._native import Error, Graph, Node, Value

if TYPE_CHECKING:
    from typing_extensions import Unpack

Json = dict[str, Any]
Format = Literal["svg", "html", "dot", "json"]


class Model:
    """What `irlens.load` gives. It does not change, even if the object behind it does.

    The methods take the flags of their commands as keywords, and return what those print.
    """

    def __init__(
        self, loaded: _native.Input, subjects: Mapping[Any, _native.Ref] | None = None
    ) -> None:
        self._input = loaded
        self._native = loaded.model
        self._subjects = subjects or {}  # What each node of a live object has become.

    @property
    def format(self) -> str:
        """Such as `onnx` or `pte`."""
        return self._native.format

    @property
    def producer(self) -> str:
        return self._native.producer

    @property
    def metadata(self) -> dict[str, Any]:
        return self._native.metadata

    @property
    def warnings(self) -> list[str]:
        """What is wrong with the model without stopping it from opening."""
        return self._native.warnings

    @property
    def main_graph(self) -> Graph:
        """The graph that `nodes`, `inputs`, `outputs` and `weights` belong to."""
        return self._native.main_graph

    @property
    def graphs(self) -> list[Graph]:
        """Methods, branches, bodies, functions and what delegates hold, each after its parent."""
        return self._native.graphs

    @property
    def nodes(self) -> list[Node]:
        """The nodes of the main graph."""
        return self.main_graph.nodes

    @property
    def inputs(self) -> list[Value]:
        return self.main_graph.inputs

    @property
    def outputs(self) -> list[Value]:
        return self.main_graph.outputs

    @property
    def weights(self) -> list[Value]:
        return self.main_graph.weights

    def graph(self, name: str | int) -> Model:
        """One method or nested graph as a model of its own."""
        return Model(_native.load(self._input, graph=name), self._subjects)

    def node(self, name: str | int) -> Node:
        """By its name, the name of a result, or its index."""
        return self._native.find_node(name_of(name))

    @overload
    def show(self, *, json: Literal[False] = ..., **options: Unpack[ShowOptions]) -> str: ...
    @overload
    def show(self, *, json: Literal[True], **options: Unpack[ShowOptions]) -> Json: ...
    @with_keywords
    def show(self, *, json: bool = False, **options: Unpack[ShowOptions]) -> str | Json:
        """A summary, a line for each node, or with `json` the snapshot."""
        return _answer(_native.show(self._input, json=json, **options), json=json)

    @with_keywords
    def save(self, path: PathLike, **options: Unpack[SaveOptions]) -> None:
        """Writes the snapshot, which `load` and every command open."""
        flush_before_writing(path)
        _native.save(self._input, Path(path), **options)

    @overload
    def stats(self, *, json: Literal[False] = ..., **options: Unpack[StatsOptions]) -> str: ...
    @overload
    def stats(self, *, json: Literal[True], **options: Unpack[StatsOptions]) -> Json: ...
    @with_keywords
    def stats(self, *, json: bool = False, **options: Unpack[StatsOptions]) -> str | Json:
        """Nodes, weights and work by operator, type and module."""
        return _answer(_native.stats(self._input, json=json, **options), json=json)

    @overload
    def draw(
        self, output: None = ..., *, format: Format = ..., **options: Unpack[DrawOptions]
    ) -> str: ...
    @overload
    def draw(self, output: PathLike, **options: Unpack[DrawOptions]) -> None: ...
    @with_keywords
    def draw(
        self,
        output: PathLike | None = None,
        *,
        format: Format | None = None,
        **options: Unpack[DrawOptions],
    ) -> str | None:
        """Writes a .html, .svg, .png, .dot or .json file, or without one returns the text."""
        if format not in (None, *get_args(Format)) or (format and output is not None):
            raise Error(
                "format is 'html', 'svg', 'dot' or 'json'; for a file, its extension decides"
            )
        if output is not None:
            flush_before_writing(output)
            _native.draw(self._input, output=output, **options)
            return None
        format = format or ("dot" if options.get("style") == "lazy" else "svg")
        text = _native.picture(self._input, _native.DrawFormat[format], **options).decode()
        shown: dict[str, type[str]] = {"svg": Drawing, "html": Page}
        return shown.get(format, Text)(text)

    @with_keywords
    def view(self, output: PathLike | None = None, **options: Unpack[ViewOptions]) -> Path:
        """Writes the page, by default to a temporary file, and opens it in a browser if any."""
        page = _native.view(self._input, output=output, **options)
        _native.open_in_browser(page)
        return page

    @with_keywords
    def inspect(self, show: Names = (), **options: Unpack[InspectOptions]) -> str:
        """Polygraphy's layout. `show` takes any of `layers`, `attrs` and `weights`."""
        aspects = show.split() if isinstance(show, str) else show
        return Text(_native.inspect(self._input, show=aspects, **options))

    @overload
    def explain(
        self, node: object = ..., *, json: Literal[False] = ..., **options: Unpack[ExplainOptions]
    ) -> str: ...
    @overload
    def explain(
        self, node: object = ..., *, json: Literal[True], **options: Unpack[ExplainOptions]
    ) -> Json: ...
    @with_keywords
    def explain(
        self, node: object = None, *, json: bool = False, **options: Unpack[ExplainOptions]
    ) -> str | Json:
        """All about a node, given by name, as irlens's object or as the framework's own.

        With `line="resnet.py:102"`, the nodes that come from there. With neither, a bundle's
        failure.
        """
        subject = None if node is None else self._find_object(node)
        name = None if node is None or subject else name_of(node)
        text = _native.explain(self._input, subject, node=name, json=json, **options)
        return _answer(text, json=json)

    @with_keywords
    def check(self, expect: PathLike | None = None, **options: Unpack[CheckOptions]) -> CheckResult:
        """Compares the model with expectations, or without any checks its structure.

        Raises `irlens.Error` for an expectation that the model cannot answer.
        """
        return run_check(self._input, None, expect=expect, **options)

    @with_keywords
    def extract(self, output: PathLike, **options: Unpack[ExtractOptions]) -> list[Path]:
        """Writes a .onnx or .json file, or payloads or .npy files into a folder, and lists them."""
        flush_before_writing(output)
        files, notes = _native.extract(self._input, output=output, **options)
        for note in notes:
            warnings.warn(note, stacklevel=3)  # The caller, past `with_keywords`.
        return files

    def traced(self, *earlier: Model) -> Model:
        """This model with the modules and source lines of its earlier stages, as with `--from`.

        The nearest stage comes first.
        """
        if not earlier:
            return self
        return Model(self._input.traced_to([stage._input for stage in earlier]), self._subjects)

    def __str__(self) -> str:
        return self.show()

    def __repr__(self) -> str:
        return f"<irlens.Model {self.format!r}: {self.main_graph!r}>"

    def _repr_svg_(self) -> str:
        return self.draw()

    def _repr_html_(self) -> str:
        return Page(self.draw(format="html"))._repr_html_()

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, Any]]:
        formats, settings = svg_bundle(str(self.draw()))
        return formats | {"text/html": self._repr_html_()}, settings

    def _find(self, node: object) -> _native.Ref:
        return self._find_object(node) or self._native.find_subject(name_of(node))

    def _find_object(self, node: object) -> _native.Ref | None:
        """None if the node has to be looked up by its name."""
        if (own := self._native.ref_of(node)) is not None:
            return own
        if type(node) not in {type(known) for known in self._subjects}:
            return None
        # A node of a live graph is never found by name, since another node may have that name.
        if node not in self._subjects:
            raise Error(f"{name_of(node)!r} was not in the graph when it was loaded")
        return self._subjects[node]


def flush_before_writing(output: PathLike) -> None:
    """What Python has printed comes before a file that goes to `/dev/stdout`."""
    if sys.stdout is not None and _native.is_stream(Path(output)):
        sys.stdout.flush()


def _answer(text: str, *, json: bool) -> str | Json:
    return loads(text) if json else Text(text)
