"""Networks of known structure as ONNX models, with no name that gives the structure away."""

import models
import numpy as np
import onnx
from onnx.helper import make_node


class Network:
    def __init__(self, shape):
        self.input = models.value("x", shape)
        self.nodes, self.weights = [], []

    def __call__(self, op, *operands, **attributes):
        result = f"v{len(self.nodes)}"
        self.nodes.append(make_node(op, operands, [result], **attributes))
        return result

    def constant(self, array, dtype=np.float32):
        self.weights.append(models.weight(f"w{len(self.weights)}", array, dtype))
        return self.weights[-1].name

    def weight(self, *shape):
        return self.constant(np.full(shape, len(self.weights) + 1))

    def model(self, result):
        output = onnx.helper.make_empty_tensor_value_info(result)
        return models.model(self.nodes, [self.input], [output], self.weights, opset=17)


def transformer(layers, hidden=None):
    """Layers that normalize first. `hidden` maps some of them to a wider feed-forward."""
    net = Network((1, 4, 8))

    def normalized(x):
        mean = net("ReduceMean", net("Mul", x, x), axes=[-1])
        root = net("Sqrt", net("Add", mean, net.constant(1e-5)))
        return net("Mul", net("Div", x, root), net.weight(8))

    x = "x"
    for layer in range(layers):
        y = normalized(x)
        query, key, value = (net("MatMul", y, net.weight(8, 8)) for _ in range(3))
        scores = net("Softmax", net("MatMul", query, net("Transpose", key, perm=[0, 2, 1])))
        x = net("Add", x, net("MatMul", net("MatMul", scores, value), net.weight(8, 8)))
        width = (hidden or {}).get(layer, 16)
        y = net("Relu", net("MatMul", normalized(x), net.weight(8, width)))
        x = net("Add", x, net("MatMul", y, net.weight(width, 8)))
    return net.model(net("MatMul", x, net.weight(8, 3)))


def resnet(stages):
    """Each stage halves the picture in its first block."""
    net = Network((1, 3, 128, 128))

    def conv(x, before, after, stride=1):
        return net("Conv", x, net.weight(after, before, 3, 3), pads=[1] * 4, strides=[stride] * 2)

    x, width = net("Relu", conv("x", 3, 2)), 2
    for blocks in stages:
        for block in range(blocks):
            stride = 1 if block else 2
            y = conv(net("Relu", conv(x, width, stride * width, stride)), *[stride * width] * 2)
            x = net("Relu", net("Add", y, x if block else conv(x, width, 2 * width, 2)))
            width *= stride
    return net.model(net("GlobalAveragePool", x))


def stripped(path):
    """The model without its names and metadata."""
    model = onnx.load(path, load_external_data=False)
    graph, names = model.graph, {"": ""}

    def renamed(name):
        return names.setdefault(name, f"t{len(names)}")

    for item in (*graph.input, *graph.initializer, *graph.value_info, *graph.output):
        item.name = renamed(item.name)
        item.ClearField("metadata_props")
    for node in graph.node:
        node.input[:], node.output[:] = map(renamed, node.input), map(renamed, node.output)
        for field in ("name", "metadata_props", "doc_string"):
            node.ClearField(field)
    return model
