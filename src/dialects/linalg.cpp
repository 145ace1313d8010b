// linalg. The operands that receive its results come last.

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "dialects/formulas.h"
#include "dialects/mlir.h"
#include "model/attribute_lookup.h"
#include "model/metadata_keys.h"

namespace irlens::dialects {
namespace linalg_table {
namespace {

using enum OperatorKind;

// On buffers there is no result.
const Type& destination(const Call& call) { return call.input(call.node.inputs.size() - 1); }

// The results of `affine_map<(d0, d1, d2) -> (d0 * 2 + d1, d2)>`, or its parameters.
std::vector<std::string_view> expressions_of(const AttributeValue& map, bool wants_results) {
  std::string_view text = text_in(map).value_or("");
  take_until(text, wants_results ? "-> (" : "(");
  text = text.substr(0, wants_results ? text.rfind(')') : text.find(')'));
  std::vector<std::string_view> expressions;
  while (!text.empty()) expressions.push_back(trimmed(take_until(text, ",")));
  return expressions;
}

// One for each point of its loops. Each loop is as long as an axis that it indexes by itself.
Work iteration_space(const Call& call) {
  const auto maps = list_items(call.node.attributes, "indexing_maps");
  if (maps.empty() || maps.size() != call.node.inputs.size()) return no_formula(call);
  std::map<std::string_view, Count> lengths;
  for (std::size_t operand = 0; operand < maps.size(); ++operand) {
    for (std::int64_t axis = 0;
         const std::string_view expression : expressions_of(maps[operand], true))
      lengths[expression] = lengths[expression].otherwise(extent(call.input(operand), axis++));
  }
  Count count = 1;
  for (const std::string_view loop : expressions_of(maps[0], false)) count = count * lengths[loop];
  return count;
}

template <std::int64_t summed_axis>
Work product(const Call& call) {
  if (call.attribute("properties") != nullptr) return no_formula(call);
  return call.attribute("indexing_maps") != nullptr
             ? iteration_space(call)
             : Work(elements(destination(call)) * extent(call.input(0), summed_axis));
}

// The name ends in the layouts, as in `conv_2d_nhwc_hwcf`.
Work named_convolution(const Call& call) {
  std::string_view name = call.node.op;
  if (name.ends_with("_q")) name.remove_suffix(2);
  const std::string_view kernel = name.substr(name.rfind('_') + 1);
  const std::string_view spared = call.op.name.starts_with("depthwise") ? "cm" : "fg";
  Count count = elements(destination(call));
  for (std::size_t axis = 0; axis < call.input(1).dims.size(); ++axis) {
    if (kernel.size() != call.input(1).dims.size() || kernel.ends_with('d') ||
        spared.find(kernel[axis]) == std::string_view::npos)
      count = count * extent(call.input(1), static_cast<std::int64_t>(axis));
  }
  return call.input(1).ranked ? count : Count();
}

// Its operands are in tiles: [M, K, m, k] and [N, K, n, k].
Work tiled_product(const Call& call) {
  return elements(destination(call)) * extent(call.input(0), -3) * extent(call.input(0), -1);
}

// The rows named `generic:KIND` are chosen by what_generic_does.
constexpr Row kRows[] = {
    {matmul,
     "batch_matmul batch_matmul_transpose_b batch_matvec batch_vecmat dot matmul "
     "matmul_transpose_b matvec quantized_batch_matmul quantized_matmul vecmat",
     0, product<-1>},
    {matmul, "batch_matmul_transpose_a matmul_transpose_a", 0, product<-2>},
    {matmul, "batch_mmt4d mmt4d", 0, tiled_product},
    {matmul, "contract generic:matmul", 0, iteration_space},
    {matmul, "batch_reduce_matmul", 0, no_formula},
    {convolution, "generic:convolution", 0, iteration_space},
    {convolution, "conv depthwise_conv", 0, named_convolution},
    {activation, "erf softmax tanh"},
    {reduction, "generic:reduction pooling reduce"},
    {elementwise,
     "abs add ceil div div_unsigned elementwise elemwise_binary elemwise_unary exp floor "
     "generic:elementwise log map max=maximum min=minimum mul negf=neg powf=pow reciprocal round "
     "rsqrt select sqrt square sub"},
    {layout, "broadcast copy generic:layout=identity pack transpose unpack"},
    {shape, "fill fill_rng_2d index init_tensor"},
};

}  // namespace
}  // namespace linalg_table

constinit const Dialect kLinalg{
    .prefix = "linalg.", .rows = linalg_table::kRows, .structural = "indexing_maps iterator_types"};

std::string_view what_generic_does(const Model& model, const Node& node) {
  if (node.subgraphs.size() != 1) return "";
  const Graph& body = model[node.subgraphs[0].graph];
  const auto iterators = list_items(node.attributes, "iterator_types");
  if (entry_named(node.attributes, "iterator_types") == nullptr) return "";
  const bool reduces = std::ranges::any_of(iterators, [](const AttributeValue& each) {
    return text_in(each).value_or("").find("reduction") != std::string_view::npos;
  });
  if (!reduces) return body.nodes.empty() ? "layout" : "elementwise";
  // A product of two different operands, which is added to the result.
  const auto is_product = [&](const Operand& operand) {
    const NodeId id = model[operand.value].producer;
    return id != NodeId::none && has_word("arith.mulf arith.muli complex.mul", model[id].op) &&
           model[id].inputs.size() == 2 && model[id].inputs[0].value != model[id].inputs[1].value;
  };
  const bool accumulates =
      node.inputs.size() > 2 && std::ranges::any_of(body.outputs, [&](const Port& port) {
        const NodeId sum = model[port.value].producer;
        return sum != NodeId::none &&
               has_word("arith.addf arith.addi complex.add", model[sum].op) &&
               std::ranges::any_of(model[sum].inputs, is_product);
      });
  if (!accumulates) return "reduction";
  const auto maps = list_items(node.attributes, "indexing_maps");
  return !maps.empty() && text_in(maps[0]).value_or("").find('+') != std::string_view::npos
             ? "convolution"
             : "matmul";
}

}  // namespace irlens::dialects
