"""Score `irlens diff` on known edits, and compare its time with that of reading both files."""

import argparse
import itertools
import json
import subprocess
import tempfile
from pathlib import Path

import onnx
from edits import edited, score

from compare import IRLENS, Bench, Command, duration, print_heading, print_row

EDITS = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--crowded", action="store_true", help="allow edits next to each other")
    options = parser.parse_args()
    print_heading(
        "Model",
        "Nodes",
        "Matched correctly",
        "Worst copy",
        "Insertions exact",
        "Time",
        "Ratio to reading",
    )
    with tempfile.TemporaryDirectory() as scratch:
        bench, changed = Bench(Path(scratch), 120), Path(scratch, "edited.onnx")
        for path in options.models:
            model = onnx.load(path, load_external_data=False)
            command: Command = [IRLENS, "diff", path, changed, "--ignore-external-data"]
            shares, exact = [], 0
            for seed, shuffle in itertools.product(range(options.seeds), (False, True)):
                other, origins = edited(model, seed, EDITS, shuffle, not options.crowded)
                changed.write_bytes(other.SerializeToString())
                done = subprocess.run([*command, "--json"], capture_output=True, check=False)
                wrong, is_exact = score(json.loads(done.stdout), origins)
                shares.append(1 - wrong / len(origins))
                exact += is_exact
            # A difference is exit code 1, so both sides go through a shell.
            seconds = bench.must_time(["sh", "-c", '"$@"; [ $? = 1 ]', "sh", *command])
            script = '"$1" "$2" --ignore-external-data && "$1" "$3" --ignore-external-data'
            reading = bench.must_time(["sh", "-c", script, "sh", IRLENS, path, changed])
            print_row(
                path.stem,
                f"{len(model.graph.node):,}",
                f"{sum(shares) / len(shares):.2%}",
                f"{min(shares):.2%}",
                f"{exact} of {len(shares)}",
                duration(seconds),
                f"{seconds / reading:.1f}×",
            )


if __name__ == "__main__":
    main()
