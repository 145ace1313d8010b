#include "dialects/required_operands.h"

#include <algorithm>

#include "base/strings.h"
#include "dialects/dialects.h"
#include "dialects/format_traits.h"

namespace irlens {
namespace {

constexpr std::string_view kOnnxOperands =
#include "dialects/onnx_operands.inc"
    ;

std::int64_t imported_opset(const Model& model, GraphId outermost, std::string_view domain) {
  const Map* own = find<Map>(model[outermost].metadata, "opsets");
  const auto* version = own == nullptr ? nullptr : find<std::int64_t>(own->entries, domain);
  return version != nullptr ? *version : dialects::onnx_opset(model, domain);
}

std::vector<std::string_view> onnx_operand_names(const Node& node, std::int64_t opset) {
  const std::string prefix = node.domain.empty() ? "" : concat(node.domain, "::");
  // An opset that is newer than the table may have made an operand optional.
  std::vector<std::string_view> newest = dialects::lines_of(kOnnxOperands, prefix + '*');
  if (newest.empty() || parse_number<std::int64_t>(newest[0]) < opset) return {};
  std::string_view current;
  for (std::string_view line : dialects::lines_of(kOnnxOperands, concat(prefix, node.op))) {
    if (parse_number<std::int64_t>(take_until(line, " ")) <= opset) current = line;
  }
  std::vector<std::string_view> names;
  while (!current.empty()) names.push_back(take_until(current, " "));
  return names;
}

}  // namespace

RequiredOperands::RequiredOperands(const Model& model)
    : model_(model), has_schemas_(traits_of(model).operators == OperatorSet::onnx) {}

std::string_view RequiredOperands::first_missing(const Node& node) {
  const auto is_function = [&](const Subgraph& called) {
    return model_[called.graph].role == Graph::Role::function;
  };
  if (!has_schemas_ || std::ranges::any_of(node.subgraphs, is_function)) return {};
  GraphId outermost = node.graph;
  while (model_[outermost].parent != NodeId::none)
    outermost = model_[model_[outermost].parent].graph;
  Schema& schema = by_op_[node.op];
  if (schema.outermost != outermost || schema.domain != node.domain) {
    schema = {node.domain, outermost,
              onnx_operand_names(node, imported_opset(model_, outermost, node.domain))};
  }
  for (std::size_t i = 0; i < schema.names.size(); ++i) {
    const std::string_view name = schema.names[i];
    if (name.ends_with('?')) continue;
    // An item of a variadic list may be empty.
    const bool is_variadic = name.ends_with('+');
    if (i >= node.inputs.size() || (!is_variadic && node.inputs[i].value == ValueId::none))
      return name.substr(0, name.size() - (is_variadic ? 1 : 0));
  }
  return {};
}

}  // namespace irlens
