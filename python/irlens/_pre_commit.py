"""The hook for pre-commit, which names many files at once: `[OPTION... --] FILE...`."""

import subprocess
import sys


def main() -> int:
    arguments = sys.argv[1:]
    split = arguments.index("--") if "--" in arguments else -1
    options, files = arguments[: max(split, 0)], arguments[split + 1 :]
    codes = [0]
    for file in files:
        print(f"{file!r}:", flush=True)
        codes.append(subprocess.run(["irlens", "check", *options, "--", file]).returncode)
    return max(map(abs, codes))
