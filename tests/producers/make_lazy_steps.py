"""Makes tests/fixtures/compilations/lazy_steps.txt: five steps, of which one has a short batch."""

import os
import tempfile
from pathlib import Path

import torch
import torch._lazy.ts_backend
from make_compile_logs import FOLDER, scrubbed


def step(rows: int) -> torch.Tensor:
    result = (torch.ones(rows, 4).to("lazy") * 2).tanh()
    torch._lazy.mark_step()
    return result


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        dump = Path(scratch, "dump.txt")
        os.environ["LTC_SAVE_TENSORS_FILE"] = str(dump)
        torch._lazy.ts_backend.init()
        for rows in 8, 8, 8, 5, 8:
            step(rows)
        text = dump.read_text().replace(str(Path(__file__).resolve().parent), "/app")
        (FOLDER / "lazy_steps.txt").write_text(scrubbed(text, scratch))


if __name__ == "__main__":
    main()
