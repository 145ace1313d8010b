"""What holds for any graph, tried on seeded random ones."""

import random

import models
import pytest
from edits import edited
from harness import output
from onnx.helper import make_node
from test_all_formats import assert_well_drawn
from test_snapshot import assert_round_trip

SEEDS = range(40)


def random_model(seed):
    """Few operators, so that many nodes are alike."""
    choose = random.Random(seed)
    values, nodes, weights = ["x", "z"], [], []
    for n in range(choose.randint(1, 150)):
        op, count = choose.choice(
            [("Relu", 1), ("Add", 2), ("Sub", 2), ("Concat", 3), ("Split", 1)]
        )
        inputs = choose.choices(values[-choose.choice([2, 8, 200]) :], k=count)
        if count == 2 and choose.random() < 0.2:
            inputs[1] = f"w{n}"
            weights.append(models.weight(inputs[1], [choose.random()] * choose.choice([1, 50])))
        outputs = [f"v{n}_{i}" for i in range(2 if op == "Split" else 1)]
        settings = {"axis": choose.randrange(2)} if op in ("Concat", "Split") else {}
        nodes.append(make_node(op, inputs, outputs, f"/m{n // 9}/n{n}", **settings))
        values += outputs
    return models.model(nodes, ["x", "z"], values[-2:], weights)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_renamed_and_reshuffled_copy_is_the_same(seed, save):
    model = random_model(seed)
    other, _ = edited(model, seed, 0, shuffle=True)
    assert output("diff", save(model), save(other)).startswith("the same")


@pytest.mark.parametrize("seed", SEEDS[::4])
def test_a_snapshot_is_the_same_and_a_drawing_is_clean(seed, save, tmp_path):
    path = save(random_model(seed))
    assert_round_trip(path, save, "--weights")
    assert_well_drawn(path, tmp_path)
