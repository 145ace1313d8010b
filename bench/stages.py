"""Time and peak memory of `diff` for many stages of one graph, in a folder and in a log."""

import argparse
import gzip
import subprocess
import tempfile
from pathlib import Path

from logs import hlo

from compare import IRLENS, Command, duration, print_heading, print_row

NODES = 10_000


def stage(number: int) -> str:
    """Every tenth pass replaces one more operator."""
    lines = hlo(NODES)
    for n in range(0, number // 10 * 7, 7):
        lines[n + 3] = f"  v{n + 1} = f32[8,8]{{1,0}} negate(v{n})"
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[10, 100, 1000])
    print_heading("Stages", "As", "Text", "`diff`", "Peak memory")
    for count in parser.parse_args().counts:
        with tempfile.TemporaryDirectory() as scratch:
            folder, log, packed = (Path(scratch, name) for name in ("dump", "log", "log.gz"))
            folder.mkdir()
            with log.open("w") as file:
                for number in range(count):
                    name = f"module_0000.jit_f.{number:04}.passes.after_p{number}.before_next.txt"
                    file.write(text := stage(number))
                    (folder / name).write_text(text)
            if count <= 100:
                packed.write_bytes(gzip.compress(log.read_bytes(), compresslevel=1))
            size = f"{log.stat().st_size / 1e6:,.0f} MB"
            for title, path in ("An XLA dump", folder), ("A log", log), ("A log in gzip", packed):
                if count > 100 and path != folder:
                    continue
                # One run gives both figures, since the longest takes over a minute.
                command: Command = ["/usr/bin/time", "-qf", "%e %M", IRLENS, "diff", path]
                run = subprocess.run(command, capture_output=True, text=True, check=False)
                seconds, kilobytes = map(float, run.stderr.split())
                memory = f"{kilobytes / 1000:,.0f} MB"
                print_row(f"{count:,}", title, size, duration(seconds), memory)


if __name__ == "__main__":
    main()
