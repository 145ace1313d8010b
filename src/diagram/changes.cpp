#include "diagram/changes.h"

#include <algorithm>

#include "diagram/labels.h"
#include "model/metadata_keys.h"

namespace irlens::diagram {

bool is_merged(const Model& model) {
  return find<std::string_view>(model.info().metadata, keys::kChange) != nullptr;
}

Tint tint_of_change(std::string_view change) {
  if (change.empty()) return Tint::idle;
  if (change == "added") return Tint::added;
  if (change == "removed") return Tint::removed;
  if (change == "retyped") return Tint::retyped;
  return change == "changed" ? Tint::changed : Tint::regrouped;
}

void style_by_change(Box& box, const Node& node) {
  constexpr std::size_t kMostLines = 4;
  const std::string_view change = change_of(node);
  box.tint = tint_of_change(change);
  if (change.empty()) {
    box.rows.clear();
    return;
  }
  std::vector<Row> rows{{label_text(change), "", true}};
  for (const AttributeValue& line : list_items(node.metadata, keys::kChange).subspan(1)) {
    const auto* text = line.as<std::string_view>();
    if (text != nullptr && !text->starts_with(keys::kBefore) && rows.size() <= kMostLines)
      rows.push_back({"", label_text(*text)});
  }
  if (rows.size() == 1) rows.insert(rows.end(), box.rows.begin(), box.rows.end());
  box.rows = std::move(rows);
}

}  // namespace irlens::diagram
