"""Plant faults, and count how often `irlens compare` names the faulty node first.

Usage: python bench/faults/score.py FOLDER [--seed N] [--peers] [MODEL...]

FOLDER has what the three make_*.py scripts beside this one wrote.
"""

import argparse
import importlib
import json
import random
import subprocess
import tempfile
import warnings
from collections import Counter, defaultdict
from pathlib import Path

import irlens
from cases import Case
from irlens._runners import Subject, run_both

FAMILIES = {".onnx": "in_onnx", ".pt2": "in_executorch", ".tflite": "in_tflite"}


def dumps_of(case: Case, scratch: Path) -> list[Path]:
    """A run with a fault of its own keeps all values, so that the file's names fit its dump."""
    executed = case.executed or case.b
    subjects = [
        Subject("A", irlens.load(case.a), case.a, is_reference=True),
        Subject("B", irlens.load(executed), executed, is_reference=case.executed is not None),
    ]
    return run_both(subjects, case.inputs, scratch)


def peer_answer(case: Case, dumps: list[Path]) -> int | None:
    peers = importlib.import_module("peers")
    try:
        answer: int | None = (peers.inspector if case.b.suffix == ".pte" else peers.polygraphy)(
            case, dumps
        )
    except Exception as error:
        print(f"  the peer fails: {str(error)[:100]}")
        return -1
    return answer


def score(case: Case, scratch: Path, tally: Counter[str], arguments: argparse.Namespace) -> None:
    dumps = dumps_of(case, scratch)
    command = [
        "irlens",
        "compare",
        str(case.a),
        str(case.b),
        *(f"--values={each}" for each in dumps),
    ]
    done = subprocess.run([*command, "--json"], capture_output=True, text=True, check=False)
    report = json.loads(done.stdout or '{"culprits": [], "values": []}')
    first = report["culprits"][0]["node"] if report["culprits"] else None
    if case.truth and not any(
        v["non_finite"] or (v["relative_error"] or 0) > 1e-5 for v in report["values"]
    ):
        print(f"none {case.a.name} {case.kind}: it changes no value")
        return
    group = "faults" if case.truth else "sound"
    is_right = first in case.truth if case.truth else done.returncode == 0
    tally["faults in the first stretch"] += bool(
        first is not None and case.truth & set(report["culprits"][0]["stretch"])
    )
    tally.update({group: 1, f"{group} right": is_right, "in the run": case.executed is not None})
    if arguments.peers:
        answer = peer_answer(case, dumps)
        tally[f"{group} right by the peer"] += (
            answer in case.truth if case.truth else answer is None
        )
    margin = max(
        ((v["relative_error"] or 0) / v["explained"] for v in report["values"] if v["explained"]),
        default=0,
    )
    place = "run" if case.executed else "file"
    print(
        f"{'ok  ' if is_right else 'MISS'} {case.a.name} {case.kind} in the {place}: "
        f"{sorted(case.truth)}, found {first}, margin {margin:.2g}",
        flush=True,
    )
    if not is_right:
        subprocess.run(command, check=False)


def main() -> None:
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("models", nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--peers", action="store_true")
    arguments = parser.parse_intermixed_args()
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for path in sorted(arguments.folder.iterdir()):
        is_lowered = path.suffix != ".pt2" or path.with_suffix(".portable.pte").exists()
        is_chosen = not arguments.models or path.name in arguments.models
        if path.suffix not in FAMILIES or len(path.suffixes) > 1 or not is_lowered or not is_chosen:
            continue
        chance = random.Random(f"{arguments.seed} {path.name}")
        with tempfile.TemporaryDirectory() as scratch:
            for case in importlib.import_module(FAMILIES[path.suffix]).cases(
                path, Path(scratch), chance
            ):
                score(case, Path(scratch), tallies[path.suffix], arguments)
    for family, tally in tallies.items():
        print(family, dict(sorted(tally.items())))


if __name__ == "__main__":
    main()
