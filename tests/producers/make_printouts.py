"""Makes tests/fixtures/fx and tests/fixtures/torchscript."""

import torch
from exporting import export, without_local_paths, write
from networks import example


def halve_until_small(x: torch.Tensor, limit: float):
    steps = 0
    while bool(x.sum() > limit):
        if steps > 3:
            print('still "large" (really')
        x, steps = x / 2, steps + 1
    return x, steps


def main():
    classifier, inputs = example("classifier")
    texts = {
        "fx/classifier_program": export("classifier"),
        "fx/classifier_graph": export("classifier").graph,
        "fx/classifier_module": torch.fx.symbolic_trace(classifier),
        "fx/choice_program": export("choice"),
        "fx/reshaper_program": export("reshaper"),
        "torchscript/classifier": torch.jit.trace(classifier, inputs).inlined_graph,
        "torchscript/loop": torch.jit.script(halve_until_small).graph,
    }
    for name, printed in texts.items():
        write(f"{name}.txt", without_local_paths(str(printed)).rstrip() + "\n")


if __name__ == "__main__":
    main()
