"""Strings that a notebook displays as plain text, a page or a drawing."""

import html
from typing import Any

SVG = "image/svg+xml"


def svg_bundle(svg: str) -> tuple[dict[str, str], dict[str, Any]]:
    # Without isolation, some notebooks apply the drawing's styles to the whole page.
    return {SVG: svg}, {SVG: {"isolated": True}}


class Text(str):
    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self)


class Page(str):
    def _repr_html_(self) -> str:
        # The frame keeps its scripts out of the notebook, and the notebook's styles out of it.
        return (
            '<iframe sandbox="allow-scripts allow-downloads" allow="fullscreen" '
            f'style="width:100%;height:640px;border:1px solid #8884" srcdoc="{html.escape(self)}">'
            "</iframe>"
        )

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text("<irlens page>")


class Drawing(str):
    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, Any]]:
        formats, settings = svg_bundle(str(self))
        return {**formats, "text/plain": "<irlens drawing>"}, settings
