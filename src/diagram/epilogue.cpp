#include "diagram/epilogue.h"

#include <algorithm>

#include "analysis/structure/value_text.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diagram/labels.h"
#include "dialects/format_traits.h"
#include "model/attribute_lookup.h"
#include "model/metadata_keys.h"

namespace irlens::diagram {
namespace {

constexpr std::pair<std::string_view, Tint> kTints[] = {
    {"load", Tint::load},   {"compute", Tint::compute}, {"accumulator", Tint::accumulator},
    {"store", Tint::store}, {"layout", Tint::layout},   {"dag", Tint::dag},
};

}  // namespace

bool is_epilogue(const Model& model) { return traits_of(model).is_expression_tree; }

void style_as_epilogue(Box& box, const Model& model, const Node& node) {
  constexpr std::size_t kMostRows = 24;
  constexpr std::size_t kValueLimit = 80;
  const auto* found = std::ranges::find(kTints, node.op, [](const auto& t) { return t.first; });
  if (found != std::end(kTints)) box.tint = found->second;
  const bool* is_disabled = find<bool>(node.metadata, keys::kDisabled);
  if (is_disabled != nullptr && *is_disabled) box.tint = Tint::disabled;
  // The colour already says what kind of node it is.
  const auto function = std::ranges::find_if(
      node.attributes, [](const Attribute& each) { return each.name.ends_with("fn"); });
  const std::string_view title =
      function == node.attributes.end() ? "" : text_in(function->value).value_or("");
  if (!title.empty() || !node.name.empty())
    box.title = label_text(title.empty() ? node.name : title);
  box.subtitle = label_text(title.empty() ? node.op : concat(node.op, ' ', node.name));
  box.rows.clear();
  for (const Attribute& attribute :
       node.attributes.first(std::min(node.attributes.size(), kMostRows))) {
    const std::string text = value_text(model, attribute.value, kCompactValue);
    box.rows.push_back({label_text(attribute.name), shortened(text, kValueLimit)});
  }
}

}  // namespace irlens::diagram
