"""Joins this folder and Emscripten's output into irlens.html.

Usage: assemble.py BUILD_FOLDER VIEWER_SCRIPT_DIGEST VIEWER_STYLE_DIGEST
"""

import base64
import gzip
import hashlib
import sys
from pathlib import Path
from string import Template

HERE = Path(__file__).parent


def packed(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, mtime=0)).decode()


def allowed(own: str, viewers: str) -> str:
    """The viewer runs in a frame, which inherits this page's policy."""
    digests = (hashlib.sha256(own.encode()).digest(), bytes.fromhex(viewers))
    return " ".join(f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests)


def main(build: Path, script_digest: str, style_digest: str) -> None:
    page, script, style = (
        (HERE / f"launcher.{kind}").read_text(encoding="utf-8") for kind in ("html", "js", "css")
    )
    text = Template(page).substitute(
        script=script,
        style=style,
        scripts=allowed(script, script_digest),
        styles=allowed(style, style_digest),
        command=packed((build / "irlens.wasm").read_bytes()),
        sample=packed((HERE.parent / "examples/tiny_vit.onnx").read_bytes()),
        worker=packed((build / "irlens.js").read_bytes() + (HERE / "worker.js").read_bytes()),
    )
    (build / "irlens.html").write_bytes(text.encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
