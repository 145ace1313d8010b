#include "model/structure_faults.h"

#include <algorithm>
#include <set>

#include "base/strings.h"
#include "base/unicode.h"
#include "model/dataflow.h"
#include "model/names.h"

namespace irlens {
namespace {

constexpr std::size_t kNameLimit = 100;

void find_undefined_values(const Model& model, std::vector<Diagnostic>& faults) {
  for (const ValueId id : value_ids(model)) {
    if (model[id].kind != Value::Kind::undefined) continue;
    const std::string name = in_quotes(shortened(model[id].name, kNameLimit));
    const auto users = model.users(id);
    if (users.empty()) {
      faults.push_back({concat("nothing defines the graph output ", name)});
    } else {
      faults.push_back(
          {concat("nothing defines ", name, ", an input of ", describe(model, users[0])),
           users[0]});
    }
  }
}

void find_cycles(const Model& model, std::vector<Diagnostic>& faults) {
  constexpr std::size_t kNodesNamed = 6;
  std::set<std::uint32_t> reported;
  dependency_order(model, [&](std::span<const std::uint32_t> cycle) {
    if (!reported.insert(cycle[0]).second) return;
    const NodeId first{cycle[0]};
    std::string text =
        concat("dependency cycle of ", counted(cycle.size(), "node"), ": ", describe(model, first));
    for (std::size_t i = 1; i < std::min(cycle.size(), kNodesNamed); ++i) {
      append(text, " -> ", describe(model, NodeId{cycle[cycle.size() - i]}));
    }
    append(text, cycle.size() > kNodesNamed ? " -> ... -> " : " -> ", node_address(model, first));
    faults.push_back({std::move(text), first});
  });
}

void find_unknown_types(const Model& model, std::vector<Diagnostic>& faults) {
  std::set<std::string_view> reported;
  for (const Value& value : model.values()) {
    const Type& type = value.type;
    if (type.kind == Type::Kind::tensor && type.element == ElementType::unknown &&
        !type.spelling.empty() && type.spelling.find('!') == std::string_view::npos &&
        reported.insert(type.spelling).second) {
      faults.push_back({concat(in_quotes(shortened(value.name, kNameLimit)), " has element type ",
                               printable(type.spelling), ", which irlens does not know"),
                        NodeId::none, Diagnostic::Kind::note});
    }
  }
}

}  // namespace

std::vector<Diagnostic> structure_faults(const Model& model) {
  std::vector<Diagnostic> faults;
  find_undefined_values(model, faults);
  find_cycles(model, faults);
  find_unknown_types(model, faults);
  return faults;
}

}  // namespace irlens
