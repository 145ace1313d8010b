#include "dialects/shapes/data_symbols.h"

#include "base/strings.h"

namespace irlens::dialects {

Size DataSymbols::new_size(NodeId node) {
  std::string name;
  do {
    name = concat(lowercase(model_[node].op), '_', row(node));
    if (const std::size_t earlier = count_by_node_[node]++; earlier > 0) append(name, '_', earlier);
  } while (table.find(name).is_known());
  names_.insert(name);
  const auto bound = bindings_.find(name);
  return bound != bindings_.end() ? bound->second : table.symbol(name, SymbolKind::data_size);
}

Size DataSymbols::new_element() {
  // No file can use this name, which is never shown.
  return table.symbol(concat('\0', element_count_++), SymbolKind::element);
}

Size DataSymbols::size_for(const Size& expression, NodeId node) {
  const Size key = max(expression, 0);
  if (!key.is_known()) return new_size(node);
  const auto [found, is_new] = by_expression_.try_emplace(key);
  if (is_new) found->second = new_size(node);
  return found->second;
}

}  // namespace irlens::dialects
