"""`dim` and `input_shape` for the formats that have symbols of their own."""

import irlens
import pytest
from harness import FIXTURES

PROGRAM = FIXTURES / "pt2/reshaper.pt2"


def test_binding_leaves_the_loaded_model_as_it_is():
    model = irlens.load(PROGRAM)
    assert irlens.load(model, dim={"s77": 3}).outputs[0].shape == (7, 2)
    assert irlens.load(model, input_shape={"x": (4, 4)}).outputs[0].shape == (9, 2)
    assert model.inputs[0].shape == ("s77", 4)


def test_a_loaded_tflite_model_is_bound_like_its_file():
    path, shape = FIXTURES / "binding/vision.tflite", {"image": [3, 13, 7, 3]}
    later = irlens.load(irlens.load(path), input_shape=shape)
    assert later.outputs[0].shape == (3, 5)
    assert later.show(nodes=True) == irlens.load(path, input_shape=shape).show(nodes=True)


def test_diff_binds_the_model_that_has_the_name():
    bound = irlens.load(PROGRAM, dim={"s77": 3})
    assert irlens.diff(PROGRAM, bound).same is False
    assert irlens.diff(PROGRAM, bound, dim={"s77": 3}).same
    with pytest.raises(irlens.Error, match=r"neither model has.*s77"):
        irlens.diff(PROGRAM, bound, dim={"s7": 3})
