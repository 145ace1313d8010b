#include "compare/precision.h"

#include <algorithm>

#include "model/dataflow.h"
#include "model/element_type.h"
#include "model/metadata_keys.h"
#include "model/nesting.h"

namespace irlens::comparing {
namespace {

bool is_product_kind(OperatorKind kind) {
  return kind == OperatorKind::convolution || kind == OperatorKind::matmul ||
         kind == OperatorKind::attention;
}

Precision precision_of_node(const Program& program, NodeId id) {
  const Model& model = program.model;
  const Node& node = model[id];
  const bool scales_integers = is_product_kind(program.operators.kind(node)) ||
                               program.is_named(id, "quantize") ||
                               program.is_named(id, "dequantize");
  const auto is_real = [&](ValueId value) {
    return value != ValueId::none &&
           traits(model[value].type.element).encoding == Encoding::floating;
  };
  const bool gives_reals = std::ranges::any_of(node.outputs, is_real);
  Precision found;
  const auto add = [&](ValueId value) {
    if (value == ValueId::none) return;
    const auto* role = find<std::string_view>(model[value].metadata, keys::kRole);
    if (role != nullptr && *role == keys::kPayloadRole) return;
    const bool is_packed_weight = gives_reals && model[value].tensor != TensorId::none &&
                                  traits(model[value].type.element).bits <= 8 &&
                                  model[value].type.element != ElementType::boolean;
    if (is_real(value) || scales_integers || is_packed_weight ||
        program.quantizations[row(value)] ||
        find<Map>(model[value].metadata, keys::kQuantization) != nullptr)
      found = coarser(found, precision_of(model[value].type.element));
  };
  // A bias in int32 has the steps of an int8 product.
  if (program.is_named(id, "dequantize") && !node.inputs.empty() &&
      node.inputs[0].value != ValueId::none &&
      model[node.inputs[0].value].type.element == ElementType::int32)
    found = precision_of(ElementType::int8);
  program.for_each_data_input(id, add);
  std::ranges::for_each(node.outputs, add);
  // Four-bit numbers are often kept in bytes.
  constexpr std::int64_t kLargestHalfByte = 15;
  const auto* bits = find<std::int64_t>(node.attributes, "bits");
  const auto* largest = find<std::int64_t>(node.attributes, "quant_max");
  if ((bits != nullptr && *bits <= 4) || (largest != nullptr && *largest <= kLargestHalfByte) ||
      node.op.ends_with("4bit.out") || node.op.ends_with("Bnb4"))
    found = precision_of(ElementType::int4);
  return found;
}

}  // namespace

// The figures are several times the largest that sound runs showed; see docs/compare.md.
Precision precision_of(ElementType element) {
  const ElementTraits& own = traits(element);
  if (element == ElementType::float64) return {own.name, 1e-10, 1e-6};
  if (element == ElementType::float32) return {own.name, 3e-5, 1e-2};
  if (element == ElementType::bfloat16) return {own.name, 2e-2, 0.5};
  if (own.bits == 0 || own.bits > 16 || own.encoding == Encoding::boolean) return {};
  if (own.bits == 16) return {own.name, 3e-3, 0.2};
  if (own.bits < 8) return {own.name, 0.3, 1};
  return {own.name, own.encoding == Encoding::floating ? 0.12 : 0.05, 0.7};
}

std::vector<Arithmetic> arithmetic_of(const Program& program) {
  const Model& model = program.model;
  std::vector<Arithmetic> nodes(model.nodes().size());
  std::vector<Arithmetic> graphs(model.graphs().size());
  std::vector<bool> is_entered(model.graphs().size());
  const auto include = [](Arithmetic& whole, const Arithmetic& part) {
    constexpr unsigned kMostProducts = 1000;
    whole = {coarser(whole.precision, part.precision),
             std::min(kMostProducts, whole.products + part.products),
             std::max(whole.sensitivity, part.sensitivity)};
  };
  const auto visit = [&](const auto& self, GraphId graph, unsigned depth) -> void {
    if (is_entered[row(graph)] || depth > kMaxNesting) return;
    is_entered[row(graph)] = true;
    for (const NodeId id : model[graph].nodes) {
      Arithmetic& own = nodes[row(id)];
      const bool is_opaque =
          model[id].kind == Node::Kind::delegate_call && model[id].subgraphs.empty();
      // A delegate that does not show what it runs may hold a whole network.
      constexpr unsigned kProductsOfNetwork = 25;
      own = {precision_of_node(program, id),
             is_opaque                                            ? kProductsOfNetwork
             : is_product_kind(program.operators.kind(model[id])) ? 1U
                                                                  : 0U,
             program.sensitivities[row(id)]};
      for (const Subgraph& inner : model[id].subgraphs) {
        self(self, inner.graph, depth + 1);
        include(own, graphs[row(inner.graph)]);
      }
      include(graphs[row(graph)], own);
    }
  };
  visit(visit, model.main_graph(), 0);
  return nodes;
}

ElementType precision_in_disguise(const std::vector<ValuePair>& pairs) {
  constexpr std::uint64_t kEnoughElements = 8;
  // Dequantized numbers may have few bits too.
  const auto is_quantized = [](const ValuePair& pair) {
    return pair.measurement.sides[0].quantization || pair.measurement.sides[1].quantization;
  };
  if (std::ranges::any_of(pairs, is_quantized)) return ElementType::unknown;
  for (const auto& [element, low_bits] :
       {std::pair(ElementType::bfloat16, 0xFFFFU), {ElementType::float16, 0x1FFFU}}) {
    std::array<std::size_t, 2> rounded{};
    std::size_t telling = 0;
    for (const ValuePair& pair : pairs) {
      if (pair.tensor(0).element != ElementType::float32 ||
          pair.tensor(1).element != ElementType::float32 || pair.sums.count < kEnoughElements ||
          pair.sums.squared_error == 0 || std::ranges::count(pair.sums.squares, 0) != 0)
        continue;
      ++telling;
      for (const std::size_t side : {0U, 1U})
        rounded[side] +=
            (pair.sums.bits[side] & low_bits) == 0 && (pair.sums.bits[1 - side] & low_bits) != 0
                ? 1
                : 0;
    }
    if (2 * std::ranges::max(rounded) > telling) return element;
  }
  return ElementType::unknown;
}

}  // namespace irlens::comparing
