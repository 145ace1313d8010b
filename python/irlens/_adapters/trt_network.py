"""TensorRT's INetworkDefinition."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

from .. import _native
from .common import Translation, class_named, literal, verbatim
from .trt_common import bindings_of, element_name, producer_of, sizes_of

# The layers whose class is not named after their type.
CLASS_STEMS = {
    "CONDITIONAL_INPUT": "ifconditionalinput",
    "CONDITIONAL_OUTPUT": "ifconditionaloutput",
}
# A layer with more than one input gets these attributes from its inputs, and logs an error if
# they are read.
OVERRIDDEN = {"SLICE": {"start", "shape", "stride"}, "RESIZE": {"scales"}}


@contextlib.contextmanager
def downcast(layer: Any, layer_class: type | None) -> Iterator[None]:
    """A network hands out its layers as the base class, which has none of their attributes."""
    original = layer.__class__
    layer.__class__ = layer_class or original
    try:
        yield
    finally:
        layer.__class__ = original


def weight_shape(layer: Any, op: str, name: str, count: int) -> list[int]:
    """TensorRT keeps weights flat. This gives their shape, where the layer implies it."""
    shape = None
    if op == "CONSTANT":
        shape = sizes_of(layer.shape)
    elif name == "kernel" and op == "CONVOLUTION":
        window = sizes_of(layer.kernel_size_nd) or []
        per_channel = max(layer.num_output_maps * math.prod(window), 1)
        shape = [layer.num_output_maps, count // per_channel, *window]
    return shape if shape is not None and math.prod(shape) == count else [count]


class Reader:
    def __init__(self, network: Any) -> None:
        self.trt = bindings_of(network, "INetworkDefinition")
        self.classes = {name.lower(): getattr(self.trt, name) for name in dir(self.trt)}
        self.builder = _native.Builder()
        self.draft = self.builder.graph(network.name)
        self.values: dict[str, _native.Ref] = {}

    def op_of(self, layer: Any) -> str:
        """Activations and poolings hide the layer's type behind a `type` of their own."""
        return str(self.trt.ILayer.type.fget(layer).name)

    def type_of(self, tensor: Any) -> _native.Type:
        return self.builder.tensor_type(element_name(tensor.dtype), sizes_of(tensor.shape))

    def use(self, tensor: Any) -> _native.Ref | None:
        if tensor is None:
            return None
        if tensor.name not in self.values:
            self.values[tensor.name] = self.draft.undefined(tensor.name)
        return self.values[tensor.name]

    def define(self, tensor: Any) -> _native.Ref | None:
        if tensor is None:
            return None
        value = self.values[tensor.name] = self.draft.result(tensor.name, self.type_of(tensor))
        return value

    def weights(self, layer: Any, name: str, value: Any) -> _native.TensorRef:
        shape = weight_shape(layer, self.op_of(layer), name, value.size)
        if class_named(value, "numpy", "ndarray"):
            # The array is a view of memory that its owner may free at any time.
            elements = value.tobytes()
            described = self.builder.tensor_type(value.dtype.name, shape)
            return self.builder.tensor(described, lambda: elements)
        described = self.builder.tensor_type(element_name(value.dtype), shape)
        return self.builder.tensor(described, "TensorRT's API does not return weights of this type")

    def attribute(self, layer: Any, name: str, value: Any) -> Any:
        if class_named(value, "numpy", "ndarray") or isinstance(value, self.trt.Weights):
            return self.weights(layer, name, value)
        if isinstance(value, self.trt.Dims) and (sizes := sizes_of(value)) is not None:
            return sizes
        if value is None or type(value) in (bool, int, float, str):
            return literal(value)
        return verbatim(str(value))

    def attributes(self, layer: Any) -> Iterator[tuple[str, Any]]:
        skipped = OVERRIDDEN.get(self.op_of(layer), set()) if layer.num_inputs > 1 else set()
        if not isinstance(layer.type, self.trt.LayerType):
            yield "type", layer.type
        for name in dir(layer):
            if name.startswith("_") or name in skipped or hasattr(self.trt.ILayer, name):
                continue
            try:
                value = getattr(layer, name)
            except Exception as error:
                value = f"<Error: could not retrieve attribute '{name}': {error}>"
            if not callable(value):
                yield name, value

    def add_layer(self, layer: Any, outputs: list[_native.Ref | None]) -> None:
        op = self.op_of(layer)
        inputs = [(self.use(layer.get_input(place)), "") for place in range(layer.num_inputs)]
        attributes = {}
        stem = CLASS_STEMS.get(op, op.replace("_", "").lower())
        with downcast(layer, self.classes.get(f"i{stem}layer")):
            for name, value in self.attributes(layer):
                attribute = self.attribute(layer, name, value)
                if isinstance(attribute, _native.TensorRef) and value.size and op != "CONSTANT":
                    inputs.append((self.draft.weight(f"{layer.name}.{name}", attribute), name))
                else:
                    attributes[name] = attribute
        kind = "operation"
        if isinstance(held := attributes.get("weights"), _native.TensorRef) and outputs[0]:
            self.builder.hold(outputs[0], held)
            kind = "constant"
        notes = getattr(layer, "metadata", "")
        metadata = {"metadata": notes} if notes else {}
        added = self.draft.node(op, layer.name, inputs, outputs, attributes, metadata, kind=kind)
        self.builder.locate_in_onnx(added, notes)


def from_network(network: Any) -> Translation:
    reader = Reader(network)
    for place in range(network.num_inputs):
        tensor = network.get_input(place)
        reader.values[tensor.name] = reader.draft.input(tensor.name, reader.type_of(tensor))
    # A layer may read one that was added after it, so declare all results first.
    layers = [network.get_layer(place) for place in range(network.num_layers)]
    results = [[reader.define(x.get_output(i)) for i in range(x.num_outputs)] for x in layers]
    for layer, outputs in zip(layers, results, strict=True):
        reader.add_layer(layer, outputs)
    for place in range(network.num_outputs):
        if value := reader.use(network.get_output(place)):
            reader.draft.output(value)
    reader.draft.finish({})
    flag = getattr(reader.trt.NetworkDefinitionCreationFlag, "STRONGLY_TYPED", None)
    metadata = {"strongly_typed": flag is not None and bool(network.get_flag(flag))}
    return Translation(reader.builder.finish("tensorrt-network", producer_of(reader.trt), metadata))
