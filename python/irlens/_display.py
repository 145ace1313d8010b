"""Strings that a notebook shows as what they are."""

from typing import Any

SVG = "image/svg+xml"


def svg_bundle(svg: str) -> tuple[dict[str, str], dict[str, Any]]:
    # Without isolation, some notebooks let the drawing's styles loose on the whole page.
    return {SVG: svg}, {SVG: {"isolated": True}}


class Text(str):
    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self)


class Drawing(str):
    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, Any]]:
        formats, settings = svg_bundle(str(self))
        return {**formats, "text/plain": "<irlens drawing>"}, settings
