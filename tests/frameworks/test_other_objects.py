import irlens
import numpy as np
from harness import EXAMPLE
from IPython.core.formatters import DisplayFormatter
from tosa_tools import tosa_serializer as ts


def test_a_tosa_serializer_is_read_while_it_is_filled():
    serializer = ts.TosaSerializer("")
    block = serializer.currRegion.currBasicBlock
    serializer.addInputTensor(block.addTensor("x", [2], ts.DType.FP32))
    serializer.addConst([2], ts.DType.FP32, np.array([1.5, 2], np.float32), "w")
    early = irlens.load(serializer)
    attribute = ts.TosaSerializerAttribute()
    attribute.AddAttribute()
    serializer.addOutputTensor(block.addTensor("y", [2], ts.DType.FP32))
    serializer.addOperator(ts.Op.ADD, ["x", "w"], ["y"], attribute)
    model = irlens.load(serializer)
    assert [node.op for node in early.nodes] == ["CONST"]
    assert [node.op for node in model.nodes] == ["CONST", "ADD"]
    assert model.outputs[0].producer.inputs[1].numpy().tolist() == [1.5, 2]


def test_a_notebook_shows_drawings_and_plain_text():
    model = irlens.load(EXAMPLE)
    shown = DisplayFormatter().format
    assert shown(model)[0]["image/svg+xml"] == model.draw()
    assert shown(model)[0]["text/html"] == shown(model.draw(format="html"))[0]["text/html"]
    assert shown(model.draw(flat=True))[0]["image/svg+xml"] == model.draw(flat=True)
    assert shown(model.stats())[0] == {"text/plain": model.stats()}
