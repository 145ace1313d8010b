"""Write tests/fixtures/hard_cases.onnx: one model with something of everything.

The unit tests damage it, and the stored snapshots were made from it.
"""

import models
import onnx
from harness import EXAMPLE, FIXTURES
from models import make_node


def main():
    whole = models.capture()
    graph = whole.graph
    for name in (
        "every_attribute",
        "low_bit",
        "containers",
        "dims",
        "bytes_attribute",
        "future_type",
        "sparse",
        "with_function",
        "optional",
        "missing_weights",
        "dangling",
    ):
        part = models.HARD[name]()
        renamed = onnx.compose.add_prefix_graph(part.graph, f"m{len(graph.node)}_")
        for field in ("node", "input", "output", "initializer", "sparse_initializer"):
            getattr(graph, field).extend(getattr(renamed, field))
        whole.functions.extend(part.functions)

    traced = next(node for node in onnx.load(EXAMPLE).graph.node if node.op_type == "Softmax")
    traced.input[0] = "y"
    context = {"domain": "com.microsoft", "source": "QNN", "partition_name": "p0"}
    graph.node.extend(
        [
            traced,
            make_node("Constant", [], ["k"], value_ints=[1, 2]),
            make_node("Cast", ["k"], ["名"], to=1),
            make_node("Identity", ["名"], ["z"]),
            make_node("EPContext", ["z"], ["ep"], **context),
        ]
    )
    graph.value_info.append(models.value("stale"))
    graph.doc_string = "doc"
    words = onnx.helper.make_tensor("words", onnx.TensorProto.STRING, [2], [b"a", b"bc"])
    graph.initializer.extend([models.weight("large", range(40)), words])
    onnx.save(whole, FIXTURES / "hard_cases.onnx")


if __name__ == "__main__":
    main()
