#include <ranges>

#include "base/strings.h"
#include "base/unicode.h"
#include "compat/lazy/notation.h"
#include "diagram/graphviz.h"

namespace irlens::render {
namespace {

constexpr std::size_t kValueLimit = 64;
// Graphviz refuses a line of some thousand characters.
constexpr std::size_t kLineLimit = 512;

std::string cut_as_pytorch_does(std::string_view value) {
  if (value.size() < kValueLimit) return std::string(value);
  std::size_t end = 0;
  while (end < kValueLimit) end += decode_utf8(value.substr(end)).length;
  return concat(value.substr(0, end), "...");
}

// A number is the file's own text, which need not be digits.
std::string node_id(std::string_view number) {
  return parse_number<std::uint64_t>(number)
             ? concat("node", number)
             : dot_string({concat("node", shortened(number, kLineLimit))});
}

std::string label_of(const LazyNode& node) {
  std::vector<std::string> lines{node.op, node.first_shape};
  for (const auto& [name, value] : node.attributes) {
    if (name != "NodeType") lines.push_back(concat(name, '=', cut_as_pytorch_does(value)));
  }
  for (std::string& line : lines) line = shortened(line, kLineLimit);
  return dot_string(lines);
}

}  // namespace

std::string lazy_dot(const Model& model, const Selection& selection) {
  const std::vector<LazyNode> nodes = lazy_nodes(model, model.main_graph(), selection);
  std::string out = "digraph G {\n";
  for (const LazyNode& node : nodes)
    append(out, "  ", node_id(node.number), " [label=", label_of(node), "]\n");
  for (const LazyNode& node : std::views::reverse(nodes)) {
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      const LazyNode::Use& use = node.operands[i];
      std::vector<std::string> marks;
      if (node.operands.size() > 1) marks.push_back(concat("i=", i));
      if (use.result) marks.push_back(concat("o=", *use.result));
      append(out, "  ", node_id(use.number), " -> ", node_id(node.number));
      if (!marks.empty()) append(out, " [label=\"", join(marks, ","), "\"]");
      out += '\n';
    }
  }
  return out += "}\n";
}

}  // namespace irlens::render
