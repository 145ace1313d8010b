#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>

#include "irlens/model.h"
#include "model/size.h"
#include "model/symbol_table.h"

namespace irlens::dialects {

/// Makes the symbols for what only a run can tell. A size is named after the node that first has
/// it, as in `nonzero_12`, so that the name stays the same when other symbols are bound.
class DataSymbols {
 public:
  using Bindings = std::map<std::string, std::int64_t, std::less<>>;

  DataSymbols(const Model& model, SymbolTable& symbols, const Bindings& bindings)
      : table(symbols), model_(model), bindings_(bindings) {}

  /// A number instead, if the user has bound the name.
  Size new_size(NodeId node);
  Size new_element();
  /// The same symbol for each size that is computed in the same way from a tensor's elements.
  Size size_for(const Size& expression, NodeId node);

  /// All names of sizes so far, bound or not.
  const std::set<std::string, std::less<>>& names() const { return names_; }

  SymbolTable& table;

 private:
  const Model& model_;
  const Bindings& bindings_;
  std::set<std::string, std::less<>> names_;
  std::unordered_map<NodeId, std::size_t> count_by_node_;
  std::unordered_map<Size, Size, SizeHash> by_expression_;
  std::size_t element_count_ = 0;
};

}  // namespace irlens::dialects
